/* "victim busy" works until it is killed. "victim NAME" uses up a resource and then makes windows:
 * each must work, or fail with an error that is printed. "victim cycles N" checks that N windows
 * leave nothing behind. */
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static int rank, ranks;

static int succeeded(int code) {
  char message[MPI_MAX_ERROR_STRING];
  int length;
  if (code == MPI_SUCCESS) return 1;
  MPI_Error_string(code, message, &length);
  printf("refused: %s\n", message);
  return 0;
}

/* Every rank adds to rank 0's first element. Returns false if a call reported an error. */
static int use_window(int is_allocated, MPI_Aint bytes, int additions) {
  static long own[512];
  long *base = own, one = 1, before, done = 0, all_done;
  MPI_Win win;
  if (!succeeded(is_allocated
                     ? MPI_Win_allocate(bytes, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win)
                     : MPI_Win_create(own, sizeof own, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &win))) {
    return 0;
  }
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  *base = 0;
  if (is_allocated) memset(base, 0, bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  for (int is_working = 1; done < additions && is_working; done += is_working) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    is_working = succeeded(MPI_Fetch_and_op(&one, &before, MPI_LONG, 0, 0, MPI_SUM, win));
    MPI_Win_unlock(0, win);
  }
  MPI_Allreduce(&done, &all_done, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0 && *base != all_done) MPI_Abort(MPI_COMM_WORLD, 99);
  MPI_Win_free(&win);
  return all_done == (long)ranks * additions;
}

static void use_up(const char *resource) {
  if (strcmp(resource, "descriptors") == 0) {
    while (open("/dev/null", O_RDONLY) >= 0) continue;
  } else if (strcmp(resource, "mappings") == 0) {
    for (int i = 0; mmap(NULL, 1, i % 2 ? PROT_READ : PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
                         0) != MAP_FAILED;)
      i++;
  } else if (strcmp(resource, "file_size") == 0) {
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, 1 << 20});
  } else if (strcmp(resource, "addresses") == 0) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    if (fscanf(file, "%ld", &pages) != 1) abort();
    fclose(file);
    const rlim_t room = pages * sysconf(_SC_PAGESIZE) + (12 << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){room, room});
  }
}

typedef struct {
  long resident_pages, descriptors, mappings;
} Usage;

static Usage usage(void) {
  Usage now = {0, 0, 0};
  FILE *file = fopen("/proc/self/statm", "r");
  if (fscanf(file, "%*d %ld", &now.resident_pages) != 1) abort();
  fclose(file);
  file = fopen("/proc/self/maps", "r");
  for (int letter; (letter = getc(file)) != EOF;) now.mappings += letter == '\n';
  fclose(file);
  DIR *folder = opendir("/proc/self/fd");
  while (readdir(folder)) now.descriptors++;
  closedir(folder);
  return now;
}

static int stays_flat(int cycles) {
  Usage warm = {0, 0, 0};
  for (int i = 0; i < cycles; i++) {
    if (i == cycles / 5) warm = usage();
    if (!use_window(i % 2, 4096L << i % 5, i % 1000 == 0 ? 5000 : 2)) return 0;
  }
  const Usage last = usage();
  printf("rank %d: pages %ld to %ld, descriptors %ld to %ld, mappings %ld to %ld\n", rank,
         warm.resident_pages, last.resident_pages, warm.descriptors, last.descriptors,
         warm.mappings, last.mappings);
  return last.resident_pages <= warm.resident_pages + 256 && last.descriptors == warm.descriptors &&
         last.mappings <= warm.mappings + 4;
}

int main(int argc, char **argv) {
  if (argc < 2) return 2;
  setvbuf(stdout, NULL, _IOLBF, 0);
  printf("%d\n", (int)getpid());
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  int status = 0;
  if (strcmp(argv[1], "busy") == 0) {
    for (int i = 0;; i++) use_window(i % 2, 1 << 20, 3000);
  } else if (strcmp(argv[1], "cycles") == 0) {
    status = !stays_flat(atoi(argv[2]));
  } else if (strcmp(argv[1], "alloc_mem") == 0) {
    enum { BYTES = 64 << 10, BLOCKS = 300 };
    void *blocks[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
      if (!succeeded(MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &blocks[i]))) return 1;
      memset(blocks[i], 1, BYTES);
    }
    if (use_window(0, 0, 10)) puts("worked");
    for (int i = 0; i < BLOCKS; i++) MPI_Free_mem(blocks[i]);
  } else {
    if (rank == ranks - 1) use_up(argv[1]);
    if (use_window(1, 16 << 20, 100) & use_window(0, 0, 5000)) puts("worked");
  }
  MPI_Finalize();
  return status;
}
