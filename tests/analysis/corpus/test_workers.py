import logging
import subprocess
import sys
import time

import distributed
import psutil
import pytest

from sentiart_core.analysis.corpus import workers
from sentiart_core.errors import SentiArtError

PARENT_SCRIPT = """
import os, time
from sentiart_core.analysis.corpus.workers import map_in_processes

def report_and_sleep(_):
    print(os.getpid(), flush=True)
    time.sleep(600)

list(map_in_processes(report_and_sleep, iter(range(4)), 2))
"""


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_workers_exit_when_their_parent_is_killed():
    command = [sys.executable, "-c", PARENT_SCRIPT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        worker_pids = {int(parent.stdout.readline()) for _ in range(2)}
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
        deadline = time.monotonic() + 60
        while any(map(is_alive, children)) and time.monotonic() < deadline:
            time.sleep(0.1)
    survivors = list(filter(is_alive, children))
    for process in survivors:
        process.kill()
    assert worker_pids <= {child.pid for child in children}
    assert survivors == []


@pytest.fixture
def cluster():
    """A scheduler whose two workers no supervisor restarts."""
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **options) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--no-dashboard", "--nthreads=1", "--host=127.0.0.1"]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2, timeout=120)
            yield cluster.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


def test_a_killed_dask_worker_is_replaced_and_the_last_one_ends_the_run(cluster, monkeypatch):
    address, (first_worker, second_worker) = cluster

    def run_and_kill(worker):
        results = workers.map_on_cluster(lambda n: time.sleep(0.1) or n, iter(range(12)), address)
        first_result = next(results)
        worker.kill()
        return [first_result, *results]

    assert sorted(run_and_kill(first_worker)) == list(range(12))
    monkeypatch.setattr(workers, "NO_WORKER_TIMEOUT_SECONDS", 2)
    with pytest.raises(SentiArtError, match="lost its workers"):
        run_and_kill(second_worker)
