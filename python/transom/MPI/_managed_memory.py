"""Arrays with ``__cuda_array_interface__``, which are buffers only if the CPU can read them."""

import os
from types import SimpleNamespace
from typing import Any

import numpy as np

from .._native import buffer


def _is_readable(address: int) -> bool:
    """A system call reports a bad address, where a load would crash."""
    reader, writer = os.pipe()
    try:
        os.write(writer, buffer.fromaddress(address, 1, readonly=True))
    except OSError:
        return False
    finally:
        os.close(reader)
        os.close(writer)
    return True


def view_on_host(source: Any, name: str) -> Any:
    interface = source.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise BufferError(f"{name}: the array has a mask")
    address, _ = interface["data"]
    if 0 in interface["shape"]:
        return np.empty(interface["shape"], interface["typestr"])
    if not address or not _is_readable(address):
        raise BufferError(f"{name}: the array is in GPU memory, which the CPU cannot read")
    description = {key: interface.get(key) for key in ("data", "shape", "strides", "typestr")}
    return np.asarray(SimpleNamespace(__array_interface__={**description, "version": 3}, of=source))
