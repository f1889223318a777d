"""A client for a command: on a running scheduler, or on worker processes of its own."""

import logging
import pkgutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker

import dask
from distributed import Client, LocalCluster
from distributed.comm import get_address_host_port
from distributed.utils import silence_logging_cmgr

from plakit import __version__
from plakit.data.scratch import scratch_folder
from plakit.support import progress
from plakit.support.doors import option
from plakit.support.errors import InputError
from plakit.support.threads import thread_count
from plakit.text.phrases import listed

# A scheduler that runs answers at once, but workers may have to be started.
CONNECT_SECONDS, WORKER_SECONDS = 5, 60

_LOOPBACK = "127.0.0.1"
# Dask always opens an HTTP port beside each process's own. With no routes it serves nothing.
_NO_PAGES: dict[str, list[str]] = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}
_REMOVE_FOLDER = """
import os, shutil, sys
sys.stdin.read()
for _ in range(100):  # a worker may write a last file as it goes
    if os.path.exists(sys.argv[1]):
        shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


@contextmanager
def connected(address: str) -> Iterator[Client]:
    """A client of the scheduler at `address`, which is left running."""
    _silence_abandoned_waits()
    with silence_logging_cmgr(logging.CRITICAL):
        try:
            get_address_host_port(address)  # a client that fails on its form cannot be closed
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(
                f"Cannot reach a Dask scheduler at {address} ({error}). Check the address, such as "
                "tcp://HOST:8786, and that `dask scheduler` runs there; "
                f"or use {option('cluster', 'local')}."
            ) from error
        with client:
            _await_a_worker(client, address)
            _require_this_version(client)
            yield client


@contextmanager
def local_workers(n_jobs: int | None = None) -> Iterator[Client]:
    """A client of one worker process for each core. They are stopped however the block ends."""
    count = thread_count(n_jobs)
    _silence_abandoned_waits()
    with ExitStack() as stack:
        folder = stack.enter_context(_spill_folder())
        stack.enter_context(dask.config.set(_NO_PAGES, temporary_directory=folder))
        with _blocking_ctrl_c():
            cluster = LocalCluster(
                n_workers=0,
                threads_per_worker=1,
                processes=True,
                memory_limit=1 / count,
                host=_LOOPBACK,
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
                security=True,  # or any user of this machine could run code as this one
                silence_logs=logging.CRITICAL,
            )
            stack.callback(cluster.close)
            client = stack.enter_context(Client(cluster, set_as_default=False))
        with progress.task("Starting workers"):
            cluster.scale(count)
            # All of them, or the first to start would be given every partition.
            cluster.wait_for_workers(count, WORKER_SECONDS)
        yield client


@contextmanager
def _spill_folder() -> Iterator[str]:
    """A private folder. A child process removes it when this block or this process ends."""
    folder = tempfile.mkdtemp(prefix="plakit-", dir=scratch_folder())
    command = [sys.executable, "-I", "-S", "-c", _REMOVE_FOLDER, folder]
    # It must outlive Ctrl-C and a closed terminal: a session of its own, or on Windows a console.
    flags = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, start_new_session=True, creationflags=flags
    ):
        yield folder


def _silence_abandoned_waits() -> None:
    """After Ctrl-C, the event loop reports each of the client's waits that was cut short."""
    for name in ("asyncio", "tornado"):
        logging.getLogger(name).setLevel(logging.CRITICAL)


@contextmanager
def _blocking_ctrl_c() -> Iterator[None]:
    """Threads started here never receive Ctrl-C, nor do the processes that they start.

    A terminal sends it to every process, and each worker would answer with a traceback.
    """
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the block
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _await_a_worker(client: Client, address: str) -> None:
    try:
        with progress.task("Waiting for a worker"):
            client.wait_for_workers(1, WORKER_SECONDS)
    except TimeoutError:
        raise InputError(
            f"The scheduler has had no worker for {WORKER_SECONDS} s. "
            f"Start some with `dask worker {address}`."
        ) from None


def _require_this_version(client: Client) -> None:
    """Tasks name plakit's functions, which the scheduler and the workers must all find."""
    question = pkgutil.resolve_name, "plakit:__version__"
    versions = client.run(*question, on_error="return")
    try:
        versions["the scheduler"] = client.run_on_scheduler(*question)
    except ImportError:
        versions["the scheduler"] = None
    if others := [name for name, version in versions.items() if version != __version__]:
        raise InputError(
            f"plakit {__version__} is not installed on {listed(others)}. "
            f"Install plakit {__version__} there, with its dask extra."
        )
