import threading

import pytest

from xlregress import progress
from xlregress.core.threads import share, thread_count


@pytest.mark.skipif(thread_count() < 2, reason="There is only one core.")
def test_cancelling_stops_every_thread():
    running, both = set(), threading.Barrier(2, timeout=30)

    def endless(item):
        running.add(item)
        both.wait()
        try:
            while True:
                progress.report(0.5)
        finally:
            running.remove(item)

    def cancel(*_):
        if len(running) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), progress.watch(cancel):
        share([0, 1], endless)
    assert not running
