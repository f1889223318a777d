import signal

import pytest

distributed = pytest.importorskip("distributed")


@pytest.fixture(autouse=True)
def _hearing_ctrl_c():
    """A shell's background job ignores Ctrl-C, and passes that on to its children."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(scope="package")
def client():
    """Two worker processes on loopback, shared by all of these tests."""
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client
