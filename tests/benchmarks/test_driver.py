"""The benchmark driver, with shell scripts in place of MPI programs."""

import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from driver import contest, markdown, plot, results
from driver.launch import Pace
from driver.table import Contestant, Row, Table
from driver.workshop import Mpi

LAUNCHER = '#!/bin/sh\nshift 2\nexec "$@"\n'
# Each row takes $TIME, but for the one named by $HANG or $CRASH.
PROGRAM = """
for word; do
  [ "$word" = "$HANG" ] && exec sleep 60
  [ "$word" = "$CRASH" ] && exit 1
  printf "result $word $TIME"
  echo " and a warning" >&2
  echo
done
"""
ROWS = [Row("a < b", "a", 2), Row("b", "b", 5), Row("c", "c", limit_ns=20)]


class DriverTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        (self.folder / "bin").mkdir()
        (self.folder / "bin" / "mpiexec").write_text(LAUNCHER)
        (self.folder / "bin" / "mpiexec").chmod(0o755)

    def measure(self, **environments):
        mpi = Mpi("fake", "Fake", self.folder, self.folder)
        programs = {"c": ["sh", "-c", PROGRAM, "sh"]}
        contestants = [
            Contestant(name, "ours" if name == "ours" else "peer", mpi, programs, environment)
            for name, environment in environments.items()
        ]
        return contest.measure(Table("t", "Title", ROWS), contestants, 3, Pace(0.001, 2))

    def test_the_ratio_is_against_the_best_peer(self):
        table = self.measure(ours={"TIME": "10"}, slow={"TIME": "1234"}, fast={"TIME": "30"})
        self.assertEqual([table.meets_goal(row) for row in table.rows], [True, False, True])
        self.assertIn("| b | 10 | 1,230 | 30 | 3 | 5 | **no** |", markdown.render(table))
        self.assertEqual(table.rows[0].outcomes["fast"], [30, 30, 30])
        self.assertEqual(table.rows[0].outcomes["slow"], [1234])

    def test_a_hang_or_a_crash_costs_only_its_row(self):
        table = self.measure(ours={"TIME": "10", "CRASH": "a"}, peer={"TIME": "30", "HANG": "b"})
        self.assertEqual([row.median("ours") for row in table.rows], ["failed", 10, 10])
        self.assertEqual([row.median("peer") for row in table.rows], [30, "timed out", 30])
        self.assertEqual([table.meets_goal(row) for row in table.rows], [False, None, True])

    def test_the_summary_counts_the_goals_that_are_met(self):
        table = self.measure(ours={"TIME": "50"}, peer={"TIME": "120"})
        self.assertIn("| Title | 3 | 1 | 2.4 | 2.4 | 2.4 |", markdown.summarise([table]))

    def test_saved_results_give_the_same_table_and_a_plot(self):
        table = self.measure(ours={"TIME": "10"}, peer={"TIME": "45"})
        results.save(self.folder / "saved.json", "machine", [table])
        self.assertEqual(results.load([self.folder / "saved.json"]), ("machine", [table]))
        texts = list(ElementTree.fromstring(plot.render([table])).itertext())
        self.assertIn("a < b", texts)
        self.assertEqual(texts.count("4.5x"), 3)


if __name__ == "__main__":
    unittest.main()
