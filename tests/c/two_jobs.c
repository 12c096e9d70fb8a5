/* Linked into a program of scenarios, this replaces its world by two merged jobs. */
#include <mpi.h>
#include <stddef.h>

static MPI_Comm both = MPI_COMM_WORLD;

static MPI_Comm replaced(MPI_Comm comm) { return comm == MPI_COMM_WORLD ? both : comm; }

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  MPI_Comm inter;
  PMPI_Init_thread(argc, argv, required, provided);
  MPI_Comm_get_parent(&inter);
  const int is_child = inter != MPI_COMM_NULL;
  if (!is_child) MPI_Comm_spawn(**argv, *argv + 1, 2, MPI_INFO_NULL, 0, both, &inter, NULL);
  /* Children first, so that no rank of the parents keeps its number. */
  return MPI_Intercomm_merge(inter, !is_child, &both);
}

int MPI_Comm_rank(MPI_Comm comm, int *rank) { return PMPI_Comm_rank(replaced(comm), rank); }

int MPI_Barrier(MPI_Comm comm) { return PMPI_Barrier(replaced(comm)); }

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) { return PMPI_Comm_dup(replaced(comm), copy); }

int MPI_Comm_split_type(MPI_Comm comm, int type, int key, MPI_Info info, MPI_Comm *part) {
  return PMPI_Comm_split_type(replaced(comm), type, key, info, part);
}
