"""What repeats for each primitive type or kind of object, from ``java/templates``."""

import re
import textwrap
from collections import defaultdict
from pathlib import Path
from string import Template

_TEMPLATES = Path(__file__).parents[3] / "java" / "templates"
_BYTES = {"long": 8, "double": 8, "byte": 1, "int": 4, "float": 4, "char": 2, "short": 2}
"""The commonest first, since a buffer's class is tested in this order."""
_PAIRS = {
    "Int2": ("int", "INT2"),
    "ShortInt": ("short", "SHORT_INT"),
    "LongInt": ("long", "LONG_INT"),
    "FloatInt": ("float", "FLOAT_INT"),
    "DoubleInt": ("double", "DOUBLE_INT"),
}
_WRAPPERS = {"Comm": "Comm.of", "Win": "Win.of", "File": "File.of", "Session": "new Session"}


def _template(name: str) -> Template:
    return Template((_TEMPLATES / f"{name}.java.in").read_text(encoding="utf-8"))


def _fill(template: Template, primitive: str, **more: str) -> str:
    title = primitive.capitalize()
    is_byte = primitive == "byte"
    return template.substitute(
        more,
        type=primitive,
        Type=title,
        TYPE=primitive.upper(),
        bytes=_BYTES[primitive],
        accessor="" if is_byte else title,
        as_view="" if is_byte else f".as{title}Buffer()",
        in_native_order=".order(ByteOrder.nativeOrder())" if is_byte else "",
    )


def members() -> defaultdict[str, list[str]]:
    templates = {"MPI": "buffers", "Struct": "struct_fields", "StructData": "struct_access"}
    found = {
        owner: [_fill(_template(name), p) for p in _BYTES] for owner, name in templates.items()
    }
    found["MPI"] += [
        f"  /** Reads and writes items of {{@link #{datatype}}}. */\n"
        f"  public static final {name} {name[0].lower()}{name[1:]} = new {name}();\n"
        for name, (_, datatype) in _PAIRS.items()
    ]
    found["Errhandler"] = [
        _template("errhandler").substitute(Class=name, CLASS=name.upper(), wrap=wrap)
        for name, wrap in _WRAPPERS.items()
    ]
    return defaultdict(list, found)


def _properties(*rows: tuple[str, str, str, str, str]) -> str:
    """Each row is a name, a type, a meaning, and how the value is read and written."""
    keys = ("Name", "type", "meaning", "read", "write")
    template = _template("property")
    return "\n".join(template.substitute(dict(zip(keys, row, strict=True))) for row in rows)


def _pair(name: str, primitive: str, datatype: str) -> str:
    title = primitive.capitalize()
    properties = _properties(
        ("Value", primitive, "the value", f"get{title}(0)", f"put{title}(0, value)"),
        ("Index", "int", "the index", "getInt(INDEX)", "putInt(INDEX, value)"),
    )
    more = {"name": name, "datatype": datatype, "properties": textwrap.indent(properties, "  ")}
    return _fill(_template("pair"), primitive, **more)


def _complex(part: str) -> str:
    properties = _properties(
        ("Real", part, "the real part", "parts.get(real)", "parts.put(real, value)"),
        ("Imag", part, "the imaginary part", "parts.get(real + 1)", "parts.put(real + 1, value)"),
    )
    return _fill(_template("complex"), part, properties=properties)


def _with_repeats(text: str) -> str:
    """The lines between ``#each`` and ``#end`` come once for each primitive type."""
    return re.sub(
        r"(?ms)^#each\n(.*?)^#end\n",
        lambda match: "".join(_fill(Template(match[1]), p) for p in _BYTES),
        text,
    )


def classes() -> dict[str, str]:
    return {
        **{name: _pair(name, *facts) for name, facts in _PAIRS.items()},
        **{f"{part.capitalize()}Complex": _complex(part) for part in ("float", "double")},
        "Element": _with_repeats(_template("element").template),
    }
