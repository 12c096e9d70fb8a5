#include "children.h"

static struct {
  const char *name;
  void (*body)(MPI_Comm, char **);
} roles[32];
static int role_count;
char *own_program;

void register_role(const char *name, void (*body)(MPI_Comm, char **)) {
  roles[role_count].name = name;
  roles[role_count++].body = body;
}

/* glibc gives constructors the arguments of main, which a child never reaches. */
__attribute__((constructor(300))) static void play_role(int argc, char **argv) {
  own_program = argv[0];
  for (int i = 0; i < role_count && argc > 1; i++) {
    if (strcmp(argv[1], roles[i].name) != 0) continue;
    int provided;
    MPI_Comm parent;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_get_parent(&parent);
    comm = MPI_COMM_WORLD;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    roles[i].body(parent, argv + 2);
    MPI_Finalize();
    exit(0);
  }
}

MPI_Comm spawn_role(MPI_Comm parents, const char *role, int count) {
  int size;
  MPI_Comm inter;
  MPI_Comm_size(parents, &size);
  MPI_Comm_spawn(own_program, (char *[]){(char *)role, NULL}, count, MPI_INFO_NULL, size - 1,
                 parents, &inter, MPI_ERRCODES_IGNORE);
  return inter;
}

void greet_all(MPI_Comm inter) {
  int own, others;
  MPI_Comm_rank(inter, &own);
  MPI_Comm_remote_size(inter, &others);
  for (int i = 0; i < others; i++) MPI_Send(&(int){100 * own + i}, 1, MPI_INT, i, 7, inter);
  for (int i = 0; i < others; i++) {
    int value;
    MPI_Status status;
    MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 7, inter, &status);
    CHECK_EQUAL(value, 100 * status.MPI_SOURCE + own);
  }
  MPI_Barrier(inter);
}
