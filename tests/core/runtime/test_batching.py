from callboard.core.runtime.batching import MAX_PENDING_BYTES, Batcher
from support.cli import wait_until


def test_items_are_written_in_order_without_a_flush():
    written = []
    batcher = Batcher(written.extend, "test")
    for number in range(1000):
        batcher.add(number, 1)
    wait_until(lambda: len(written) == 1000)
    assert written == list(range(1000))
    batcher.close()


def test_a_hold_keeps_items_back_but_not_without_bound():
    written = []
    batcher = Batcher(written.extend, "test")
    batcher.add("before", 1)
    batcher.hold()
    batcher.add("held", 1)
    assert written == ["before"]
    batcher.add("flood", MAX_PENDING_BYTES)
    assert written == ["before", "held", "flood"]
    batcher.add("last", 1)
    batcher.release()
    wait_until(lambda: written[-1] == "last")
    batcher.close()
