"""Calls into the library that Ctrl-C can stop."""

import threading
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from typing import TypeVar

from . import _core

_T = TypeVar("_T")


class KernelWarning(UserWarning):
    """What the command prints on stderr before it goes on: an operator's mistake, or a doubtful literal."""


def call(
    work: Callable[[_core.Call], _T], files: Mapping[str, bytes] | None = None, *, warn: bool = True
) -> _T:
    """Does the work on a thread of its own, and returns its result.

    Python handles signals only between its own instructions, so this thread merely waits. After Ctrl-C the
    work stops within moments, and nothing waits for that but the interpreter's exit.
    """
    state = _core.Call()
    for name, content in (files or {}).items():
        state.hold(name, content)
    done: Future[_T] = Future()

    def serve() -> None:
        try:
            done.set_result(work(state))
        except Exception as error:
            done.set_exception(error)

    thread = threading.Thread(target=serve, name="ulplab", daemon=False)
    try:
        thread.start()
        while not wait([done], timeout=0.1).done:
            pass
    finally:
        state.cancel()
    for message in state.messages if warn else ():
        warnings.warn(message.removeprefix("warning: "), KernelWarning, stacklevel=3)
    return done.result()
