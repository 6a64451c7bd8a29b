import threading

import pytest

from callboard.core.errors import CancelledError
from callboard.core.runtime.interruption import Interruptible


def test_a_busy_thread_is_interrupted():
    work = Interruptible()
    with pytest.raises(CancelledError), work:
        threading.Thread(target=work.interrupt).start()
        while True:
            pass


def test_a_thread_that_has_moved_on_is_not():
    work = Interruptible()
    with work:
        pass
    late = threading.Thread(target=work.interrupt)
    try:
        late.start()
        late.join()
    except CancelledError:
        pytest.fail("it was interrupted at other work")
