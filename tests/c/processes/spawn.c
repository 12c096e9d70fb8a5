#include <dirent.h>
#include <malloc.h>
#include <pthread.h>
#include <unistd.h>

#include "children.h"

ROLE(greeter) {
  char name[MPI_MAX_OBJECT_NAME];
  MPI_Comm_get_name(parent, name, &(int){0});
  CHECK(strcmp(name, "MPI_COMM_PARENT") == 0);
  greet_all(parent);
  MPI_Comm_disconnect(&parent);
  MPI_Comm_get_parent(&parent);
  CHECK(parent == MPI_COMM_NULL);
}

SCENARIO(spawn_and_greet, ONCE) {
  int codes[] = {-1, -1, -1, -1}, size;
  MPI_Comm inter;
  MPI_Comm_get_parent(&inter);
  CHECK(inter == MPI_COMM_NULL);
  int *universe;
  MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &(int){0});
  CHECK(*universe > ranks);
  MPI_Comm_spawn(rank == 0 ? own_program : NULL, (char *[]){"greeter", NULL}, 3, MPI_INFO_NULL, 0,
                 comm, &inter, codes);
  CHECK(codes[0] == MPI_SUCCESS && codes[2] == MPI_SUCCESS && codes[3] == -1);
  MPI_Comm_remote_size(inter, &size);
  CHECK_EQUAL(size, 3);
  greet_all(inter);
  MPI_Comm_disconnect(&inter);
}

ROLE(reporter) {
  char report[400] = "", directory[200];
  int *application, found;
  MPI_Comm_get_attr(comm, MPI_APPNUM, &application, &found);
  const char *variable = getenv("GREETING");
  snprintf(report, sizeof report, "%d %s %s %s", *application, arguments[0],
           variable ? variable : "-", getcwd(directory, sizeof directory));
  MPI_Send(report, sizeof report, MPI_CHAR, 0, 0, parent);
  MPI_Comm_disconnect(&parent);
}

SCENARIO(spawn_multiple_with_hints, ONCE) {
  MPI_Info infos[2];
  for (int i = 0; i < 2; i++) {
    MPI_Info_create(&infos[i]);
    MPI_Info_set(infos[i], "wdir", i == 0 ? "/" : "/usr");
  }
  MPI_Info_set(infos[1], "env", "OTHER=1\nGREETING=a=b");
  char **words[] = {(char *[]){"reporter", "one word", NULL}, (char *[]){"reporter", "=", NULL}};
  MPI_Comm inter;
  MPI_Comm_spawn_multiple(2, (char *[]){own_program, own_program}, words, (int[]){1, 2}, infos, 0,
                          comm, &inter, MPI_ERRCODES_IGNORE);
  for (int child = 0; child < 3 && rank == 0; child++) {
    char report[400];
    MPI_Recv(report, sizeof report, MPI_CHAR, child, 0, inter, MPI_STATUS_IGNORE);
    if (strcmp(report, child == 0 ? "0 one word - /" : "1 = a=b /usr") != 0) FAIL("%s", report);
  }
  MPI_Comm_disconnect(&inter);
  for (int i = 0; i < 2; i++) MPI_Info_free(&infos[i]);
}

static void check_refusal(char *command, char **words, const char *key, const char *value,
                          const char *cause) {
  int codes[2] = {0, 0};
  MPI_Comm inter = comm;
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  CHECK_CAUSE(MPI_Comm_spawn(command, words, 2, info, 0, comm, &inter, codes), MPI_ERR_SPAWN,
              cause);
  CHECK(inter == MPI_COMM_NULL && codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN);
  MPI_Info_free(&info);
}

SCENARIO(a_program_that_cannot_start, ONCE | PROMISE) {
  MPI_Comm inter;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  check_refusal("no-such-program", NULL, "any", "1", "'no-such-program': no such file");
  check_refusal("/etc/passwd", NULL, "any", "1", "not an executable file");
  check_refusal("true", NULL, "wdir", "/no/such", "as the working directory");
  check_refusal("true", NULL, "host", "elsewhere.invalid", "is another machine");
  check_refusal("true", NULL, "any", "1", "without calling MPI_Init");
  check_refusal("sh", (char *[]){"-c", "exit 3", NULL}, "any", "1", "exited with status 3");
  CHECK_CAUSE(
      MPI_Comm_spawn("true", NULL, rank == 0 ? -1 : 1, MPI_INFO_NULL, 0, comm, &inter, NULL),
      MPI_ERR_ARG, "maxprocs is negative");
  CHECK_ERROR(MPI_Comm_spawn("true", NULL, 1, MPI_INFO_NULL, ranks, comm, &inter, NULL),
              MPI_ERR_ROOT);
  inter = spawn_role(comm, "greeter", 1);
  greet_all(inter);
  MPI_Comm_disconnect(&inter);
}

