"""Time a whole process, and the memory of it and its children together."""

import subprocess
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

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
