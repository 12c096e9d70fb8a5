"""The one-letter codes and type strings of NumPy, for predefined datatypes."""

from .. import _native
from .._native import Datatype
from ._handle import CONSTANTS

# A code, the kind and size that NumPy gives it, and its datatype.
_ROWS = (
    *((*row[:3], CONSTANTS[str(row[3]._predefined_name())]) for row in _native.numbers),
    ("c", "S", 1, _native.CHAR),
    ("w", "U", 4, _native.WCHAR),
    ("p", "i", 8, _native.AINT),
    ("E", "c", 4, _native.COMPLEX4),
)

BY_CODE: dict[str, Datatype] = {
    **{f"{kind}{size}": datatype for _, kind, size, datatype in reversed(_ROWS)},
    **{code: datatype for code, _, _, datatype in _ROWS},
    **{f"i{size}": getattr(_native, f"INT{8 * size}_T") for size in (1, 2, 4, 8)},
    **{f"u{size}": getattr(_native, f"UINT{8 * size}_T") for size in (1, 2, 4, 8)},
    **{f"b{size}": getattr(_native, f"LOGICAL{size}") for size in (2, 4, 8, 16)},
}
_SYNONYMS = {"F": "Zf", "D": "Zd", "G": "Zg", "c": "S s 1s", "w": "U 1w", "p": "n", "L": "N P"}
BY_CODE |= {word: BY_CODE[code] for code, words in _SYNONYMS.items() for word in words.split()}


def code_of(datatype: Datatype, kind: str) -> str | None:
    """The letter of the datatype itself, or else of the first one like it."""
    alike = [row for row in _ROWS if row[1:3] == (kind, datatype.extent)]
    return next((row[0] for row in alike if row[3] == datatype), alike[0][0] if alike else None)
