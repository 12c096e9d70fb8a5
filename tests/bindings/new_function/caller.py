from array import array

from transom import MPI

items = array("h", [0, 0, 0])
refusal = None
MPI.COMM_WORLD.Fill([items, 2, MPI.SHORT], 1)
try:
    MPI.COMM_WORLD.Fill([items, 4, MPI.SHORT], 7)
except ValueError as failure:
    refusal = failure
print(*items)
print(refusal)
