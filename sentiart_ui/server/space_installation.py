"""Background installation of vector spaces, shared by all sessions."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock

from sentiart_core.spaces import Space, find_catalog_entry, open_space
from sentiart_ui.server.background_jobs import BackgroundJob

_executor = ThreadPoolExecutor(1)
_jobs: dict[str, BackgroundJob[Space]] = {}
_lock = Lock()


def get_installation(name: str) -> BackgroundJob[Space] | None:
    """Return the latest job for the space `name`, which may have finished or failed."""
    return _jobs.get(name)


def start_installation(name: str) -> BackgroundJob[Space]:
    """Return the running job for the space `name`, or else start one."""
    with _lock:
        pending_names = [key for key, job in _jobs.items() if not job.future.done()]
        if name not in pending_names:
            message = (
                f"Waiting for the installation of {pending_names[0]} to finish"
                if pending_names
                else f"Downloading {name} ({find_catalog_entry(name).megabytes} MB, once only)"
            )
            _jobs[name] = BackgroundJob(_executor, partial(open_space, name), message)
        return _jobs[name]
