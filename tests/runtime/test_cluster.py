"""A real Dask cluster, on this machine's loopback address, that has no workers, gains one, and dies."""

import logging
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hdsolve.model.errors import InputError
from hdsolve.runtime.jobs import JobQueue, Shared
from hdsolve.runtime.workers import open_workers
from tests.support.folders import ROOT

OTHER_CODE = "import hdsolve._jit.sources as sources; sources.package_digest = lambda: 'other'"


class Cluster:
    def __init__(self, folder):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        self.address = f"tcp://127.0.0.1:{port}"
        self.folder = folder
        self.processes = []
        self.scheduler = self._start("scheduler", "--port", port)

    def _start(self, *arguments):
        private = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
        command = [sys.executable, "-m", "dask", *map(str, arguments), *private]
        environment = {**os.environ, "PYTHONPATH": str(ROOT)}
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]

    def add_worker(self, *arguments):
        return self._start("worker", self.address, "--nthreads", 1, "--no-nanny", *arguments)


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    yield cluster
    for process in cluster.processes:
        process.kill()
        process.wait()


def wait_until(is_true):
    for _ in range(1200):
        if is_true():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def result_of(queue):
    ended = []
    wait_until(lambda: ended.extend(queue.collect()) or ended)
    return ended[0][1]


def process_of_a_job(workers):
    queue = JobQueue(workers)
    queue.submit("ticket", os.getpid)
    return result_of(queue)


@pytest.mark.thorough
def test_a_cluster_from_empty_to_dead(cluster, caplog, tmp_path):
    caplog.set_level(logging.INFO, "hdsolve")
    with open_workers(scheduler=cluster.address) as workers:
        assert process_of_a_job(workers) == os.getpid()
        assert "No worker is connected" in caplog.text

        worker = cluster.add_worker()
        wait_until(lambda: workers.remote is not None)
        assert process_of_a_job(workers) == worker.pid
        assert "Workers have joined" in caplog.text

        # The job waits for a writer to a pipe on the worker, and finds a plain file when it is done again here.
        os.mkfifo(tmp_path / "input")
        queue = JobQueue(workers)
        queue.submit("ticket", Path.read_text, Shared(tmp_path / "input"))
        with (tmp_path / "input").open("w"):
            (tmp_path / "input").unlink()
            (tmp_path / "input").write_text("done again")
            cluster.scheduler.kill()
            assert result_of(queue) == "done again"
        assert process_of_a_job(workers) == os.getpid()
        assert "does not answer" in caplog.text


def test_a_worker_with_other_code_is_refused(cluster, caplog):
    """At the start it is an error. A worker that joins later does no job, and the run goes on here."""
    with open_workers(scheduler=cluster.address) as workers:
        cluster.add_worker("--preload", OTHER_CODE)
        wait_until(lambda: workers.remote is not None)
        assert process_of_a_job(workers) == os.getpid()
        assert "other hdsolve code" in caplog.text
    with pytest.raises(InputError, match="other hdsolve code"):
        open_workers(scheduler=cluster.address)
