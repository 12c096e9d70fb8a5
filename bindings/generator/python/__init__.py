"""Emits the classes and functions of ``transom._native``, and their stubs."""

from ..model import Api
from .methods import plan
from .module import source
from .stubs import stub
from .table import read_table


def emit(api: Api) -> dict[str, str]:
    table = read_table(api)
    classes = list(table.classes.values())
    calls = {
        owner.name: [plan(table, owner, entry) for entry in owner.entries] for owner in classes
    }
    return {
        "methods.cpp": source(api, table, calls),
        "transom/_native.pyi": stub(api, table, calls),
    }
