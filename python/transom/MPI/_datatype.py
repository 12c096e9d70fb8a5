"""Layouts of data."""

from itertools import islice
from typing import TYPE_CHECKING, Any

from .. import _native
from ..typing import Buffer
from ._attributes import HasAttributes
from ._handle import public
from ._type_codes import NAME_BY_CODE, code_of, kind_of

if TYPE_CHECKING:
    from ._communicators import Comm

__all__ = ["Datatype"]

# Each constructor's integers, addresses and large counts, in the order that MPI lists them when
# it was called in its ordinary form. "n" is the length of those that start with "*". Those in
# upper case stay among the integers in the large-count form too.
_CONTENTS = {
    "DUP": "",
    "CONTIGUOUS": "count",
    "VECTOR": "count blocklength stride",
    "HVECTOR": "count blocklength stride",
    "INDEXED": "n *blocklengths *displacements",
    "HINDEXED": "n *blocklengths *displacements",
    "INDEXED_BLOCK": "n blocklength *displacements",
    "HINDEXED_BLOCK": "n blocklength *displacements",
    "STRUCT": "n *blocklengths *displacements",
    "SUBARRAY": "N *sizes *subsizes *starts ORDER",
    "DARRAY": "SIZE RANK N *gsizes *DISTRIBS *DARGS *PSIZES ORDER",
    "RESIZED": "lb extent",
    "VALUE_INDEX": "",
    "F90_INTEGER": "R",
    "F90_REAL": "P R",
    "F90_COMPLEX": "P R",
}
_COMBINERS = {getattr(_native, f"COMBINER_{name}"): name for name in ("NAMED", *_CONTENTS)}
_F90_KINDS = {"F90_INTEGER": "i", "F90_REAL": "f", "F90_COMPLEX": "c"}


def _parameters(layout: str, integers: list[int], addresses: list[int], large: list[int]) -> Any:
    ordinary = iter(integers + addresses)
    wide = iter(large) if large else ordinary
    parameters: dict[str, Any] = {}
    for word in layout.split():
        values = ordinary if word.isupper() else wide
        parameters[word.lstrip("*").lower()] = (
            list(islice(values, parameters["n"])) if word.startswith("*") else next(values)
        )
    parameters.pop("n", None)
    return parameters


def _describe(datatype: "Datatype") -> Any:
    """A recipe of plain values and predefined datatypes. It frees the datatypes that it decodes."""
    if datatype._is_predefined():
        return datatype
    old, combiner, parameters = datatype.decode()
    parts = parameters.pop("datatypes", [old] if old else [])
    recipes = [_describe(part) for part in parts]
    for part in parts:
        part.free()
    return combiner, parameters, recipes


def _build(recipe: Any) -> "Datatype":
    if isinstance(recipe, Datatype):
        return recipe
    combiner, parameters, recipes = recipe
    parts = [_build(part) for part in recipes]
    verb = "Get" if combiner == "VALUE_INDEX" else "Create"
    constructor = getattr(Datatype, f"{verb}_{combiner.lower()}")
    result: Datatype = constructor(
        *([] if combiner == "STRUCT" else parts),
        **parameters,
        **({"datatypes": parts} if combiner == "STRUCT" else {}),
    )
    for part in parts:
        part.free()
    return result if result.is_predefined else result.Commit()


