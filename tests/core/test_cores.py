import threading
import time

from seedrank.core.processes.cores import on_every_core, usable_cores


def test_nested_work_keeps_its_order_and_takes_no_more_threads_than_cores():
    threads = set()

    def negated(number):
        threads.add(threading.current_thread())
        time.sleep(0.002)
        return -number

    rows = [range(start, start + 5) for start in range(0, 20, 5)]
    assert on_every_core(lambda row: on_every_core(negated, row), rows) == [[-n for n in row] for row in rows]
    assert len(threads) <= usable_cores()
