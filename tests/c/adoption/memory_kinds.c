/* Which memory is adopted, when, and what it is like afterwards. */
#define _GNU_SOURCE
#include <alloca.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adoption.h"

/* The window is the middle of the array, so its first and last pages hold other data. */
static void adopt_middle_of(long *array, int count) {
  const int margin = count / 4 + 1, inside = count - 2 * margin;
  for (int i = 0; i < count; i++) array[i] = 7L * i + rank;
  MPI_Win win = expose(array + margin, inside * sizeof(long));
  CHECK_EQUAL(add_to_next(win, 0, 1), 7L * margin + next);
  synchronise(win);
  CHECK(!is_mapped(win));
  CHECK_REASON(win, "cost less");
  MPI_Barrier(comm);

  CHECK(heat(win, inside * sizeof(long)));
  CHECK(!is_ordinary_memory(array + margin));
  CHECK_EQUAL(add_to_next(win, 0, 1), 7L * margin + next + 1);
  array[0] = -1;
  conceal(&win);
  CHECK(is_ordinary_memory(array + margin) && is_ordinary_memory(array + margin + inside - 1));
  for (int i = 1; i < count; i++) CHECK_EQUAL(array[i], 7L * i + rank + (i == margin ? 2 : 0));
  CHECK_EQUAL(array[0], -1);
}

SCENARIO(heap_is_adopted, PROMISE) {
  const int counts[] = {3, 5000, 400000};
  for (int i = 0; i < LENGTH(counts); i++) {
    long *array = malloc(counts[i] * sizeof(long));
    adopt_middle_of(array, counts[i]);
    free(array);
  }
}

SCENARIO(static_data_is_adopted, PROMISE) {
  static long zeroed[3000], initialised[3000] = {1};
  adopt_middle_of(zeroed, LENGTH(zeroed));
  adopt_middle_of(initialised, LENGTH(initialised));
}

static size_t stack_size(void) {
  pthread_attr_t attributes;
  size_t size;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}

SCENARIO(stack_is_adopted_and_whole_again, PROMISE) {
  long beside_live_frames[3], large[9000];
  const size_t before = stack_size();
  adopt_middle_of(beside_live_frames, LENGTH(beside_live_frames));
  adopt_middle_of(large, LENGTH(large));
  CHECK_EQUAL(stack_size(), before);
  MPI_Win win = expose(large, sizeof large);
  CHECK(heat(win, sizeof large));
  CHECK_EQUAL(stack_size(), before);
  conceal(&win);
}

/* Returns the start of a page that is below every frame so far. */
static long *deepen_stack(size_t bytes) {
  volatile char *frame = alloca(bytes);
  frame[0] = 0;
  return (long *)((uintptr_t)frame / PAGE * PAGE);
}

/* A large local array may begin in the stack's lowest page, and its owner may then only compute. */
SCENARIO(stack_grows_past_a_window, PROMISE) {
  long *lowest = deepen_stack(1 << 20);
  MPI_Win win = expose(lowest, sizeof(long));
  heat(win, sizeof(long));
  *deepen_stack(2 << 20) = 1;
  CHECK_EQUAL(add_to_next(win, 0, 1), 0);
  conceal(&win);
}

static void check_stays_messaged(long *memory, const char *reason) {
  MPI_Win win = expose(memory, PAGE);
  CHECK(!heat(win, PAGE));
  CHECK_REASON(win, reason);
  add_to_next(win, 3, 5);
  conceal(&win);
  CHECK_EQUAL(memory[3], 5);
  munmap(memory, PAGE);
}

SCENARIO(special_memory_keeps_its_backing, PROMISE) {
  const int file = memfd_create("window", 0), both = PROT_READ | PROT_WRITE;
  CHECK(ftruncate(file, PAGE) == 0);
  check_stays_messaged(mmap(NULL, PAGE, both, MAP_PRIVATE, file, 0), "file mapping");
  check_stays_messaged(mmap(NULL, PAGE, both, MAP_SHARED, file, 0), "shared mapping");
  long in_file;
  CHECK(pread(file, &in_file, sizeof in_file, 3 * sizeof(long)) == sizeof in_file && in_file == 5);
  close(file);

  long *memory = map_longs(PAGE);
  CHECK(syscall(SYS_mlock, memory, PAGE) == 0);
  check_stays_messaged(memory, "locked");
}

/* Mappings are counted at a process's first adoption, and seldom after it. */
SCENARIO(many_mappings_stop_adoption, PROMISE | BY_NAME) {
  const size_t AREAS = kib_in("/proc/sys/vm/max_map_count", "") / 2 + 100;
  char *comb = (char *)map_longs((size_t)AREAS * PAGE);
  for (size_t i = 0; i < AREAS; i += 2) CHECK(mprotect(comb + i * PAGE, PAGE, PROT_NONE) == 0);
  check_stays_messaged(map_longs(PAGE), "vm.max_map_count");
  munmap(comb, (size_t)AREAS * PAGE);
}

