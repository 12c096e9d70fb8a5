"""Futures that follow from others."""

import contextlib
import threading
from collections.abc import Callable, Collection
from concurrent.futures import Future, InvalidStateError
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def _follower(sources: list[Future[Any]], follow: Callable[..., None]) -> Future[Any]:
    """Calls ``follow(result, source)`` as each ends. Once the result is known, cancels the rest."""
    result: Future[Any] = type(sources[0])()

    def on_source(source: Future[Any]) -> None:
        if source.cancelled():
            result.cancel()
        else:
            with contextlib.suppress(InvalidStateError):  # another source was first
                follow(result, source)

    def on_result(_: Future[Any]) -> None:
        if result.cancelled():
            result.set_running_or_notify_cancel()  # wakes wait() and as_completed()
        for source in sources:
            source.cancel()

    result.add_done_callback(on_result)
    for source in sources:
        source.add_done_callback(on_source)
    return result


def collect(fs: Collection[Future[_Value]]) -> Future[list[_Value]]:
    """Gives a future of all the results. If one fails or is cancelled, it does so too."""
    sources = list(fs)
    left, lock = len(sources), threading.Lock()

    def follow(result: Future[Any], source: Future[Any]) -> None:
        nonlocal left
        if (error := source.exception()) is not None:
            result.set_exception(error)
            return
        with lock:
            left -= 1
            is_last = left == 0
        if is_last:
            result.set_result([each.result() for each in sources])

    if sources:
        return _follower(sources, follow)
    empty: Future[list[_Value]] = Future()
    empty.set_result([])
    return empty


def outcome_of(
    done: Future[Any],
    resulthook: Callable[[Any], Any] | None,
    excepthook: Callable[[BaseException], Any] | None,
) -> Any:
    if (error := done.exception()) is None:
        return resulthook(done.result()) if resulthook else done.result()
    if isinstance(value := excepthook(error) if excepthook else error, BaseException):
        raise value
    return value


def compose(
    future: Future[Any],
    resulthook: Callable[[Any], Any] | None = None,
    excepthook: Callable[[BaseException], Any] | None = None,
) -> Future[Any]:
    """Gives a future of what a hook makes of the outcome. ``excepthook`` may return an error."""

    def follow(result: Future[Any], source: Future[Any]) -> None:
        try:
            value = outcome_of(source, resulthook, excepthook)
        except BaseException as failure:
            result.set_exception(failure)
        else:
            result.set_result(value)

    return _follower([future], follow)
