"""The first thing that a local worker does. It imports little, so that it happens early."""

import multiprocessing
import os
import signal
import sys
import threading
import time


def tether(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with the parent even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_after, args=(parent,), daemon=True).start()


def _end_after(parent: int) -> None:
    if sys.platform == "win32":  # where an orphan keeps its parent's id, but has a handle to wait on
        handle = multiprocessing.parent_process()
        assert handle is not None
        handle.join()
    else:
        while os.getppid() == parent:
            time.sleep(0.2)
    os._exit(1)
