"""Emits the methods of ``transom._native`` and their stubs."""

from ..model import Api
from .methods import plan
from .module import source
from .stubs import stub
from .table import read_table


def emit(api: Api) -> dict[str, str]:
    classes = read_table(api)
    calls = {owner.name: [plan(owner, entry) for entry in owner.entries] for owner in classes}
    return {
        "methods.cpp": source(api, classes, calls),
        "transom/_native.pyi": stub(api, classes, calls),
    }
