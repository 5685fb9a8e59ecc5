"""The process around the command: how it starts and how it is stopped."""

import atexit
import gc
import os
import signal

_received: list[int] = []


def _interrupt(number: int, frame: object) -> None:
    """As Ctrl-C does, so that no copy of a user's file is left behind."""
    _received.append(number)
    raise KeyboardInterrupt


def start() -> int:
    gc.set_threshold(200_000)  # imports make no garbage, and looking for it would take a tenth of a short run
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "18")  # else idle threads spin for 2^28 cycles, and slow the start
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _interrupt)
    from matinee.cli import STOPPED, main

    if (status := main()) == STOPPED:  # a normal exit would wait for busy threads
        atexit._run_exitfuncs()
        if _received:  # whoever sent it looks for that ending
            signal.signal(_received[0], signal.SIG_DFL)
            signal.raise_signal(_received[0])
        os._exit(status)
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(start())
