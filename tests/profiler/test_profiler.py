"""mpiexec --profile and --trace, on programs whose traffic is known."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from html.parser import HTMLParser
from pathlib import Path

import pytest

BUILD = Path(os.environ.get("TRANSOM_BUILD", Path(__file__).parents[2] / "build"))
PUTS = 5000
AWKWARD_NAME = '</script><!--<b>"é\\\t${x}@@'


def launch(options, ranks, *arguments, prefix=BUILD, **settings):
    program = BUILD / "tests" / "known_traffic"
    command = [prefix / "bin" / "mpiexec", *options, "-n", str(ranks), program, *arguments]
    return subprocess.run(
        command, env=os.environ | settings, capture_output=True, text=True, timeout=120, check=False
    )


@pytest.fixture
def page(tmp_path):
    return tmp_path / "profile.html"


@pytest.fixture
def profile(page):
    """Runs a program, and gives each rank's record."""

    def run(ranks, *arguments, options=(), **keywords):
        result = launch(["--profile", page, *options], ranks, *arguments, **keywords)
        assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
        records = re.search(r'id="records">(.*?)</script>', page.read_text(), re.DOTALL)[1]
        return {record["rank"]: record for record in json.loads(records)}

    return run


class Rendering(HTMLParser):
    """The texts and the tags within each element that has an id, once the page's script has run."""

    def __init__(self, page):
        super().__init__()
        browser = shutil.which("chromium") or shutil.which("chromium-browser")
        if not browser:
            pytest.skip("Chromium is not installed")
        quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
        command = [browser, "--headless", "--no-first-run", *(f"--disable-{x}" for x in quiet)]
        command += ["--no-sandbox"] if os.geteuid() == 0 else []
        command += [f"--user-data-dir={page.parent / 'browser'}", "--dump-dom", page.as_uri()]
        self.texts, self.tags, self.place = {}, Counter(), None
        self.feed(subprocess.check_output(command, text=True, timeout=120))

    def handle_starttag(self, tag, attrs):
        self.place = dict(attrs).get("id", self.place)
        self.tags[tag] += 1

    def handle_data(self, data):
        self.texts.setdefault(self.place, []).append(data)

    def row(self, table, first_cell, length):
        start = self.texts[table].index(first_cell)
        return self.texts[table][start : start + length]


@pytest.mark.parametrize("options", [(), ("--virtual-hosts", "2")], ids=["one_host", "two_hosts"])
def test_counts_and_bytes_are_exact(profile, options):
    records = profile(3, "known", "grid", options=options)
    assert sorted(records) == [0, 1, 2]
    routes = sorted(record["windows"][0]["route"] for record in records.values())
    assert routes == (["messaged", "mixed", "mixed"] if options else ["mapped"] * 3)
    for rank, record in records.items():
        following, previous = (rank + 1) % 3, (rank + 2) % 3
        assert record["flows"] == {
            "put": [[following, PUTS, 8 * PUTS]],
            "get": [[previous, 1, 32768]],
            "atomic": [[0, 2, 88]],
            "message": [[previous, 3, 52]],
            "lock": [],
        }
        (window,) = record["windows"]
        assert (window["name"], window["flavor"], window["bytes"]) == ("grid", "allocate", 65536)
        assert window["reason"]
        assert window["calls"]["MPI_Put"][:2] == [PUTS + 2, 8 * PUTS]
        assert window["calls"]["MPI_Win_flush"][0] == PUTS


def test_every_thread_counts_until_paused(profile):
    record = profile(2, "threads")[0]
    assert record["flows"]["put"] == [[1, 6 * PUTS, 48 * PUTS]]
    assert record["windows"][0]["calls"]["MPI_Put"][0] == 6 * PUTS


def test_many_windows_share_a_bounded_number_of_rows(profile):
    windows = profile(1, "many_windows", "step")[0]["windows"]
    assert len(windows) < 300
    assert sum(window["calls"]["MPI_Put"][0] for window in windows) == 1000


def test_sessions_add_up(profile):
    assert profile(2, "sessions")[1]["calls"]["MPI_Barrier"][0] == 2


