/* Runs the registered scenarios that the command line picks, each on each of its flavours. */
#include <stdarg.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "harness.h"
#include "window.h"

typedef struct Scenario {
  const char *name, *file;
  int line, flags;
  void (*body)(void);
  struct Scenario *later;
} Scenario;

static const char usage[] =
    "usage: PROGRAM [OPTION]... [SCENARIO | FILE.c]...\n"
    "  --flavor=NAME  only on allocate, shared, heap, alloc_mem, static, stack or dynamic windows\n"
    "  --standard     leave out what only Transom promises\n"
    "  --seed=N       where random scenarios start\n"
    "  --steps=N      how long random scenarios are\n"
    "  --verbose      name each scenario as it starts\n";
static const char *const flavor_names[] = {"allocate", "shared", "heap",   "alloc_mem",
                                           "static",   "stack",  "dynamic"};

MPI_Comm comm;
int rank, ranks, next, previous, flavor;
long option_seed = 1, option_steps = 40;

static Scenario *scenarios;
static const Scenario *running;
static int world_rank, wanted_flavors = EVERY_FLAVOR;
static bool only_standard, verbose;

static bool precedes(const Scenario *a, const Scenario *b) {
  const int order = strcmp(a->file, b->file);
  return order != 0 ? order < 0 : a->line < b->line;
}

void register_scenario(const char *name, const char *file, int line, int flags,
                       void (*body)(void)) {
  const char *slash = strrchr(file, '/');
  Scenario *added = malloc(sizeof *added);
  *added = (Scenario){name, slash ? slash + 1 : file, line, flags, body, NULL};
  Scenario **place = &scenarios;
  while (*place && precedes(*place, added)) place = &(*place)->later;
  added->later = *place;
  *place = added;
}

static const char *flavor_name(void) {
  return flavor == ONCE ? "once" : flavor_names[__builtin_ctz(flavor)];
}

void fail_at(const char *file, int line, const char *format, ...) {
  char cause[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  fprintf(stderr, "FAILED %s (%s) on rank %d of %d\n%s:%d: %s\n",
          running ? running->name : "a spawned rank", flavor_name(), rank, ranks, file, line,
          cause);
  MPI_Abort(MPI_COMM_WORLD, 1);
  abort();
}

static bool is_named(const Scenario *scenario, const char *word) {
  return strcmp(word, scenario->name) == 0 || strcmp(word, scenario->file) == 0;
}

static bool read_number(const char *text, long *number) {
  char *end;
  *number = strtol(text, &end, 10);
  return end != text && *end == '\0';
}

static bool read_argument(const char *word) {
  if (strcmp(word, "--standard") == 0) return only_standard = true;
  if (strcmp(word, "--verbose") == 0) return verbose = true;
  if (strncmp(word, "--seed=", 7) == 0) return read_number(word + 7, &option_seed);
  if (strncmp(word, "--steps=", 8) == 0) return read_number(word + 8, &option_steps);
  for (int i = 0; i < LENGTH(flavor_names) && strncmp(word, "--flavor=", 9) == 0; i++) {
    if (strcmp(word + 9, flavor_names[i]) != 0) continue;
    wanted_flavors = 1 << i;
    return true;
  }
  for (const Scenario *scenario = scenarios; scenario; scenario = scenario->later) {
    if (is_named(scenario, word)) return true;
  }
  return false;
}

static bool is_picked(const Scenario *scenario, int argc, char **argv) {
  if (only_standard && (scenario->flags & PROMISE)) return false;
  bool any_named = false;
  for (int i = 1; i < argc; i++) {
    if (strcmp(argv[i], scenario->name) == 0) return true;
    if (is_named(scenario, argv[i])) return !(scenario->flags & BY_NAME);
    any_named |= argv[i][0] != '-';
  }
  return !any_named && !(scenario->flags & BY_NAME);
}

static void run(const Scenario *scenario, int on_flavor) {
  _Alignas(max_align_t) char stack[ARENA_BYTES];
  running = scenario;
  flavor = on_flavor;
  if (verbose && world_rank == 0) fprintf(stderr, "%s (%s)\n", scenario->name, flavor_name());
  if (flavor == SHARED) {
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
  } else {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  }
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &ranks);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  reset_arena(stack);
  scenario->body();
  MPI_Comm_free(&comm);
  MPI_Barrier(MPI_COMM_WORLD);
}

static int run_picked(int argc, char **argv) {
  int runs = 0;
  for (const Scenario *scenario = scenarios; scenario; scenario = scenario->later) {
    if (!is_picked(scenario, argc, argv)) continue;
    if ((scenario->flags & EVERY_FLAVOR) == ONCE) {
      run(scenario, ONCE);
      runs++;
    }
    for (int bit = 1; bit <= DYNAMIC; bit <<= 1) {
      if (!(scenario->flags & wanted_flavors & bit)) continue;
      run(scenario, bit);
      runs++;
    }
  }
  return runs;
}

/* With RUN_AS=user, a program that root starts has no more rights than anybody. */
__attribute__((constructor)) static void give_up_rights(void) {
  enum { NOBODY = 65534 };
  const char *role = getenv("RUN_AS");
  if (role == NULL || strcmp(role, "user") != 0 || geteuid() != 0) return;
  if (setgid(NOBODY) || setuid(NOBODY) || prctl(PR_SET_DUMPABLE, 1)) abort();
}

__attribute__((weak)) const char *reason_to_skip(void) { return NULL; }

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    if (read_argument(argv[i])) continue;
    fprintf(stderr, "'%s' is no option, scenario or file here\n%s", argv[i], usage);
    return 2;
  }
  const char *reason = reason_to_skip();
  if (reason != NULL) {
    printf("Skipped: %s\n", reason);
    return 77;
  }
  int provided;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  const int runs = run_picked(argc, argv);
  MPI_Finalize();
  if (world_rank == 0) printf("%d runs passed\n", runs);
  return runs > 0 ? 0 : 2;
}
