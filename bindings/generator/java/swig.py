"""Tells SWIG which functions of ``mpi.h`` to wrap."""

from ..model import Api


def call_list(api: Api, used: set[str]) -> str:
    known = {function.c_name(large) for function in api.functions for large in function.forms}
    if unknown := used - known:
        raise ValueError(f"the Java sources call {sorted(unknown)}, which the description lacks")
    lines = []
    for name in sorted(used):
        lines.append(f'%rename("%s") {name};')
        if name.startswith("MPIX_"):
            # Another library of the standard ABI lacks our extensions, and must still load.
            # MPIException knows this code, which no library returns.
            lines += [
                f"%{{\n#pragma weak {name}\n%}}",
                f"%exception {name} {{",
                f"  if (!{name}) return MPI_UNDEFINED;",
                "  $action",
                "}",
            ]
    return "\n".join(lines) + "\n"