def test_one_long_wait_among_many_short_calls_is_seen(profile, page):
    ((target, locks, nanoseconds),) = profile(2, "contended", "queue")[1]["flows"]["lock"]
    assert (target, locks) == (0, PUTS + 1)
    assert nanoseconds > 100e6
    assert "Window “queue” keeps ranks waiting" in " ".join(Rendering(page).texts["advice"])


@pytest.mark.parametrize("ranks", [2, 64])
def test_the_page_shows_the_traffic(profile, page, ranks):
    profile(ranks, "known", AWKWARD_NAME)
    shown = Rendering(page)
    assert shown.texts["summary"][0].startswith(f"{ranks} ranks ran for")
    to_next = {2: "72,820", 64: "40,000"}[ranks]
    assert f"rank 0 to rank 1: {to_next} bytes" in shown.texts["maps"]
    assert shown.row("windows", AWKWARD_NAME, 3)[1:] == ["allocate", "mapped"]
    calls, size = f"{ranks * (PUTS + 2):,}", f"{ranks * PUTS * 8:,}"
    assert shown.row("calls", "MPI_Put", 4)[2:] == [calls, size]
    assert "a flush after every put" in " ".join(shown.texts["advice"])
    assert any(text.startswith(f"rank {ranks - 1}: Put") for text in shown.texts["time"])
    assert (shown.tags["b"], shown.tags["script"]) == (0, 2)


def test_a_quiet_program_gets_no_advice(profile, page):
    profile(2, "nothing")
    assert Rendering(page).texts["advice"][0] == "Nothing stands out."


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("one_late", "Rank 0 waits for rank 1 in MPI_Win_fence at "),
        ("late_by_turns", "The ranks wait for each other by turns in MPI_Win_fence at "),
    ],
)
def test_the_page_says_who_waits_for_whom_and_where(profile, page, program, words):
    (line,) = (site[1] for site in profile(2, program)[0]["sites"] if site[0] == "MPI_Win_fence")
    source = Path(__file__).with_name("traffic.c").read_text()
    number = source[: source.index("the uneven fence")].count("\n") + 1
    # Without libdw there is only an address.
    assert f"traffic.c:{number} in late_for_fences" in line or re.fullmatch(r"\w+\+0x\w+", line)
    shown = Rendering(page)
    assert words + line in " ".join(shown.texts["advice"])
    assert shown.row("sites", line, 4)[1:] == ["MPI_Win_fence", "ranks 0-1", "24"]


def test_a_job_that_times_out_leaves_its_page_and_its_trace(page, tmp_path):
    trace = tmp_path / "trace.json"
    result = launch(["--timeout", "2", "--profile", page, "--trace", trace], 2, "hang")
    assert result.returncode == 124
    events = json.loads(trace.read_text())["traceEvents"]
    waits = {event["pid"]: event["dur"] for event in events if event["name"] == "MPI_Recv"}
    assert set(waits) == {0, 1} and min(waits.values()) > 1e5
    assert page.read_text().count('"timedOut":true') == 2


def test_the_trace_has_every_call(tmp_path):
    trace = tmp_path / "trace.json"
    result = launch(["--trace", trace], 2, "known", AWKWARD_NAME.encode() + b"\xff")
    assert (result.returncode, result.stderr) == (0, "")
    events = [event for event in json.loads(trace.read_text())["traceEvents"] if event["pid"] == 1]
    puts = [event for event in events if event["name"] == "MPI_Put"]
    assert len(puts) == PUTS + 2
    assert puts[0]["args"] == {"window": AWKWARD_NAME + "\ufffd", "peer": 0, "bytes": 8}
    starts = [event["ts"] for event in puts]
    assert starts[0] > 0 and starts == sorted(starts)


