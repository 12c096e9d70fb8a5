/* usage: PROGRAM [--threads | --timer] ROW...   Prints "result ROW NANOSECONDS" for each row. */
#include <stdio.h>

#include "benchmark.h"

int rank, ranks;
const char *row;

static double time_nothing(void) { return 0; }

static const struct {
  const char *name;
  double (*time)(void);
} kinds[] = {{"nothing", time_nothing},
             {"rma", time_rma},
             {"first_operations", time_first_operations},
             {"shared_counter", time_shared_counter},
             {"disjoint_sums", time_disjoint_sums},
             {"errand", time_errand},
             {"threads", time_threads},
             {"busy_target", time_busy_target},
             {"hand_over", time_hand_over},
             {"lifetime", time_lifetime},
             {"message", time_message},
             {"new_buffer_message", time_new_buffer_message},
             {"file", time_file},
             {"spawn", time_spawn},
             {"halo", time_halo},
             {"hash_table", time_hash_table},
             {"matrix_multiply", time_matrix_multiply},
             {"random_access", time_random_access}};

void require(bool condition, const char *what) {
  if (condition) return;
  fprintf(stderr, "%s, rank %d: it is false that %s\n", row, rank, what);
  MPI_Abort(MPI_COMM_WORLD, 1);
  abort();
}

void *zeroed_memory(size_t bytes) {
  void *memory = malloc(bytes + 1);
  require(memory != NULL, "there is enough memory");
  explicit_bzero(memory, bytes); /* A memset would become calloc, which touches no page. */
  return memory;
}

uint64_t scramble(uint64_t value) {
  for (int round = 0; round < 2; round++) value = (value ^ value >> 31) * 0x9e3779b97f4a7c15U;
  return value ^ value >> 29;
}

static bool is_same_word(const char *a, const char *b) {
  const size_t length = strcspn(a, ", =");
  return length == strcspn(b, ", =") && strncmp(a, b, length) == 0;
}

static const char *setting(const char *key) {
  for (const char *comma = strchr(row, ','); comma; comma = strchr(comma + 1, ',')) {
    if (is_same_word(comma + 1, key) && comma[1 + strlen(key)] == '=')
      return comma + strlen(key) + 2;
  }
  return NULL;
}

long number_setting(const char *key, long otherwise) {
  const char *value = setting(key);
  if (!value) return otherwise;
  char *unit;
  const long number = strtol(value, &unit, 10);
  return number << (*unit == 'K' ? 10 : *unit == 'M' ? 20 : *unit == 'G' ? 30 : 0);
}

int choice_setting(const char *key, const char *choices) {
  const char *value = setting(key);
  int position = 0;
  for (; value && !is_same_word(value, choices); position++) {
    choices = strchr(choices, ' ');
    require(choices != NULL, "each setting has a known value");
    choices++;
  }
  return position;
}

static double time_row(void) {
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    if (is_same_word(row, kinds[i].name)) return kinds[i].time();
  }
  require(false, "the row is of a known kind");
  return 0;
}

int main(int argc, char **argv) {
  const bool threads = argc > 1 && strcmp(argv[1], "--threads") == 0;
  const bool timer = argc > 1 && strcmp(argv[1], "--timer") == 0;
  int level = threads ? MPI_THREAD_MULTIPLE : timer ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE;
#ifdef _OPENMP
  if (!threads) level = MPI_THREAD_FUNNELED;
#endif
  MPI_Init_thread(&argc, &argv, level, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm parent;
  MPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) answer_parent(parent);
  row = "start";
  if (timer) start_timer_thread();
  compute_step();
  for (int i = 1 + threads + timer; i < argc; i++) {
    row = argv[i];
    const double nanoseconds = time_row();
    if (nanoseconds > 0) MPI_Barrier(MPI_COMM_WORLD); /* Every rank has checked its data. */
    if (rank == 0) printf("result %s %.3f\n", row, nanoseconds);
    fflush(stdout);
  }
  MPI_Finalize();
  return 0;
}
