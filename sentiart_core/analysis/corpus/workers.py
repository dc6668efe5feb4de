"""Run tasks in local worker processes or on a Dask cluster, with few tasks pending at a time."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from itertools import islice
from typing import Any

from sentiart_core.errors import SentiArtError

NO_WORKER_TIMEOUT_SECONDS = 20
"""How long a cluster may be without workers, as while Dask restarts one."""
_POLL_SECONDS = 0.5


def _exit_with_parent(parent_pid: int) -> None:
    """Start a thread that ends this worker when its parent dies, which SIGKILL does not do."""
    import psutil

    def wait_for_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=wait_for_parent, daemon=True).start()


def map_in_processes[T, R](
    function: Callable[[T], R], tasks: Iterator[T], worker_count: int
) -> Iterator[R]:
    """Yield the results in the order of their completion."""
    from joblib import Parallel, delayed, parallel_config

    # Both warnings are harmless: joblib treats memory-mapped vectors as a leak and restarts the
    # worker, and an interrupted run leaves tasks unfinished.
    warnings.filterwarnings("ignore", r"A worker stopped|\d+ tasks", UserWarning, "joblib")
    worker_options = {"initializer": _exit_with_parent, "initargs": (os.getpid(),)}
    with parallel_config("loky", n_jobs=worker_count, inner_max_num_threads=1, **worker_options):
        parallel = Parallel(return_as="generator_unordered", batch_size=1)
        try:
            yield from parallel(map(delayed(function), tasks))
        except BrokenExecutor:
            raise SentiArtError(
                "A worker process was stopped, probably for lack of memory; "
                "run the study again with fewer workers, and it will resume."
            ) from None


def _connect_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SentiArtError(
            'A cluster needs Dask; run `pip install ".[cluster]"` in the SentiArt directory, '
            "or start with `python run.py --with cluster`."
        ) from None
    try:
        return Client(address, timeout=10)
    except OSError, ValueError:
        raise SentiArtError(
            f"No Dask scheduler answers at “{address}”; check its address and that it is running."
        ) from None


def map_on_cluster[T, R](
    function: Callable[[T], R], tasks: Iterator[T], address: str
) -> Iterator[R]:
    """Yield the results in the order of their completion. Dask resubmits a dead worker's tasks."""
    with _connect_client(address) as client:
        from distributed import KilledWorker, wait

        if not client.nthreads():
            raise SentiArtError(f"The cluster at “{address}” has no workers; start some first.")
        # Dask warns about a task of over 10 MB, which is a long book.
        warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
        pending, last_worker_time = set[Any](), time.monotonic()
        with suppress(KilledWorker, CancelledError, OSError):
            while time.monotonic() - last_worker_time < NO_WORKER_TIMEOUT_SECONDS:
                if client.status != "running":
                    break
                if thread_count := sum(client.nthreads().values()):
                    for task in islice(tasks, max(2 * thread_count - len(pending), 0)):
                        pending.add(client.submit(function, task, pure=False))
                    if not pending:
                        return
                    last_worker_time = time.monotonic()
                with suppress(TimeoutError):
                    wait(pending, _POLL_SECONDS, "FIRST_COMPLETED")
                for future in [future for future in pending if future.done()]:
                    with suppress(TimeoutError):  # the worker that held the result has died
                        result = future.result(NO_WORKER_TIMEOUT_SECONDS)
                        pending.remove(future)
                        yield result
    raise SentiArtError(
        f"The cluster at “{address}” lost its workers or its scheduler; "
        "start them and run the command again, and it will resume."
    )
