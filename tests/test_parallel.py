import os
import signal
import threading
import time

import pytest

from starsieve.parallel import thread_imap, thread_map, unlocked_cached_property


@pytest.mark.parametrize("mapping", [thread_map, thread_imap])
def test_an_interruption_waits_for_no_thread_and_ends_the_maps_inside(mapping):
    started, release, ended, steps = threading.Event(), threading.Event(), threading.Event(), []

    def step(number):
        started.set()
        release.wait(30)
        steps.append(number)

    def work(is_interrupted):
        if is_interrupted:
            started.wait(30)
            raise KeyboardInterrupt
        try:
            thread_map(step, range(100))
        finally:
            ended.set()

    with pytest.raises(KeyboardInterrupt):
        list(mapping(work, [True, False], 2))
    assert steps == []
    release.set()
    ended.wait(30)
    assert steps == [0]


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_ends_a_wait_that_the_system_would_restart():
    release, finished = threading.Event(), []

    def work(sends):
        if sends:
            time.sleep(0.05)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        finished.append(release.wait(10))

    before = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    signal.siginterrupt(signal.SIGUSR1, False)  # as Polars sets it for SIGINT
    with pytest.raises(KeyboardInterrupt):
        thread_map(work, [True, False], 2)
    signal.signal(signal.SIGUSR1, before)
    assert finished == []
    release.set()


def test_two_threads_fill_the_caches_of_two_instances_at_once():
    both_inside = threading.Barrier(2, timeout=30)

    class Fold:
        @unlocked_cached_property
        def arrival(self):
            return both_inside.wait()

    folds = Fold(), Fold()
    arrivals = thread_map(lambda fold: fold.arrival, folds, 2)
    assert sorted(arrivals) == [0, 1]
    assert [fold.arrival for fold in folds] == arrivals
