"""How the lower-case methods turn objects into bytes."""

import pickle as standard_pickle
from collections.abc import Callable
from typing import Any

__all__ = ["Pickle", "pickle"]


class Pickle:
    """``MPI.pickle.__init__(dill.dumps, dill.loads)`` changes the serialiser of all messages."""

    def __init__(
        self,
        dumps: Callable[..., bytes] | None = None,
        loads: Callable[[Any], Any] | None = None,
        protocol: int | None = None,
    ) -> None:
        self._dumps = dumps or standard_pickle.dumps
        self._loads = loads or standard_pickle.loads
        self.PROTOCOL = protocol
        if dumps is None and protocol is None:
            self.PROTOCOL = standard_pickle.HIGHEST_PROTOCOL

    def dumps(self, obj: Any) -> bytes:
        """Serialises an object."""
        return self._dumps(obj) if self.PROTOCOL is None else self._dumps(obj, self.PROTOCOL)

    def loads(self, data: Any) -> Any:
        """Rebuilds an object."""
        return self._loads(data if self._loads is standard_pickle.loads else bytes(data))


pickle = Pickle()


def load_message(data: Any) -> Any:
    """An empty message, such as one from ``PROC_NULL``, is None."""
    return pickle.loads(data) if len(data) else None
