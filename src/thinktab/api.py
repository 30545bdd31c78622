"""For orchestrators such as Airflow and Dagster."""

import os
import subprocess
import sys
from collections.abc import Sequence

from msgspec import DecodeError, json

from thinktab.errors import ThinktabError
from thinktab.steps.summary import Summary

__all__ = ["Summary", "ThinktabError", "run"]

StrPath = str | os.PathLike[str]


def run(paths: Sequence[StrPath] | StrPath = (), *, home: StrPath | None = None) -> Summary:
    """Load, build, audit and publish. With no paths, the sources in the settings are read.

    Raises ThinktabError if nothing was published. The job runs in a process of its own, because it starts
    others, which an orchestrator's worker may not, and so that dbt's global state stays out of the caller.
    """
    names = [paths] if isinstance(paths, str | os.PathLike) else paths
    command = [sys.executable, "-m", "thinktab", "run", "--json", *(["--home", os.fspath(home)] if home else [])]
    done = subprocess.run([*command, "--", *names], capture_output=True, check=False)  # noqa: S603
    try:
        summary = json.decode(done.stdout, type=Summary)
    except DecodeError:
        raise ThinktabError(done.stderr.decode(errors="replace").strip().removeprefix("Error: ")) from None
    if summary.error:
        raise ThinktabError(summary.error)
    return summary
