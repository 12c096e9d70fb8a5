"""The program's own representations of data in files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from .._native import Datatype, _register_datarep, buffer

__all__ = ["Register_datarep"]

_Conversion = Callable[[buffer, Datatype, int, buffer, int], None]


@dataclass
class _Representation:
    """MPI calls these, and copies the bytes in place of a conversion that is None."""

    read_conversion_fn: Callable[..., None] | None
    write_conversion_fn: Callable[..., None] | None
    dtype_file_extent_fn: Callable[[Datatype], int]


def _elements_of(datatype: Datatype) -> list[Datatype]:
    if datatype.is_predefined:
        return [datatype]
    parts = datatype.Get_contents()[-1]
    elements = [element for part in parts for element in _elements_of(part)]
    for part in parts:
        if not part.is_predefined:
            part.Free()
    return elements


def Register_datarep(
    datarep: str,
    read_fn: _Conversion | None,
    write_fn: _Conversion | None,
    extent_fn: Callable[[Datatype], int],
) -> None:
    """Names a representation for ``Set_view``.

    A conversion gets ``(userbuf, datatype, count, filebuf, position)``, and converts ``count``
    elements, from the one at ``position`` in ``userbuf``. ``extent_fn`` gives an element's size.
    """

    def convert(
        fn: _Conversion, user: int, datatype: Datatype, count: int, file: int, at: int
    ) -> None:
        # Both views cover the elements, and more if those differ in size.
        elements = _elements_of(datatype)
        items = -(-(at + count) * max(element.size for element in elements) // datatype.size)
        reach = max((items - 1) * datatype.extent + datatype.true_ub, items * datatype.extent)
        filebuf = buffer.fromaddress(file, count * max(map(extent_fn, elements)))
        fn(buffer.fromaddress(user, reach if user else 0), datatype, count, filebuf, at)

    read, write = (fn and partial(convert, fn) for fn in (read_fn, write_fn))
    _register_datarep(datarep, _Representation(read, write, extent_fn))
