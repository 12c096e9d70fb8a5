"""What repeats for each primitive type or kind of object, from ``java/templates``."""

from collections import defaultdict
from pathlib import Path
from string import Template

_TEMPLATES = Path(__file__).parents[3] / "java" / "templates"
_BYTES = {"byte": 1, "char": 2, "short": 2, "int": 4, "long": 8, "float": 4, "double": 8}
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


def _fill(template: str, primitive: str, **more: str) -> str:
    title = primitive.capitalize()
    is_byte = primitive == "byte"
    return _template(template).substitute(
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
    found = {owner: [_fill(name, p) for p in _BYTES] for owner, name in templates.items()}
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


def classes() -> dict[str, str]:
    pairs = {
        name: _fill("pair", primitive, name=name, datatype=datatype)
        for name, (primitive, datatype) in _PAIRS.items()
    }
    return pairs | {f"{p.capitalize()}Complex": _fill("complex", p) for p in ("float", "double")}
