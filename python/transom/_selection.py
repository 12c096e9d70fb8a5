"""Turns a NumPy index into places in an array that is elsewhere."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

Shape = tuple[int, ...]


@dataclass(slots=True)
class Strided:
    """What integers and slices select. The offset and the strides count elements."""

    shape: Shape
    offset: int
    strides: Shape

    def runs(self) -> list[tuple[int, int]]:
        """The length and stride of each axis, innermost first, with adjacent ones joined."""
        runs: list[tuple[int, int]] = []
        for length, stride in zip(reversed(self.shape), reversed(self.strides), strict=True):
            if runs and stride == runs[-1][0] * runs[-1][1]:
                runs[-1] = (runs[-1][0] * length, runs[-1][1])
            elif length != 1:
                runs.append((length, stride))
        return runs


@dataclass(slots=True)
class Scattered:
    """What index arrays and masks select."""

    shape: Shape
    indices: NDArray[np.int64]
    """Flat. Those of a one-dimensional array are as given, since merging checks them for free."""


def _is_integer(item: object) -> bool:
    return type(item) is int or isinstance(item, np.integer)


def _as_indices(item: object) -> NDArray[np.int64] | None:
    if isinstance(item, slice) or item is None or item is Ellipsis:
        return None
    array = np.asarray(item)
    if array.dtype.kind == "u" and array.size and int(array.max()) > np.iinfo(np.int64).max:
        raise IndexError(f"index {array.max()} is out of bounds")
    is_empty_list = array.size == 0 and not isinstance(item, np.ndarray)
    return array.astype(np.int64, copy=False) if array.dtype.kind in "iu" or is_empty_list else None


def wrap(indices: NDArray[np.int64], length: int, axis: int = 0) -> NDArray[np.int64]:
    """Checks the bounds, and counts negative indices from the end."""
    if indices.size == 0:
        return indices
    least, most = int(indices.min()), int(indices.max())
    if least < -length or most >= length:
        worst = least if least < -length else most
        raise IndexError(f"index {worst} is out of bounds for axis {axis} with size {length}")
    return indices if least >= 0 else np.where(indices < 0, indices + length, indices)


class Layout:
    """An array in C order."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.size = math.prod(shape)
        self._strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        # NumPy slices this one byte with the array's shape, which is never read.
        self._outline = as_strided(np.zeros(1, np.uint8), shape, self._strides, writeable=False)
        self._origin: int = self._outline.__array_interface__["data"][0]

    def offset_of(self, key: Any) -> int | None:
        """Of the one element that integers select, or None for any other index."""
        items = key if isinstance(key, tuple) else (key,)
        if len(items) != len(self.shape):
            return None
        offset = 0
        for axis, item in enumerate(items):
            if not _is_integer(item):
                return None
            length = self.shape[axis]
            if not -length <= item < length:
                raise IndexError(
                    f"index {item} is out of bounds for axis {axis} with size {length}"
                )
            offset = offset * length + int(item) % length
        return offset

    def select(self, key: Any) -> Strided | Scattered:
        if (offset := self.offset_of(key)) is not None:
            return Strided((), offset, ())
        items = key if isinstance(key, tuple) else (key,)
        if all(_is_integer(i) or isinstance(i, slice) or i is None or i is Ellipsis for i in items):
            view = self._outline[items if any(i is Ellipsis for i in items) else (*items, ...)]
            offset = view.__array_interface__["data"][0] - self._origin
            return Strided(view.shape, offset, view.strides)
        flat = self._flat_indices(items)
        return Scattered(flat.shape, np.ascontiguousarray(flat).reshape(-1))

    def _flat_indices(self, items: tuple[Any, ...]) -> NDArray[np.int64]:
        arrays = [array for item in items if (array := _as_indices(item)) is not None]
        if len(arrays) == len(items) == len(self.shape) == 1:
            return arrays[0]
        if len(arrays) == len(items) == len(self.shape):
            try:
                arrays = list(np.broadcast_arrays(*arrays))
            except ValueError as error:
                raise IndexError(str(error)) from None
            parts = [
                wrap(a, self.shape[axis], axis) * self._strides[axis]
                for axis, a in enumerate(arrays)
            ]
        else:
            # Each axis's share of the flat index, as an array that takes the memory of one axis.
            shares = np.indices(self.shape, np.int64, sparse=True)
            parts = [np.broadcast_to(np.int64(0), self.shape)[items]] + [
                np.broadcast_to(share * stride, self.shape)[items]
                for share, stride in zip(shares, self._strides, strict=True)
            ]
        return np.asarray(sum(parts[1:], parts[0]))
