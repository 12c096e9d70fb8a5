"""Dynamic processes."""

from driver.table import Row, Table

ROWS = [Row("spawn 4 ranks, and a first message to and from each", "spawn,children=4", 10, ranks=1)]
TABLES = [Table("processes", "Dynamic processes", ROWS)]
