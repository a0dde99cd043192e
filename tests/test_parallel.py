import threading

import pytest

from starsieve.parallel import thread_imap, thread_map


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
