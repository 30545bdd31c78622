"""No prompt is kept, and nothing leaves the machine."""

import os

import pytest

from tests.support.calls import call
from tests.support.samples import MARKER, write_samples
from tests.support.warehouse import encoded

# Loaded by every Python process of the run. It notes that it was, and notes and stops any use of the network.
WATCHER = """
import os, sys

def note(text):
    with open(os.environ["WATCHER_LOG"], "a") as log:
        log.write(text + "\\n")

def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        note(f"{event} {arguments}")
        raise OSError("the test allows no network")

note("started")
sys.addaudithook(watch)
"""


@pytest.fixture(scope="module")
def watched(shared):
    write_samples(shared)
    line = encoded([call("broken", text=MARKER)])
    shared.write("broken.jsonl", line + line[: line.index(b"usage")] + b"\n" + MARKER.encode() + b"\n")
    shared.write("prose.txt", f"{MARKER}\n")
    (shared.root / "sitecustomize.py").write_text(WATCHER)
    # Without the switches that this process has set, the command must set them itself.
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("RUNTIME", "DBT", "GX", "DO_"))
    }
    environment |= {"PYTHONPATH": str(shared.root), "WATCHER_LOG": str(shared.root / "watcher.log")}
    runs = [shared.process("run", shared.files, env=environment), shared.process("report", env=environment)]
    assert [done.returncode for done in runs] == [0, 0], runs
    return runs[0].stdout + runs[0].stderr


def test_no_prompt_or_answer_is_in_the_home_or_the_output(shared, watched):
    assert shared.value("select count(*) from fact_rejected_call where reason = 'invalid_json'") == 2
    assert shared.places_holding(MARKER) == []
    assert MARKER not in watched
    assert "raw.usage_records" in shared.places_holding("claude-sonnet-4-6")


def test_no_process_of_a_run_attempts_a_connection(shared, watched):
    notes = (shared.root / "watcher.log").read_text().splitlines()
    assert set(notes) == {"started"}
    assert len(notes) >= 3


def test_duckdb_may_not_download_extensions(shared, watched):
    setting = "select current_setting('autoinstall_known_extensions') as allowed"
    assert shared.rows(setting) == shared.working_rows(setting) == [{"allowed": False}]
