"""The time that one step of each small application spends communicating."""

from driver.table import Row, Table

APPLICATIONS = {
    "halo": "3-D halo exchange",
    "hash_table": "distributed hash table",
    "matrix_multiply": "blocked matrix multiply",
    "random_access": "random-access updates",
}
WINDOWS = {"allocate": "allocated", "create": "created"}

ROWS = [
    Row(f"{title}, {kind}, {ranks} ranks", f"{name},window={window},warm_up=3", 2, ranks=ranks)
    for ranks in (2, 8)
    for name, title in APPLICATIONS.items()
    for window, kind in WINDOWS.items()
]
TABLES = [Table("applications", "Communication time of an application's step", ROWS)]