enum { long_count = 300000 };

ROLE(late_receiver) {
  int *values = malloc(long_count * sizeof *values);
  usleep(50000);
  MPI_Recv(values, long_count, MPI_INT, 0, 0, parent, MPI_STATUS_IGNORE);
  for (int i = 0; i < long_count; i++) CHECK_EQUAL(values[i], i);
  free(values);
}

SCENARIO(a_buffered_send_outlives_its_communicator, ONCE) {
  MPI_Comm inter = spawn_role(comm, "late_receiver", 1);
  int *values = malloc(long_count * sizeof *values);
  for (int i = 0; i < long_count; i++) values[i] = i;
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  if (rank == 0) MPI_Bsend(values, long_count, MPI_INT, 0, 0, inter);
  MPI_Comm_free(&inter);
  MPI_Buffer_detach(&(void *){NULL}, &(int){0});
  free(values);
}

static void *spawn_alone(void *self) {
  MPI_Comm inter = spawn_role(*(MPI_Comm *)self, "greeter", 1);
  greet_all(inter);
  MPI_Comm_disconnect(&inter);
  return NULL;
}

SCENARIO(threads_spawn_at_once, ONCE) {
  pthread_t threads[3];
  MPI_Comm selves[LENGTH(threads)];
  if (rank != 0) return;
  for (int i = 0; i < LENGTH(threads); i++) {
    MPI_Comm_dup(MPI_COMM_SELF, &selves[i]);
    pthread_create(&threads[i], NULL, spawn_alone, &selves[i]);
  }
  for (int i = 0; i < LENGTH(threads); i++) {
    pthread_join(threads[i], NULL);
    MPI_Comm_free(&selves[i]);
  }
}

typedef struct {
  long descriptors, mappings, heap_bytes;
} Usage;

static Usage usage_of(pid_t process) {
  char path[64];
  Usage usage = {0, 0, (long)mallinfo2().uordblks};
  snprintf(path, sizeof path, "/proc/%d/fd", process);
  DIR *directory = opendir(path);
  while (readdir(directory)) usage.descriptors++;
  closedir(directory);
  snprintf(path, sizeof path, "/proc/%d/maps", process);
  FILE *maps = fopen(path, "r");
  for (int letter; (letter = fgetc(maps)) != EOF;) usage.mappings += letter == '\n';
  fclose(maps);
  return usage;
}

static void spawn_rounds(long rounds) {
  for (long round = 0; round < rounds; round++) {
    MPI_Comm inter = spawn_role(comm, "greeter", 2);
    MPI_Group group;
    MPI_Comm_remote_group(inter, &group);
    greet_all(inter);
    MPI_Comm_disconnect(&inter);
    MPI_Group_free(&group);
  }
}

/* A thread keeps the blocks of early messages that it frees, up to a limit. Until that is reached,
 * those that another thread has allocated look like a leak. */
static void fill_block_cache(void) {
  static char block[1024];
  enum { MESSAGES = 10000 };
  for (int i = 0; i < MESSAGES; i++) MPI_Send(block, sizeof block, MPI_CHAR, rank, 0, comm);
  for (int i = 0; i < MESSAGES; i++) {
    MPI_Recv(block, sizeof block, MPI_CHAR, rank, 0, comm, MPI_STATUS_IGNORE);
  }
}

/* The last jobs may still be ending, so this waits for the counts to come down. */
SCENARIO(rounds_leave_nothing_behind, ONCE | PROMISE) {
  const pid_t supervisor = getenv("PMI_RANK") ? getppid() : getpid();
  spawn_rounds(5);
  fill_block_cache();
  const Usage before = usage_of(getpid()), launcher_before = usage_of(supervisor);
  spawn_rounds(option_steps);
  for (const double start = seconds_now();; usleep(10000)) {
    MPI_Iprobe(0, 0, comm, &(int){0}, MPI_STATUS_IGNORE);
    const Usage now = usage_of(getpid()), launcher = usage_of(supervisor);
    if (now.descriptors <= before.descriptors + 2 && now.mappings <= before.mappings + 8 &&
        now.heap_bytes <= before.heap_bytes + 32768 &&
        launcher.descriptors <= launcher_before.descriptors + 2 &&
        launcher.mappings <= launcher_before.mappings + 8) {
      break;
    }
    if (seconds_now() < start + 20) continue;
    FAIL("descriptors %+ld, mappings %+ld, heap %+ld; in the launcher %+ld and %+ld",
         now.descriptors - before.descriptors, now.mappings - before.mappings,
         now.heap_bytes - before.heap_bytes, launcher.descriptors - launcher_before.descriptors,
         launcher.mappings - launcher_before.mappings);
  }
}