def test_dropped_events_are_reported(tmp_path):
    whole, cut = tmp_path / "whole.json", tmp_path / "cut.json"
    launch(["--trace", whole], 2, "known")
    result = launch(["--trace", cut], 2, "known", TRANSOM_TRACE_EVENTS="100")
    all_calls, kept = (path.read_text().count('"ph":"X"') for path in (whole, cut))
    assert kept == 200
    assert json.loads(cut.read_text())["otherData"]["droppedEvents"] == all_calls - kept
    assert f"lacks the last {all_calls - kept} calls" in result.stderr


def test_a_job_that_aborts_keeps_its_status_and_the_old_page(page):
    page.write_text("old")
    result = launch(["--profile", page], 2, "abort")
    assert (result.returncode, page.read_text()) == (3, "old")
    assert "2 of 2 ranks left no records" in result.stderr


def test_an_unwritable_result_is_refused_before_the_job(tmp_path):
    result = launch(["--profile", tmp_path / "absent" / "page.html"], 1, "abort")
    assert result.returncode == 2
    assert "absent/page.html': No such file" in result.stderr


def test_a_program_is_not_taken_for_the_page(tmp_path):
    program = shutil.copy("/bin/true", tmp_path / "program")
    result = launch(["--profile", program], 1, "abort")
    assert result.returncode == 2
    assert "is a program" in result.stderr


def test_an_install_may_have_a_space_in_its_path(profile, tmp_path):
    prefix = tmp_path / "my prefix"
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(BUILD / "bin" / "mpiexec", prefix / "bin")
    for folder in ("lib", "share"):
        (prefix / folder).symlink_to(BUILD / folder)
    assert profile(1, "known", prefix=prefix)[0]["windows"][0]["name"] == "(window 1)"


def test_a_job_that_is_handed_over_leaves_only_its_page(profile, page, tmp_path):
    # It stands in for Hydra: it drops "-hosts LIST", and runs the rest on this machine.
    hydra = tmp_path / "mpiexec.hydra"
    hydra.write_text(f'#!/bin/sh\nshift 2\nexec "{BUILD}/bin/mpiexec" "$@"\n')
    hydra.chmod(0o755)
    records = profile(2, "known", options=["-hosts", "node.invalid:2"], PATH=str(tmp_path))
    assert records[1]["flows"]["put"] == [[0, PUTS, 8 * PUTS]]
    assert set(tmp_path.iterdir()) == {hydra, page}


def test_a_large_job_is_binned_and_gets_each_kind_of_advice(page):
    """The records are made up: 299 ranks write to rank 5, and wait for rank 7."""
    second = 10**9
    calls = {"MPI_Put": [2000, 16000, second // 5], "MPI_Win_lock": [2000, 0, 2000]}
    window = {"name": "w", "flavor": "create", "route": "messaged", "reason": "it is small"}
    records = [
        {
            "rank": rank,
            "ranks": 300,
            "command": "made up",
            "elapsed": second,
            "dropped": 2,
            "calls": {"MPI_Barrier": [1, 0, 1000 if rank == 7 else second // 2]},
            "windows": [window | {"instances": 1, "bytes": 8, "calls": calls}],
            "flows": {"put": [[5, 2000, 16000]]},
            "sites": [["MPI_Barrier", "a.c:1", 1, 1000 if rank == 7 else second // 2, 0]],
        }
        for rank in range(299)
    ]
    template = (BUILD / "share" / "transom" / "profile.html").read_text()
    page.write_text(template.replace("<!--records-->", json.dumps(records)))
    shown = Rendering(page)
    assert "ranks 0-2 to ranks 3-5: 48,000 bytes" in shown.texts["maps"]
    summary = "".join(shown.texts["summary"])
    assert "no records from rank 299" in summary and "lacks 598 calls" in summary
    beginnings = (
        "Ranks 0-6, 8-298 wait for rank 7 in MPI_Barrier at a.c:1, for 50%",
        "Rank 5 is the target of 100%",
        "Window “w” is locked for every operation",
        "Window “w” is reached by messages, which take 20%",
        "Window “w” takes 598,000 writes of 8 B",
    )
    advice = [text for text in shown.texts["advice"] if text.startswith(("Rank", "Window"))]
    for sentence, beginning in zip(advice, beginnings, strict=True):
        assert sentence.startswith(beginning)
