/* From MPI_Comm_spawn until each new rank has answered a first message. */
#include <unistd.h>

#include "benchmark.h"

void answer_parent(MPI_Comm parent) {
  int value;
  MPI_Recv(&value, 1, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
  value += rank;
  MPI_Send(&value, 1, MPI_INT, 0, 0, parent);
  MPI_Comm_disconnect(&parent);
}

static void spawn(void *program, long iterations) {
  const int children = (int)number_setting("children", 4);
  for (long i = 0; i < iterations; i++) {
    MPI_Comm inter;
    MPI_Comm_spawn(program, MPI_ARGV_NULL, children, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &inter,
                   MPI_ERRCODES_IGNORE);
    for (int child = 0; child < children && rank == 0; child++) {
      MPI_Send(&children, 1, MPI_INT, child, 0, inter);
    }
    for (int child = 0, answer; child < children && rank == 0; child++) {
      MPI_Recv(&answer, 1, MPI_INT, child, 0, inter, MPI_STATUS_IGNORE);
      require(answer == children + child, "each child has answered");
    }
    pause_clock();
    MPI_Comm_disconnect(&inter);
    usleep(50000); /* For the children to exit, so that they do not slow the next ones. */
    resume_clock();
  }
}

double time_spawn(void) {
  char program[4096] = "";
  require(readlink("/proc/self/exe", program, sizeof program - 1) > 0, "the program has a path");
  return measure(spawn, program);
}
