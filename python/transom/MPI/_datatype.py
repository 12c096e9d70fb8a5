"""Layouts of data."""

from itertools import islice
from typing import Any

from .. import _native
from .._native import Datatype, Handle, constructors
from ._extending import extends
from ._type_codes import BY_CODE, code_of

_F90_KINDS = {"F90_INTEGER": "i", "F90_REAL": "f", "F90_COMPLEX": "c"}


def _parameters(layout: str, integers: Any, addresses: Any, large: Any, types: Any) -> Any:
    """The generator's ``constructors`` explains the layout."""
    ordinary, datatypes = iter(integers + addresses), iter(types)
    wide = iter(large) if large else ordinary
    parameters: dict[str, Any] = {}
    for word in layout.split():
        values = datatypes if word.endswith(":") else ordinary if word.isupper() else wide
        parameters[word.strip("*:").lower()] = (
            list(islice(values, parameters["n"])) if word.startswith("*") else next(values)
        )
    parameters.pop("n", None)
    return parameters


def _free_derived(datatypes: list[Datatype]) -> None:
    for datatype in datatypes:
        if not datatype.is_predefined:
            datatype.Free()


def _describe(datatype: Datatype) -> Any:
    """A recipe of plain values and predefined datatypes. It frees the datatypes that it decodes."""
    if datatype._is_predefined():
        return datatype
    old, combiner, parameters = datatype.decode()
    parts = parameters.pop("datatypes", [old] if old else [])
    recipes = [_describe(part) for part in parts]
    _free_derived(parts)
    return combiner, parameters, recipes


def _build(recipe: Any) -> Datatype:
    if isinstance(recipe, Datatype):
        return recipe
    combiner, parameters, recipes = recipe
    parts = [_build(part) for part in recipes]
    make = getattr(
        Datatype, f"{'Get' if combiner == 'VALUE_INDEX' else 'Create'}_{combiner.lower()}"
    )
    is_struct = combiner == "STRUCT"
    result: Datatype = (
        make(**parameters, datatypes=parts) if is_struct else make(*parts, **parameters)
    )
    _free_derived(parts)
    return result if result.is_predefined else result.Commit()


@extends(Datatype)
class _Datatype(Datatype):
    @property
    def is_predefined(self) -> bool:
        """Whether MPI owns it, so that it is never freed."""
        return not self or constructors[self.combiner][0] in ("NAMED", "VALUE_INDEX", *_F90_KINDS)

    def decode(self) -> tuple[Datatype, str, dict[str, Any]]:
        """Gives the old datatype, the constructor's name and its keyword arguments."""
        combiner, layout = constructors[self.combiner]
        if combiner == "NAMED":
            return self, combiner, {}
        parameters = _parameters(layout, *self.Get_contents())
        return parameters.pop("oldtype", _native.DATATYPE_NULL), combiner, parameters

    def __reduce__(self) -> str | tuple[Any, ...]:
        return Handle.__reduce__(self) if self._is_predefined() else (_build, (_describe(self),))

    @classmethod
    def fromcode(cls, code: str) -> Datatype:
        """Gives the predefined datatype for a code such as "d" or "i4"."""
        if code not in BY_CODE:
            raise ValueError(f"no MPI datatype has the code {code!r}")
        return BY_CODE[code]

    def _code_and_kind(self) -> tuple[str | None, str | None]:
        combiner = constructors[self.combiner][0]
        if combiner == "DUP":
            original = self.decode()[0]
            result = original._code_and_kind()
            original.free()
            return result
        kind = _native.datatype_kinds.get(self.handle) or _F90_KINDS.get(combiner)
        return kind and code_of(self, kind), kind

    def tocode(self) -> str:
        """Gives the code that ``fromcode`` takes."""
        if self.typestr[:1] in ("V", ""):
            raise ValueError("the datatype has no code")
        return self.typestr if self.typechar == "V" else self.typechar

    @property
    def typechar(self) -> str:
        """NumPy's one-letter code; "V" if there is none."""
        return self._code_and_kind()[0] or "V" if self else "\0"

    @property
    def typestr(self) -> str:
        """NumPy's kind and the size, such as "f8"."""
        return f"{self._code_and_kind()[1] or 'V'}{self.extent}" if self else ""
