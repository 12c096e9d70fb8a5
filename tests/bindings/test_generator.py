"""The description's syntax, and what the emitters make of it."""

import pytest
from generator import c, docs, model

FROBNICATE = """\
MPI_Frobnicate
  > Frobnicates
  > a window.
  counts  count[n] const
  n       length
  comm    comm
  win     win
  result  int out
"""


@pytest.fixture
def describe(tmp_path):
    def load(text, constants=""):
        (tmp_path / "chapter.api").write_text(text)
        (tmp_path / "constants.txt").write_text(constants)
        return model.load(tmp_path)

    return load


def test_an_entry_is_parsed(describe):
    (function,) = describe(FROBNICATE).functions
    assert function.summary == "Frobnicates a window."
    assert [p.name for p in function.parameters if p.is_output] == ["result"]
    assert [(p.name, p.length) for p in function.parameters if p.is_array] == [("counts", "n")]


def test_line_ends_do_not_matter(describe):
    text = FROBNICATE + "\n\n" + FROBNICATE.replace("Frobnicate\n", "Other\n")
    assert describe(text.replace("\n", "\r\n")) == describe(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MPI_X sometimes", "MPI_X: unknown flags"),
        ("MPI_X\n  n int sideways", "n: unknown flags"),
        ("MPI_X\n  n integer", "n: unknown kind integer"),
    ],
)
def test_a_mistake_is_named(describe, text, message):
    with pytest.raises(ValueError, match=message):
        describe(text)


def test_a_constant_may_repeat_another(describe):
    api = describe("MPI_X", "[kind]\nMPI_A int MPI_B\nMPI_B int 0x10\n")
    assert [constant.value for constant in api.constants] == [16, 16]


def test_one_entry_gives_both_widths_and_their_twins(describe):
    header = c.emit(describe(FROBNICATE))["include/mpi.h"]
    rest = "counts[], int n, MPI_Comm comm, MPI_Win win, int *result);"
    for prefix in ("MPI", "PMPI"):
        assert f"int {prefix}_Frobnicate(const int {rest}" in header
        assert f"int {prefix}_Frobnicate_c(const MPI_Count {rest}" in header


def test_an_entry_point_checks_every_argument(describe):
    code = c.emit(describe(FROBNICATE))["api/chapter.cpp"]
    for name in ("counts", "n", "comm", "win", "result"):
        assert f'({name}, "{name}"' in code
    assert 'report_error("MPI_Frobnicate", win)' in code


def test_every_entry_has_a_summary(api):
    assert [f.name for f in (*api.functions, *api.callbacks) if not f.summary] == []


def test_the_functions_page_is_current(api, source):
    page = (source / "docs" / "functions.md").read_text()
    assert page == docs.emit(api)["functions.md"], "in bindings/: python3 -m generator docs ../docs"
