"""Child processes that never outlive their parent, and tell it how far they are."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from typing import Any

CONTEXT = multiprocessing.get_context("spawn")
_progress: Any = None

# The tracker cleans up after a child that is ended. Its warning that it did so would only alarm.
_QUIET_TRACKER = "ignore::UserWarning:multiprocessing.resource_tracker"
os.environ["PYTHONWARNINGS"] = ",".join(filter(None, [os.environ.get("PYTHONWARNINGS"), _QUIET_TRACKER]))
# NumPy comes in with other libraries but computes nothing here, and its idle threads spin when it is imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def new_counter() -> Any:
    return CONTEXT.Value("q", 0)


def start_pool(workers: int, counter: Any = None) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(workers, CONTEXT, initializer=_start_child, initargs=(counter,))


def stop_pool(pool: ProcessPoolExecutor) -> None:
    """End the pool's processes now, without waiting for an import or an interpreter to wind down."""
    for process in list((pool._processes or {}).values()):
        process.kill()
    pool.shutdown(cancel_futures=True)


def report_progress(amount: int) -> None:
    if _progress is not None:
        with _progress.get_lock():
            _progress.value += amount


def collect_garbage_rarely() -> None:
    """Importing and parsing make millions of objects and few cycles. Python's default looks for them far too often."""
    gc.set_threshold(200_000, 50, 100)


def _start_child(counter: Any) -> None:
    global _progress
    _progress = counter
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    # A child that survived a killed run would go on writing with no lock held.
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
