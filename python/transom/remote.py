"""One rank's part of a ``Window``, read and written like a NumPy array."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import MPI, _native
from ._epochs import Epochs
from ._selection import Layout, Scattered, Shape, Strided, wrap

# A longer datatype outgrows the cache and the allocator's free lists, and costs twice as much for
# each index.
_MOST_INDICES = 4096


def _number_type(dtype: np.dtype[Any]) -> MPI.Datatype | None:
    if dtype.name == "bfloat16":  # of the package ml_dtypes, whose other types reuse NumPy's codes
        return MPI.BFLOAT16_T or None
    is_number = dtype.isbuiltin != 2 and dtype.isnative and dtype.char in "?bhilqBHILQefdgFDG"
    return MPI.Datatype.fromcode(dtype.char) if is_number else None


def _bytes_of(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


class Remote:
    """``window[rank]``. Any NumPy index selects elements of it.

    Each operation is complete when it returns, except in a fence or access block, whose end
    completes it. Outside any block, it takes a shared lock for itself.
    """

    def __init__(self, epochs: Epochs, rank: int, shape: Shape, local: NDArray[Any]) -> None:
        self.rank = rank
        self.shape = shape
        self.dtype = local.dtype
        self._epochs = epochs
        self._win = epochs.win
        self._layout = Layout(shape)
        self._local = local
        self._number = _number_type(self.dtype)
        self._like = np.dtype("e") if self._number and self.dtype.kind == "V" else self.dtype

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a zero-dimensional array has no length")
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("another rank's array can only be copied")
        return np.asarray(self[...], dtype)

    def __getitem__(self, key: Any) -> Any:
        """Copies the elements into a new array, or gives a scalar."""
        self._epochs.require_results("reading by index")
        selection = self._layout.select(key)
        out = np.empty(selection.shape, self.dtype)
        self._read(selection, out)
        has_ellipsis = any(item is ... for item in (key if isinstance(key, tuple) else [key]))
        return out if selection.shape or has_ellipsis else out[()]

    def __setitem__(self, key: Any, values: ArrayLike) -> None:
        """Where an index repeats, its last value stays."""
        self._write(key, values, adds=False)

    def read(self, key: Any, out: NDArray[Any]) -> None:
        """Copies the elements into ``out``. It works in every kind of block."""
        selection = self._layout.select(key)
        if out.dtype != self.dtype:
            raise TypeError(f"out: its dtype is {out.dtype}, but the window's is {self.dtype}")
        if out.shape != selection.shape:
            raise ValueError(f"out: its shape is {out.shape}, but {selection.shape} is selected")
        if not (out.flags.c_contiguous and out.flags.writeable):
            raise ValueError("out: it must be writable and contiguous in C order")
        self._read(selection, out)

    def gather(self, indices: Any) -> Any:
        """Reads the elements at an index array, or a tuple of them, in one transfer."""
        return self[indices]

    def scatter(self, indices: Any, values: ArrayLike) -> None:
        """Writes the elements at an index array, or a tuple of them, in one transfer."""
        self[indices] = values

    def add_at(self, indices: Any, values: ArrayLike) -> None:
        """Like ``numpy.add.at``: repeated indices all count. Each element changes atomically."""
        self._require_numbers("add_at", "iufc")
        self._write(indices, values, adds=True)

    def fetch_add(self, index: Any, value: complex = 1) -> Any:
        """Adds to one element atomically, and returns what it held, as a Python number."""
        self._require_numbers("fetch_add", "iufc")
        offset, old = self._one_element("fetch_add", index), np.empty((), self.dtype)
        operand = self._convert(value, (), "value")
        self._epochs.run(self.rank, self._win.Fetch_and_op, operand, old, self.rank, offset)
        return old.item()

    def compare_swap(self, index: Any, expected: float, value: float) -> Any:
        """Stores ``value`` if the element has the bits of ``expected``. Returns what it held."""
        self._require_numbers("compare_swap", "biuf" if self.dtype.itemsize <= 8 else "")
        offset, old = self._one_element("compare_swap", index), np.empty((), self.dtype)
        operands = [self._convert(value, (), "value"), self._convert(expected, (), "expected"), old]
        if self._like.kind == "f":  # MPI compares integers only
            operands = [operand.view(f"i{self.dtype.itemsize}") for operand in operands]
        self._epochs.run(self.rank, self._win.Compare_and_swap, *operands, self.rank, offset)
        return old.item()

    def _require_numbers(self, what: str, kinds: str) -> None:
        if self._number is None or self._like.kind not in kinds:
            raise TypeError(f"{what} does not work on a window of dtype {self.dtype}")

    def _one_element(self, what: str, index: Any) -> int:
        self._epochs.require_results(what)
        offset = self._layout.offset_of(index)
        if offset is None:
            raise IndexError(f"index: expected {len(self.shape)} integers, not {index!r}")
        return offset

    def _convert(self, values: Any, shape: Shape, name: str) -> NDArray[Any]:
        """A contiguous array of the window's dtype, which may be the caller's own."""
        is_array = isinstance(values, np.ndarray | np.generic)
        array = np.asarray(values, None if is_array or self._number else self.dtype)
        is_python_integer = not is_array and array.dtype.kind in "iu" and self.dtype.kind in "iu"
        if is_python_integer and array.dtype != self.dtype:
            array = np.array(values, self.dtype)  # checks the range, where a cast would wrap
        if array.dtype == self.dtype and array.shape == shape and array.flags.c_contiguous:
            return array
        if array.size and not (
            array.dtype == self.dtype or np.can_cast(array.dtype, self._like, "same_kind")
        ):
            raise TypeError(f"{name}: its dtype is {array.dtype}, but the window's is {self.dtype}")
        result = np.empty(shape, self.dtype)
        try:
            np.copyto(result, array, "unsafe")
        except ValueError:
            raise ValueError(
                f"{name}: its shape is {array.shape}, but {shape} is selected"
            ) from None
        return result

    def _read(self, selection: Strided | Scattered, out: NDArray[Any]) -> None:
        if isinstance(selection, Scattered):
            selection.indices = wrap(selection.indices, self._layout.size)
        if out.size:
            self._epochs.run(self.rank, self._issue, self._win.Get, out, selection)

    def _write(self, key: Any, values: ArrayLike, adds: bool) -> None:
        selection = self._layout.select(key)
        if isinstance(selection, Scattered):
            is_one_value = self._number is not None and np.isscalar(values)
            source = self._convert(values, () if is_one_value else selection.shape, "values")
            selection, source = self._merge_repeats(selection, source, adds)
        else:
            source = self._convert(values, selection.shape, "values")
            # The caller may change its array before the epoch ends, and the put may change it too.
            if self._epochs.is_active or np.may_share_memory(source, self._local):
                source = source.copy()
        if source.size:
            operation = self._win.Accumulate if adds else self._win.Put
            self._epochs.run(self.rank, self._issue, operation, source, selection)

    def _merge_repeats(
        self, selection: Scattered, values: NDArray[Any], adds: bool
    ) -> tuple[Scattered, NDArray[Any]]:
        if adds and self._like.char == "e":  # the sum of repeats is rounded once
            values = values.astype(np.float32)
        most = min(len(selection.indices), self._layout.size)
        indices, merged = np.empty(most, np.int64), np.empty(most, values.dtype)
        count = _native.merge_repeats(
            selection.indices,
            values if adds else _bytes_of(values),
            values.itemsize,
            self._layout.size,
            indices,
            _bytes_of(merged),
            adds,
        )
        return Scattered((count,), indices[:count]), merged[:count].astype(self.dtype, copy=False)

    def _issue(
        self, operation: Callable[..., None], array: NDArray[Any], selection: Strided | Scattered
    ) -> None:
        if isinstance(selection, Scattered) and len(selection.indices) > _MOST_INDICES:
            for start in range(0, len(selection.indices), _MOST_INDICES):
                part = slice(start, start + _MOST_INDICES)
                indices = selection.indices[part]
                self._issue(operation, array.reshape(-1)[part], Scattered(indices.shape, indices))
            return
        made: list[MPI.Datatype] = []
        try:
            origin = array if self._number else [_bytes_of(array), MPI.BYTE]
            operation(origin, self.rank, self._target(selection, made))
        finally:
            for datatype in made:
                datatype.Free()

    def _target(
        self, selection: Strided | Scattered, made: list[MPI.Datatype]
    ) -> tuple[int, int, MPI.Datatype]:
        """Adds the datatypes that it makes to ``made``."""
        # An element that is not a number travels as its bytes.
        datatype, width = (self._number, 1) if self._number else (MPI.BYTE, self.dtype.itemsize)
        if isinstance(selection, Scattered):
            starts = selection.indices if width == 1 else selection.indices * width
            made.append(datatype.Create_indexed_block(width, starts))
            return 0, 1, made[-1].Commit()
        runs = selection.runs()
        if runs and runs[0][1] == 1:
            width *= runs.pop(0)[0]
        for length, stride in runs:
            datatype = datatype.Create_hvector(length, width, stride * self.dtype.itemsize)
            made.append(datatype)
            width = 1
        return selection.offset, width, datatype.Commit() if made else datatype
