"""The description's syntax, and what the emitters make of it."""

import pytest
from generator import c, coverage, description, docs
from generator.model import Blocks, Effect, InPlace, Layout, Lifetime, Ranks, Waits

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
        return description.load(tmp_path)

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
        ("MPI_X\n  n", "MPI_X: n: expected a kind"),
        ("MPI_X\n\nMPI_X", "MPI_X: described twice"),
        ("MPI_X\n  n int at=root", "MPI_X: n: unknown flags"),
        ("MPI_X\n  b buffer(n)", "MPI_X: no parameter is called n"),
        ("MPI_X\n  b buffer(n)\n  n tag", "n has the kind tag"),
        ("MPI_X\n  b buffer(n) at=root\n  n count", "b: needs a parameter flagged root"),
        ("MPI_X\n  b buffer(n) blocks=peers\n  n count", "b: needs a communicator"),
        ("MPI_X\n  b buffer(n) blocks=many\n  n count", "'many' is not a valid Blocks"),
        ("MPI_X\n  a int[*]", "a: only a buffer's arrays"),
        ("MPI_X\n  a int[sum:b]", "no parameter is called b"),
        ("MPI_X completes(n)\n  n int", "n has the kind int"),
    ],
)
def test_a_mistake_is_named(describe, text, message):
    with pytest.raises(ValueError, match=message):
        describe(text)


def test_one_entry_gives_three_forms_of_a_buffer(api):
    functions = {function.name: function for function in api.functions}
    forms = [functions[name] for name in ("MPI_Gather", "MPI_Igather", "MPI_Gather_init")]
    for function in forms:
        sent, received = function.buffers
        assert (sent.at, sent.in_place, sent.is_written) == (Ranks.LEAVES, InPlace.ROOT, False)
        assert (received.at, received.blocks) == (Ranks.ROOT, Blocks.PEERS)
        assert [p.name for p in received.shape] == ["recvcount", "recvtype"]
    assert [(f.waits, f.buffers[0].lives) for f in forms] == [
        (Waits.OFTEN, Lifetime.CALL),
        (Waits.RARELY, Lifetime.REQUEST),
        (Waits.RARELY, Lifetime.PERSISTENT_REQUEST),
    ]


def test_a_target_says_what_the_buffers_are_for(api):
    transfers = [function for function in api.functions if function.target]
    assert len(transfers) == 18
    for function in transfers:
        fetches = function.target.effect not in (Effect.PUT, Effect.ACCUMULATE)
        assert any(buffer.is_written for buffer in function.buffers) == fetches
        assert all("async" in buffer.parameter.flags for buffer in function.buffers)


def test_a_buffer_beside_a_datatype_has_an_extent(api):
    buffers = [(f.name, b) for f in api.functions if f.of_kind("datatype") for b in f.buffers]
    assert [name for name, buffer in buffers if buffer.layout is Layout.ADDRESS] == []


@pytest.mark.parametrize(
    ("bound", "excluded", "message"),
    [
        ([], {}, "Java: neither bound nor excluded: MPI_X$"),
        ([], {"MPI_X": " "}, "excluded without a reason: MPI_X"),
        (["MPI_X"], {"MPI_X": "too hard"}, "both bound and excluded: MPI_X"),
        (["MPI_X", "MPI_Z"], {}, "not in the description: MPI_Z"),
    ],
)
def test_a_language_accounts_for_every_function(describe, bound, excluded, message):
    api = describe("MPI_X\n\nMPI_Y unsupported")
    coverage.require_complete(api, "Java", ["MPI_X"], {})
    coverage.require_complete(api, "Java", [], {"MPI_X": "Java has its own"})
    with pytest.raises(ValueError, match=message):
        coverage.require_complete(api, "Java", bound, excluded)


def test_a_method_has_a_default_class_and_name(api):
    functions = {function.name: function for function in api.functions}
    for name, receiver, words in [
        ("MPI_File_read_at", "fh", ["read", "at"]),
        ("MPI_Type_size", "datatype", ["size"]),
        ("MPIX_Put_notify", "win", ["put", "notify"]),
        ("MPI_Open_port", None, ["open", "port"]),
    ]:
        assert getattr(coverage.receiver(functions[name]), "name", None) == receiver
        assert coverage.words(functions[name]) == words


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
