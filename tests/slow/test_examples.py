"""The schedules in examples/, checked by their own tools."""

import shlex
import subprocess

from thinktab import PROJECT_DIR
from thinktab.cli.jobs import run

EXAMPLES = PROJECT_DIR / "examples"


def complaints(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_the_systemd_units_verify():
    assert complaints("systemd-analyze", "verify", EXAMPLES / "thinktab.timer", EXAMPLES / "thinktab.service") == (
        0,
        "",
    )


def test_the_workflows_lint():
    workflows = [EXAMPLES / "github-actions.yml", PROJECT_DIR / ".github/workflows/ci.yml"]
    assert complaints(PROJECT_DIR / ".tools/actionlint/bin/actionlint", *workflows) == (0, "")


def test_the_cron_line_is_a_valid_command():
    words = shlex.split((EXAMPLES / "crontab").read_text(), comments=True)
    assert words[5].endswith("/thinktab")
    assert run.make_context(words[6], words[7 : words.index(">")]).params["home"].root.name == "thinktab"