SCENARIO(info_key_turns_adoption_off, PROMISE) {
  long counter = 0;
  MPI_Info info;
  MPI_Win win;
  MPI_Info_create(&info);
  MPI_Info_set(info, "transom_adoption", " False");
  MPI_Win_create(&counter, sizeof counter, sizeof counter, info, comm, &win);
  MPI_Info_free(&info);
  MPI_Win_lock_all(0, win);
  CHECK(!heat(win, sizeof counter));
  CHECK_REASON(win, "transom_adoption");
  conceal(&win);
}

static int resident_pages(void *memory, size_t bytes) {
  unsigned char *flags = malloc(bytes / PAGE);
  int count = 0;
  CHECK(mincore(memory, bytes, flags) == 0);
  for (size_t i = 0; i < bytes / PAGE; i++) count += flags[i] & 1;
  free(flags);
  return count;
}

SCENARIO(untouched_pages_stay_absent, PROMISE) {
  enum { BYTES = 20 << 20, MIDDLE = BYTES / 2 / sizeof(long) };
  long *memory = map_longs(BYTES);
  madvise(memory, BYTES, MADV_NOHUGEPAGE);
  memory[MIDDLE] = 9;
  MPI_Win win = expose(memory, BYTES);
  CHECK(heat(win, BYTES));
  for (size_t i = 0; i < BYTES / sizeof(long); i += PAGE) CHECK_EQUAL(memory[i + 1], 0);
  conceal(&win);
  CHECK(resident_pages(memory, BYTES) <= 3);
  CHECK_EQUAL(memory[MIDDLE], 9);
  CHECK(madvise(memory, BYTES, MADV_DONTNEED) == 0 && memory[MIDDLE] == 0);
  munmap(memory, BYTES);
}

SCENARIO(only_the_busy_parts_are_adopted, PROMISE) {
  enum { BYTES = 1 << 30 };
  long *memory = map_longs(BYTES);
  MPI_Win win = expose(memory, BYTES);
  heat_at(win, 0, BYTES / sizeof(long) - 2, 0);
  CHECK(!is_ordinary_memory(memory) && !is_ordinary_memory(memory + BYTES / sizeof(long) - 1));
  CHECK(is_ordinary_memory(memory + BYTES / 2 / sizeof(long)));
  CHECK_EQUAL(add_to_next(win, BYTES / sizeof(long) - 1, 4), 0);
  conceal(&win);
  CHECK_EQUAL(memory[BYTES / sizeof(long) - 1], 4);
  munmap(memory, BYTES);
}

SCENARIO(transoms_own_memory_is_mapped_at_once, PROMISE) {
  char *memory;
  MPI_Win outer;
  MPI_Alloc_mem(PAGE, MPI_INFO_NULL, &memory);
  MPI_Win win = expose(memory + 8, 64);
  CHECK(is_mapped(win));
  conceal(&win);
  MPI_Free_mem(memory);

  MPI_Win_allocate_shared(100, 1, MPI_INFO_NULL, comm, &memory, &outer);
  win = expose(memory, 96);
  CHECK(is_mapped(win));
  conceal(&win);
  MPI_Win_free(&outer);
}

/* Reading pages that were never written takes no memory, unless they are shared. */
SCENARIO(a_sparse_table_is_left_private, PROMISE) {
  enum { BYTES = 80 << 20 };
  long *memory = map_longs(BYTES);
  madvise(memory, BYTES, MADV_NOHUGEPAGE);
  MPI_Win win = expose(memory, BYTES);
  CHECK(!heat(win, BYTES));
  CHECK_REASON(win, "never been written");
  conceal(&win);
  munmap(memory, BYTES);
}

SCENARIO(huge_pages_stay_huge, PROMISE) {
  enum { HUGE = 2 << 20, BYTES = 2 * HUGE };
  const char *const totals = "/proc/self/smaps_rollup";
  char *mapping = (char *)map_longs(BYTES + HUGE);
  char *memory = mapping + -(uintptr_t)mapping % HUGE;
  const long private_before = kib_in(totals, "AnonHugePages:");
  madvise(memory, BYTES, MADV_HUGEPAGE);
  memset(memory, 1, BYTES);
  const long huge = kib_in(totals, "AnonHugePages:") - private_before;
  MPI_Win win = expose(memory, BYTES);
  CHECK(heat(win, BYTES));
  CHECK(kib_in(totals, "ShmemPmdMapped:") >= huge);
  conceal(&win);
  CHECK(kib_in(totals, "AnonHugePages:") - private_before >= huge);
  munmap(mapping, BYTES + HUGE);
}

SCENARIO(freed_windows_leave_no_mappings, PROMISE) {
  enum { WINDOWS = 12, BYTES = 2 * WINDOWS * PAGE };
  char *memory = (char *)map_longs(BYTES);
  int after_first = 0;
  for (int i = 0; i < WINDOWS; i++) {
    MPI_Win win = expose(memory + 2 * i * PAGE + 8, 8);
    CHECK(heat(win, 8));
    conceal(&win);
    if (i == 0) after_first = count_mappings();
  }
  CHECK(count_mappings() <= after_first + 2);
  memory = mremap(memory, BYTES, 50 * BYTES, MREMAP_MAYMOVE);
  CHECK(memory != MAP_FAILED);
  munmap(memory, 50 * BYTES);
}
