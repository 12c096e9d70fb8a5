"""The one-letter codes and type strings of NumPy, for predefined datatypes."""

import ctypes

# A code, the kind and size that NumPy gives it, and its datatype.
_C_TYPES = (
    ("?", "b", ctypes.sizeof(ctypes.c_bool), "C_BOOL"),
    ("c", "S", 1, "CHAR"),
    ("w", "U", ctypes.sizeof(ctypes.c_wchar), "WCHAR"),
    ("b", "i", 1, "SIGNED_CHAR"),
    ("h", "i", ctypes.sizeof(ctypes.c_short), "SHORT"),
    ("i", "i", ctypes.sizeof(ctypes.c_int), "INT"),
    ("l", "i", ctypes.sizeof(ctypes.c_long), "LONG"),
    ("q", "i", ctypes.sizeof(ctypes.c_longlong), "LONG_LONG"),
    ("p", "i", ctypes.sizeof(ctypes.c_ssize_t), "AINT"),
    ("B", "u", 1, "UNSIGNED_CHAR"),
    ("H", "u", ctypes.sizeof(ctypes.c_short), "UNSIGNED_SHORT"),
    ("I", "u", ctypes.sizeof(ctypes.c_int), "UNSIGNED"),
    ("L", "u", ctypes.sizeof(ctypes.c_long), "UNSIGNED_LONG"),
    ("Q", "u", ctypes.sizeof(ctypes.c_longlong), "UNSIGNED_LONG_LONG"),
    ("e", "f", 2, "REAL2"),
    ("f", "f", 4, "FLOAT"),
    ("d", "f", 8, "DOUBLE"),
    ("g", "f", ctypes.sizeof(ctypes.c_longdouble), "LONG_DOUBLE"),
    ("E", "c", 4, "COMPLEX4"),
    ("F", "c", 8, "C_FLOAT_COMPLEX"),
    ("D", "c", 16, "C_DOUBLE_COMPLEX"),
    ("G", "c", 2 * ctypes.sizeof(ctypes.c_longdouble), "C_LONG_DOUBLE_COMPLEX"),
)

NAME_BY_CODE = {
    **{f"{kind}{size}": name for _, kind, size, name in reversed(_C_TYPES)},
    **{code: name for code, _, _, name in _C_TYPES},
    **{f"i{size}": f"INT{8 * size}_T" for size in (1, 2, 4, 8)},
    **{f"u{size}": f"UINT{8 * size}_T" for size in (1, 2, 4, 8)},
    **{"Zf": "C_FLOAT_COMPLEX", "Zd": "C_DOUBLE_COMPLEX", "Zg": "C_LONG_DOUBLE_COMPLEX"},
    **{"S": "CHAR", "s": "CHAR", "1s": "CHAR", "U": "WCHAR", "1w": "WCHAR", "n": "AINT"},
    **{f"b{size}": f"LOGICAL{size}" for size in (2, 4, 8, 16)},
}

# The first row with a word that is in a datatype's name gives its kind.
_KIND_BY_WORD = (
    (("BOOL", "LOGICAL"), "b"),
    (("COMPLEX",), "c"),
    (("FLOAT", "DOUBLE", "REAL"), "f"),
    (("UNSIGNED", "UINT", "BYTE", "PACKED"), "u"),
    (("SIGNED", "SHORT", "INT", "LONG", "OFFSET", "COUNT"), "i"),
    (("WCHAR",), "U"),
    (("CHAR",), "S"),
)
_PAIRS = ("FLOAT_INT", "DOUBLE_INT", "LONG_INT", "SHORT_INT", "LONG_DOUBLE_INT")


def kind_of(name: str) -> str | None:
    """Of a predefined datatype, by its name in Python. Pairs have none."""
    if name in _PAIRS or name.startswith("TWO"):
        return None
    return next((kind for words, kind in _KIND_BY_WORD if any(w in name for w in words)), None)


def code_of(name: str, kind: str, size: int) -> str | None:
    """The letter of the datatype itself, or else of the first one like it."""
    name = name.replace("LONG_LONG_INT", "LONG_LONG")
    own = (code for code, _, _, other in _C_TYPES if other == name)
    alike = (code for code, *other, _ in _C_TYPES if other == [kind, size])
    return next(own, None) or next(alike, None)