@public
class Datatype(_native.DatatypeBase, HasAttributes):
    """Where the elements of a buffer lie, and what they are."""

    __slots__ = ()
    _key_space = "datatype"

    @property
    def lb(self) -> int:
        """The lower bound."""
        return self.Get_extent()[0]

    @property
    def extent(self) -> int:
        """The distance between two items of an array."""
        return self.Get_extent()[1]

    @property
    def ub(self) -> int:
        """The upper bound."""
        return sum(self.Get_extent())

    @property
    def true_lb(self) -> int:
        """Where the first byte lies."""
        return self.Get_true_extent()[0]

    @property
    def true_extent(self) -> int:
        """The distance from the first byte to just past the last."""
        return self.Get_true_extent()[1]

    @property
    def true_ub(self) -> int:
        """Just past the last byte."""
        return sum(self.Get_true_extent())

    @property
    def combiner(self) -> int:
        """Which constructor made it."""
        return self.Get_envelope()[-1]

    @property
    def is_named(self) -> bool:
        """Whether it is one of MPI's constants."""
        return self.combiner == _native.COMBINER_NAMED

    @property
    def is_predefined(self) -> bool:
        """Whether MPI owns it, so that it is never freed."""
        return not self or _COMBINERS[self.combiner] in ("NAMED", "VALUE_INDEX", *_F90_KINDS)

    def free(self) -> None:
        """Frees the datatype, unless it is null or predefined or MPI has ended."""
        if not _native.Is_finalized() and not self.is_predefined:
            self.Free()

    def Get_contents(self) -> tuple[list[int], list[int], list[int], list["Datatype"]]:
        """Gives the integers, addresses, large counts and datatypes that it was made of."""
        return self._get_contents(*self.Get_envelope()[:-1])

    @property
    def contents(self) -> tuple[list[int], list[int], list[int], list["Datatype"]]:
        """What ``Get_contents`` gives."""
        return self.Get_contents()

    def decode(self) -> tuple["Datatype", str, dict[str, Any]]:
        """Gives the old datatype, the constructor's name and its keyword arguments."""
        combiner = _COMBINERS[self.combiner]
        if combiner == "NAMED":
            return self, combiner, {}
        integers, addresses, large, datatypes = self.Get_contents()
        parameters = _parameters(_CONTENTS[combiner], integers, addresses, large)
        if combiner == "STRUCT":
            parameters["datatypes"] = datatypes
        elif combiner == "VALUE_INDEX":
            parameters["value"], parameters["index"] = datatypes
        elif datatypes:
            return datatypes[0], combiner, parameters
        return _native.DATATYPE_NULL, combiner, parameters

    def __reduce__(self) -> str | tuple[Any, ...]:
        return super().__reduce__() if self._is_predefined() else (_build, (_describe(self),))

    @classmethod
    def fromcode(cls, code: str) -> "Datatype":
        """Gives the predefined datatype for a code such as "d" or "i4"."""
        if code not in NAME_BY_CODE:
            raise ValueError(f"no MPI datatype has the code {code!r}")
        datatype: Datatype = getattr(_native, NAME_BY_CODE[code])
        return datatype

    def _name_and_kind(self) -> tuple[str, str | None]:
        if self._is_predefined():
            name = self._predefined_name() or ""
            return name, kind_of(name) if self else None
        combiner = _COMBINERS[self.combiner]
        if combiner != "DUP":
            return "", _F90_KINDS.get(combiner)
        original = self.decode()[0]
        result = original._name_and_kind()
        original.free()
        return result

    def tocode(self) -> str:
        """Gives the code that ``fromcode`` takes."""
        if self.typechar in "V\0":
            if self.typestr[:1] in ("V", ""):
                raise ValueError("the datatype has no code")
            return self.typestr
        return self.typechar

    @property
    def typechar(self) -> str:
        """NumPy's one-letter code; "V" if there is none."""
        name, kind = self._name_and_kind()
        return (kind and code_of(name, kind, self.extent)) or ("V" if self else "\0")

    @property
    def typestr(self) -> str:
        """NumPy's kind and the size, such as "f8"."""
        return f"{self._name_and_kind()[1] or 'V'}{self.extent}" if self else ""

    def Pack(self, inbuf: Buffer, outbuf: Buffer, position: int, comm: "Comm") -> int:
        """Packs all of ``inbuf`` at a position of ``outbuf``, and returns the next position."""
        return _native._pack([inbuf, self], outbuf, position, comm)

    def Unpack(self, inbuf: Buffer, position: int, outbuf: Buffer, comm: "Comm") -> int:
        """Fills ``outbuf`` from a position of ``inbuf``, and returns the next position."""
        return _native._unpack(inbuf, position, [outbuf, self], comm)

    def Pack_external(self, datarep: str, inbuf: Buffer, outbuf: Buffer, position: int) -> int:
        """Like ``Pack``, in a portable representation."""
        return _native._pack_external(datarep, [inbuf, self], outbuf, position)

    def Unpack_external(self, datarep: str, inbuf: Buffer, position: int, outbuf: Buffer) -> int:
        """Like ``Unpack``, from a portable representation."""
        return _native._unpack_external(datarep, inbuf, position, [outbuf, self])
