"""How the lower-case methods turn objects into bytes."""

import pickle as standard_pickle
from collections.abc import Callable, Iterable
from typing import Any

from .._native import buffer
from ..typing import BufSpec

__all__ = ["Pickle", "pickle"]


class Pickle:
    """``MPI.pickle.__init__(dill.dumps, dill.loads)`` changes the serialiser of all messages."""

    def __init__(
        self,
        dumps: Callable[..., bytes] | None = None,
        loads: Callable[..., Any] | None = None,
        protocol: int | None = None,
        threshold: int | None = None,
    ) -> None:
        self._dumps = dumps or standard_pickle.dumps
        self._loads = loads or standard_pickle.loads
        is_standard = dumps is None and protocol is None
        self.PROTOCOL = standard_pickle.HIGHEST_PROTOCOL if is_standard else protocol
        self.THRESHOLD = threshold

    @property
    def THRESHOLD(self) -> int:
        """The size from which ``dumps_oob`` leaves a buffer outside. None sets the default."""
        return self._threshold

    @THRESHOLD.setter
    def THRESHOLD(self, value: int | None) -> None:
        self._threshold = 256 * 1024 if value is None else value

    def dumps(self, obj: Any) -> bytes:
        """Serialises an object."""
        return self._dumps(obj) if self.PROTOCOL is None else self._dumps(obj, self.PROTOCOL)

    def loads(self, data: Any) -> Any:
        """Rebuilds an object."""
        return self._loads(data if self._loads is standard_pickle.loads else bytes(data))

    def dumps_oob(self, obj: Any) -> tuple[bytes, list[buffer]]:
        """Serialises an object, but leaves its buffers of ``THRESHOLD`` bytes or more outside."""
        outside: list[buffer] = []

        def stays_inside(pickled: standard_pickle.PickleBuffer) -> bool:
            if is_large := pickled.raw().nbytes >= self.THRESHOLD:
                outside.append(buffer(pickled.raw()))
            return not is_large

        return self._dumps(obj, 5, buffer_callback=stays_inside), outside

    def loads_oob(self, data: Any, buffers: Iterable[Any]) -> Any:
        """Rebuilds an object, which may go on using the buffers."""
        return self._loads(
            data if self._loads is standard_pickle.loads else bytes(data), buffers=buffers
        )


pickle = Pickle()


class Codec:
    """How a class of communicator makes a message of an object."""

    def dumps(self, obj: Any) -> bytes | bytearray:
        return pickle.dumps(obj)

    def outgoing(self, obj: Any) -> BufSpec:
        """The same bytes, which need not be in one piece."""
        return pickle.dumps(obj)

    def loads(self, data: Any) -> Any:
        """An empty message, such as one from ``PROC_NULL``, is None."""
        return pickle.loads(data) if len(data) else None
