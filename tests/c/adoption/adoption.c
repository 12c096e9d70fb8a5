#define _GNU_SOURCE
#include "adoption.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

MPI_Win expose(void *base, size_t bytes) {
  MPI_Win win;
  MPI_Win_create(base, (MPI_Aint)bytes, sizeof(long), MPI_INFO_NULL, comm, &win);
  MPI_Win_lock_all(0, win);
  return win;
}

void conceal(MPI_Win *win) {
  MPI_Win_unlock_all(*win);
  MPI_Win_free(win);
}

static const char *info_value(MPI_Win win, const char *key) {
  static char value[MPI_MAX_INFO_VAL];
  int length = sizeof value, found;
  MPI_Info info;
  MPI_Win_get_info(win, &info);
  MPI_Info_get_string(info, key, &length, value, &found);
  MPI_Info_free(&info);
  CHECK(found);
  return value;
}

bool is_mapped(MPI_Win win) { return strcmp(info_value(win, "transom_route"), "mapped") == 0; }

void check_reason(const char *file, int line, MPI_Win win, const char *words) {
  const char *reason = info_value(win, "transom_route_reason");
  if (!strstr(reason, words))
    fail_at(file, line, "the reason is '%s', without '%s'", reason, words);
}

static bool is_refused(MPI_Win win) {
  const char *const passing[] = {"cost less", "given back", "the program has", "were adopted"};
  for (int i = 0; i < LENGTH(passing); i++) {
    if (strstr(info_value(win, "transom_route_reason"), passing[i])) return false;
  }
  return true;
}

bool heat_at(MPI_Win win, MPI_Aint first, MPI_Aint last, size_t bytes) {
  enum { READS = 1000 };
  const int places = bytes == 0 ? 2 : READS;
  /* Long reads pay for a large window in fewer rounds. */
  const int longs = first == last ? 0 : (int)(bytes / 2 / READS / sizeof(long));
  char *values = malloc(READS * (longs * sizeof(long) + 1));
  int are_all_done = 0, refusals = 0;
  for (size_t round = 0; round < 300 + bytes / 16384 && !are_all_done; round++) {
    for (int i = 0, length = longs * (int)sizeof(long) + 1; i < READS; i++) {
      const MPI_Aint place = first + (last - longs - first) * (i % places) / (places - 1);
      MPI_Get(values + i * length, length, MPI_BYTE, next, place, length, MPI_BYTE, win);
    }
    MPI_Win_flush(next, win);
    refusals = is_refused(win) ? refusals + 1 : 0;
    const int is_done = is_mapped(win) || refusals > 3;
    MPI_Allreduce(&is_done, &are_all_done, 1, MPI_INT, MPI_LAND, comm);
  }
  free(values);
  if (!is_mapped(win)) printf("  rank %d: %s\n", rank, info_value(win, "transom_route_reason"));
  return is_mapped(win);
}

bool heat(MPI_Win win, size_t bytes) {
  return heat_at(win, 0, (MPI_Aint)((bytes - 1) / sizeof(long)), bytes);
}

bool is_ordinary_memory(const void *address) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[512], mode[5];
  unsigned long first, end;
  bool is_ordinary = false;
  while (fgets(line, sizeof line, maps)) {
    if (sscanf(line, "%lx-%lx %4s", &first, &end, mode) == 3 && first <= (unsigned long)address &&
        (unsigned long)address < end) {
      is_ordinary = strcmp(mode, "rw-p") == 0 && !strstr(line, "memfd");
    }
  }
  fclose(maps);
  return is_ordinary;
}

long raw_call(long number, long first, long second, long third, long fourth, long fifth) {
#if defined(__x86_64__)
  register long r10 __asm__("r10") = fourth, r8 __asm__("r8") = fifth, r9 __asm__("r9") = 0;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(first), "S"(second), "d"(third), "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  if (number >= 0) return number;
  errno = (int)-number;
  return -1;
#else
  return syscall(number, first, second, third, fourth, fifth, 0);
#endif
}

long kib_in(const char *path, const char *key) {
  FILE *file = fopen(path, "r");
  char line[256];
  long total = 0;
  CHECK(file != NULL);
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, key, strlen(key)) == 0) total += atol(line + strlen(key));
  }
  fclose(file);
  return total;
}

int count_mappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (int letter; (letter = getc(maps)) != EOF;) count += letter == '\n';
  fclose(maps);
  return count;
}

size_t random_below(size_t limit) { return (size_t)lrand48() % limit; }

long *map_longs(size_t bytes) {
  long *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  return memory;
}

long add_to_next(MPI_Win win, MPI_Aint index, long amount) {
  long before;
  MPI_Fetch_and_op(&amount, &before, MPI_LONG, next, index, MPI_SUM, win);
  MPI_Win_flush(next, win);
  return before;
}

void synchronise(MPI_Win win) {
  MPI_Win_flush_all(win);
  MPI_Win_sync(win);
  MPI_Barrier(comm);
  MPI_Win_sync(win);
}
