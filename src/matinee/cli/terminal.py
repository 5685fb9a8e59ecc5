"""Notes and progress on standard error, and text that is safe to show."""

import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from matinee.data.progress import listener

PROGRESS_DELAY_S = 0.5  # before a bar appears
LOG_NEW_STEP_S = 1  # between lines, where standard error is no terminal
LOG_SAME_STEP_S = 10
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def plain(text: object) -> str:
    """Control characters in a title would otherwise drive the terminal."""
    return _CONTROL.sub(" ", str(text))


def note(*lines: str) -> None:
    pause()
    for line in lines:
        print(plain(line), file=sys.stderr)


def secret(variable: str, prompt: str) -> str:
    """From the environment, or else asked for without an echo. Empty if there is none."""
    from getpass import getpass

    key = os.environ.get(variable, "")
    if not key and sys.stdin.isatty():
        with suppress(EOFError):
            key = getpass(f"{prompt} (it stays hidden): ")
    return key


class _ProgressBar:
    """Drawn only once a job has proved slow, so a quick answer imports and shows nothing."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.label = ""
        self.share: float | None = None
        self.timer: threading.Timer | None = None
        self.shown: Any = None
        self.logged = time.monotonic()

    def __call__(self, label: str, share: float | None) -> None:
        with self.lock:
            is_new_step = label != self.label
            self.label = label
            self.share = share
            if self.shown:
                self._draw(is_new_step)
            elif not sys.stderr.isatty():
                self._log(is_new_step)
            elif not self.timer:
                self.timer = threading.Timer(PROGRESS_DELAY_S, self._start)
                self.timer.start()

    def _log(self, is_new_step: bool) -> None:
        interval = LOG_NEW_STEP_S if is_new_step else LOG_SAME_STEP_S
        if time.monotonic() > self.logged + interval:
            self.logged = time.monotonic()
            percent = "" if self.share is None else f"{self.share:.0%}"
            print(f"{plain(self.label)}... {percent}", file=sys.stderr)

    def _start(self) -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn

        with self.lock:
            if self.timer is threading.current_thread():
                columns = (
                    TextColumn("{task.description}", markup=False),
                    BarColumn(),
                    TaskProgressColumn(),
                    TimeElapsedColumn(),
                )
                self.shown = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
                self._draw(is_new_step=True)
                self.shown.start()

    def _draw(self, is_new_step: bool) -> None:
        if is_new_step:
            for task in self.shown.task_ids:
                self.shown.remove_task(task)
            self.shown.add_task(plain(self.label), total=None)
        if self.share is not None:
            self.shown.update(self.shown.task_ids[0], total=1, completed=self.share)

    def stop(self) -> None:
        with self.lock:
            if self.timer:
                self.timer.cancel()
            if self.shown:
                self.shown.stop()
            self.timer = None
            self.shown = None


def pause() -> None:
    """Take the bar away, before writing to the terminal."""
    bar = listener.get()
    if isinstance(bar, _ProgressBar):
        bar.stop()


@contextmanager
def progress() -> Iterator[None]:
    token = listener.set(_ProgressBar())
    try:
        yield
    finally:
        pause()
        listener.reset(token)
