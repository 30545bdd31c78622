"""Time a whole process, and the memory of it and its children together."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

SECONDS_BETWEEN_SAMPLES = 0.1


@dataclass
class Run:
    seconds: float
    peak_mb: int
    output: str


def measure(command, environment=None) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([str(part) for part in command], stdout=output, env=environment)
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_SAMPLES if time.perf_counter() > started + 2 else 0.005)
        seconds = time.perf_counter() - started
        output.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{command} failed: {output.read()[:2000]}")
        return Run(seconds, round(peak / 1e6), output.read())


def thinktab(*arguments, home=None) -> Run:
    return measure([Path(sys.executable).parent / "thinktab", *arguments, *(["--home", home] if home else [])])


def show(what, run):
    steps = json.loads(run.output).get("step_seconds", {}) if run.output.startswith("{") else {}
    detail = ", ".join(f"{step} {seconds:.1f}" for step, seconds in steps.items())
    print(f"{what:<46}{run.seconds:8.2f} s {run.peak_mb:6,} MB  {detail}", flush=True)
