"""Dynamic processes."""

from driver.table import Row, Table

LABEL = "spawn 4 ranks, and a first message to and from each"
ROWS = [Row(LABEL, "spawn,children=4", 10, ranks=1, unbound=True)]
TABLES = [Table("processes", "Dynamic processes", ROWS)]
