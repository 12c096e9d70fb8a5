/* Run on 2 ranks with TRANSOM_ADOPTION=always. Rank 1 attaches and detaches 1 GiB, first written
 * all over and then untouched, while rank 0 watches the host's memory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES = 1 << 30 };

static long host_kibibytes(void) {
  FILE *file = fopen("/proc/meminfo", "r");
  char line[128], name[64];
  long value, total = 0;
  while (fgets(line, sizeof line, file) && sscanf(line, "%63s %ld", name, &value) == 2) {
    if (!strcmp(name, "AnonPages:") || !strcmp(name, "Shmem:") || !strcmp(name, "PageTables:"))
      total += value;
  }
  fclose(file);
  return total;
}

static void adopt_and_give_back(MPI_Win win, char *memory) {
  char route[MPI_MAX_INFO_VAL] = "";
  int length = sizeof route, found;
  MPI_Info info;
  MPI_Win_attach(win, memory, BYTES);
  MPI_Win_get_info(win, &info);
  MPI_Info_get_string(info, "transom_route", &length, route, &found);
  MPI_Info_free(&info);
  if (strcmp(route, "mapped") != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  MPI_Win_detach(win, memory);
}

int main(int argc, char **argv) {
  int rank;
  MPI_Win win;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  for (int is_written = 1; is_written >= 0; is_written--) {
    char *memory = rank == 1 ? calloc(BYTES, 1) : NULL;
    if (memory && is_written) memset(memory, 1, BYTES);
    MPI_Barrier(MPI_COMM_WORLD);
    const long before = host_kibibytes();
    long peak = before;
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    if (memory) adopt_and_give_back(win, memory);
    MPI_Request finished;
    MPI_Ibarrier(MPI_COMM_WORLD, &finished);
    for (int is_done = 0; !is_done; MPI_Test(&finished, &is_done, MPI_STATUS_IGNORE)) {
      const long now = host_kibibytes();
      if (now > peak) peak = now;
    }
    if (rank == 0) {
      printf("%s: %.2f s, peak %ld MiB higher\n", is_written ? "written" : "untouched",
             MPI_Wtime() - start, (peak - before) / 1024);
    }
    if (memory && memory[BYTES - 1] != is_written) MPI_Abort(MPI_COMM_WORLD, 2);
    free(memory);
  }
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
