"""Futures that chain, in the manner of Promises/A+."""

import contextlib
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from typing import Any, TypeVar

from ._combining import outcome_of

__all__ = ["ThenableFuture", "catch", "then"]

_Value = TypeVar("_Value")
_Hook = Callable[[Any], Any] | None


def then(future: Future[Any], on_success: _Hook = None, on_failure: _Hook = None) -> Future[Any]:
    """Like ``compose``, but it awaits a future that a hook returns, and cancels no source."""
    result: Future[Any] = type(future)()
    chain = {result}

    def follow(source: Future[Any], on_success: _Hook = None, on_failure: _Hook = None) -> None:
        if source.cancelled():
            result.cancel()
            return
        with contextlib.suppress(InvalidStateError):  # the result was cancelled
            try:
                value = outcome_of(source, on_success, on_failure)
                if isinstance(value, Future) and value in chain:
                    raise RuntimeError(f"chain cycle detected: {value!r} waits for itself")
            except BaseException as error:
                result.set_exception(error)
                return
            if isinstance(value, Future):
                chain.add(value)
                value.add_done_callback(follow)
            else:
                result.set_result(value)

    future.add_done_callback(lambda source: follow(source, on_success, on_failure))
    return result


def catch(future: Future[Any], on_failure: _Hook = None) -> Future[Any]:
    """Handles only a failure. Without a hook, its result is None."""
    return then(future, None, on_failure or (lambda _: None))


class ThenableFuture(Future[_Value]):
    """Has the two functions as methods."""

    then = then
    catch = catch
