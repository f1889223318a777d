"""Workers that die, users who lose patience, and clusters that are not there."""

import os
import signal
import threading
import time
from contextlib import nullcontext

import distributed
import pytest
from distributed_reference import planted, spread
from samples import weights_of

from plakit import AveragedPerceptron, InputError, Perceptron, check_separability
from plakit.distributed.partitions import Partitions
from plakit.support import progress


def kill_a_worker_that_holds_data(client):
    pids = client.run(os.getpid)
    held = client.has_what()
    victim = max(held, key=lambda worker: len(held[worker]))
    assert held[victim]
    os.kill(pids[victim], signal.SIGKILL)
    return victim


def await_two_workers(client, dead):
    while dead in client.nthreads():
        time.sleep(0.05)
    client.wait_for_workers(2, 60)


def test_a_worker_killed_in_mid_run_changes_nothing(client):
    data = spread([100] * 6, *planted(600, 5, noise=0.1))
    calm = AveragedPerceptron(max_iter=8).fit(*data)
    rounds, victims = [], []

    class Killer(progress.Listener):
        def task(self, title, total):
            return nullcontext(self.advance)

        def advance(self, amount):
            rounds.append(amount)
            if len(rounds) == 3:
                victims.append(kill_a_worker_that_holds_data(client))

    with progress.reporting_to(Killer()):
        troubled = AveragedPerceptron(max_iter=8).fit(*data)
    await_two_workers(client, *victims)
    assert weights_of(troubled) == weights_of(calm)
    assert (troubled.n_updates_, troubled.n_errors_) == (calm.n_updates_, calm.n_errors_)


def test_a_verdict_outlives_a_worker(client):
    data = spread([100] * 6, *planted(600, 5, gap=0.01))
    margin = check_separability(*data).margin
    verdict = check_separability(*data)
    victim = kill_a_worker_that_holds_data(client)
    assert verdict.margin == margin
    await_two_workers(client, victim)


def test_ctrl_c_stops_an_endless_task(client):
    def endless(_):
        distributed.Event("running").set()
        Perceptron(max_iter=10**15).fit([[0], [0]], [0, 1])

    def interrupt():
        distributed.Event("running", client).wait(60)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        Partitions(client, [0]).ask(endless)
    workers = list(client.nthreads())
    answers = [client.submit(str, worker, workers=[worker]) for worker in workers]
    assert [answer.result(60) for answer in answers] == workers


def test_a_fit_leaves_nothing_on_the_cluster(client):
    before = set(client.who_has())
    Perceptron(max_iter=2).fit(*spread([50, 50], *planted(100, 3)))
    deadline = time.monotonic() + 20
    while (left := set(client.who_has()) - before) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not left


def test_a_verdict_read_after_its_client_has_closed(client):
    with distributed.Client(client.scheduler.address, set_as_default=False) as other:  # noqa: SIM117
        with other.as_current():
            verdict = check_separability(*spread([50, 50], *planted(100, 3)))
    assert verdict.separable and len(verdict.separator) == 4
    with pytest.raises(InputError, match="client was closed"):
        _ = verdict.margin
