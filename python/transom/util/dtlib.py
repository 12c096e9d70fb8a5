"""Converts between NumPy's dtypes and MPI's datatypes."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import MPI

__all__ = ["from_numpy_dtype", "to_numpy_dtype"]

_PAIRS = {
    MPI.SHORT_INT.handle: (MPI.SHORT, MPI.INT),
    MPI.INT_INT.handle: (MPI.INT, MPI.INT),
    MPI.LONG_INT.handle: (MPI.LONG, MPI.INT),
    MPI.FLOAT_INT.handle: (MPI.FLOAT, MPI.INT),
    MPI.DOUBLE_INT.handle: (MPI.DOUBLE, MPI.INT),
    MPI.LONG_DOUBLE_INT.handle: (MPI.LONG_DOUBLE, MPI.INT),
    MPI.TWOINTEGER.handle: (MPI.INTEGER, MPI.INTEGER),
    MPI.TWOREAL.handle: (MPI.REAL, MPI.REAL),
    MPI.TWODOUBLE_PRECISION.handle: (MPI.DOUBLE_PRECISION, MPI.DOUBLE_PRECISION),
}


def from_numpy_dtype(dtype: DTypeLike) -> MPI.Datatype:
    """Makes a committed datatype with the dtype's layout. The caller frees it."""
    with ExitStack() as parts:
        return _datatype(np.dtype(dtype), parts).Dup().Commit()


def _datatype(dtype: np.dtype[Any], parts: ExitStack) -> MPI.Datatype:
    if dtype.hasobject:
        raise ValueError(f"dtype: {dtype} holds Python objects")
    if dtype.fields is not None:
        fields = [dtype.fields[name] for name in dtype.names or ()]
        types = [_datatype(field[0], parts) for field in fields]
        record = MPI.Datatype.Create_struct([1] * len(fields), [f[1] for f in fields], types)
        parts.callback(record.Free)
        made = record.Create_resized(0, dtype.itemsize)
    elif dtype.subdtype is not None:
        item, shape = _datatype(dtype.subdtype[0], parts), dtype.subdtype[1]
        if len(shape) == 1:
            made = item.Create_contiguous(shape[0])
        else:
            made = item.Create_subarray(shape, shape, [0] * len(shape))
    elif not dtype.isnative:
        raise ValueError(f"dtype: {dtype} is not in this machine's byte order")
    elif dtype.kind in "SU" and dtype.itemsize != dtype.alignment:
        made = MPI.Datatype.fromcode(dtype.kind).Create_contiguous(
            dtype.itemsize // dtype.alignment
        )
    else:
        return MPI.Datatype.fromcode(dtype.char)
    parts.callback(made.Free)
    return made


def to_numpy_dtype(datatype: MPI.Datatype) -> np.dtype[Any]:
    """Gives the dtype with the datatype's layout. A record's fields are named f0, f1 and so on."""
    dtype = _dtype(datatype)
    if dtype.itemsize > max(datatype.ub, datatype.extent):
        raise ValueError("datatype: a dtype cannot have data past its upper bound")
    return dtype


def _dtype(datatype: MPI.Datatype) -> np.dtype[Any]:
    if not datatype:
        raise ValueError("datatype: it is null")
    if datatype.handle in _PAIRS:
        return _pair(*_PAIRS[datatype.handle])
    old, combiner, arguments = datatype.decode()
    if combiner == "VALUE_INDEX":
        return _pair(arguments["value"], arguments["index"])
    if datatype.is_predefined:
        return _number(datatype)
    parts = arguments.get("datatypes", [old])
    try:
        return _derived(datatype, combiner, arguments, [_dtype(part) for part in parts])
    finally:
        for part in parts:
            part.free()


def _number(datatype: MPI.Datatype) -> np.dtype[Any]:
    typestr = datatype.typestr
    if typestr[0] == "b" and datatype.extent > 1:  # Fortran's logicals
        typestr = f"i{datatype.extent}"
    if typestr[0] in "SU":
        return np.dtype(f"{typestr[0]}1")
    try:
        return np.dtype(typestr if datatype.typechar == "V" else datatype.typechar)
    except TypeError:
        raise ValueError(f"datatype: NumPy has no dtype for {datatype.name}") from None


def _pair(value: MPI.Datatype, index: MPI.Datatype) -> np.dtype[Any]:
    return np.dtype([("f0", _number(value)), ("f1", _number(index))], align=True)


def _record(formats: Sequence[np.dtype[Any]], offsets: Sequence[int], size: int) -> np.dtype[Any]:
    if min(offsets, default=0) < 0:
        raise ValueError("datatype: a dtype cannot have a negative displacement")
    fields = list(zip(formats, offsets, strict=True))
    # The bound of a resized member becomes that of a structure, wherever its other members lie.
    size = max([size, *(offset + item.itemsize for item, offset in fields)])
    is_aligned = all(
        offset % item.alignment == size % item.alignment == 0 for item, offset in fields
    )
    names = [f"f{i}" for i in range(len(fields))]
    layout: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": size}
    record: np.dtype[Any] = np.dtype(layout, align=is_aligned)
    return record


def _derived(
    datatype: MPI.Datatype, combiner: str, arguments: dict[str, Any], items: list[np.dtype[Any]]
) -> np.dtype[Any]:
    if combiner == "DUP":
        return items[0]
    if combiner == "CONTIGUOUS":
        return np.dtype((items[0], (arguments["count"],)))
    if combiner == "SUBARRAY":
        if arguments["sizes"] != arguments["subsizes"]:
            raise ValueError("datatype: a dtype cannot be only a part of an array")
        step = 1 if arguments["order"] == MPI.ORDER_C else -1
        return np.dtype((items[0], tuple(arguments["sizes"][::step])))
    if combiner == "RESIZED":
        if arguments["lb"] != 0:
            raise ValueError("datatype: a dtype cannot have a lower bound")
        if items[0].fields is None:
            if items[0].itemsize != arguments["extent"]:
                raise ValueError("datatype: only a record's dtype can have padding")
            return items[0]
        fields = list(items[0].fields.values())
        return _record([f[0] for f in fields], [f[1] for f in fields], arguments["extent"])
    if combiner == "DARRAY":
        raise ValueError("datatype: a dtype cannot be a distributed array")
    if "stride" in arguments:
        offsets = [i * arguments["stride"] for i in range(arguments["count"])]
    else:
        offsets = arguments["displacements"]
    if combiner in ("VECTOR", "INDEXED", "INDEXED_BLOCK"):
        offsets = [offset * items[0].itemsize for offset in offsets]
    lengths = arguments.get("blocklengths", [arguments.get("blocklength")] * len(offsets))
    blocks = zip(items if combiner == "STRUCT" else items * len(offsets), lengths, strict=True)
    formats = [item if length == 1 else np.dtype((item, (length,))) for item, length in blocks]
    return _record(formats, offsets, datatype.extent)
