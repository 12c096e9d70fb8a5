/* Makes the same random memory calls on two stretches of address space, both under windows. One may
 * be adopted and the other may not, and no result or byte may differ. All ranks draw the same
 * calls. It needs TRANSOM_ADOPTION=always. */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"
#include "pinning.h"

enum { PAGES = 24, BYTES = PAGES * PAGE, SUBJECT = 0, CONTROL = 1, WINDOWS = 2 };
enum { READ_WRITE = PROT_READ | PROT_WRITE, FRESH = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED };

typedef struct {
  size_t first, bytes;
} Part;

/* Far from all else, so that nothing is mapped into their holes. */
static char *const yards[] = {(char *)0x2a0000000000, (char *)0x2b0000000000};
static MPI_Win windows[WINDOWS][2];
static Part exposed[WINDOWS], pinned;
static Pinning *pinnings[2];
static long step, adopted_windows;
static char action[100];
static int probe[2];

#define ACT(...) snprintf(action, sizeof action, __VA_ARGS__)
#define SAME(what, one, other)                                                               \
  if ((one) != (other))                                                                      \
  FAIL("step %ld, %s: %s is %ld, and %ld without adoption", step, action, what, (long)(one), \
       (long)(other))

static Part random_part(void) {
  const size_t first = random_below(PAGES);
  return (Part){first * PAGE, (1 + random_below(PAGES - first < 9 ? PAGES - first : 9)) * PAGE};
}

/* Through the kernel, which reports what a load would die of. */
static bool copy_page(const char *page, char *copy) {
  return write(probe[1], page, PAGE) == PAGE && read(probe[0], copy, PAGE) == PAGE;
}

static bool is_writable(char *word) {
  char copy[PAGE];
  if (write(probe[1], word, 1) != 1) return false;
  return read(probe[0], word, 1) == 1 || read(probe[0], copy, 1) != 1;
}

/* The first page that differs, or -1. */
static int find_difference(void) {
  for (int page = 0; page < PAGES; page++) {
    char copies[2][PAGE];
    char *const own = yards[SUBJECT] + page * PAGE, *const other = yards[CONTROL] + page * PAGE;
    const bool is_readable = copy_page(own, copies[0]);
    if (is_readable != copy_page(other, copies[1])) return page;
    if (is_readable && memcmp(copies[0], copies[1], PAGE) != 0) return page;
    if (msync(own, PAGE, MS_INVALIDATE) != msync(other, PAGE, MS_INVALIDATE)) return page;
  }
  return -1;
}

static void store(void) {
  const size_t place = random_below(BYTES / 8) * 8;
  const bool can_store = is_writable(yards[CONTROL] + place);
  ACT("store at %zu", place);
  SAME("writable", is_writable(yards[SUBJECT] + place), can_store);
  for (int side = 0; side < 2 && can_store; side++) *(long *)(yards[side] + place) = step + 1;
}

static long call_by_any_way(int way, long number, char *address, size_t bytes, long third) {
  const long flags = number == SYS_mmap ? FRESH : 0;
  if (way == 0) return raw_call(number, (long)address, (long)bytes, third, flags, -1);
  if (way == 1) return syscall(number, address, bytes, third, flags, -1, 0);
  switch (number) {
    case SYS_mmap:
      return (long)mmap(address, bytes, (int)third, FRESH, -1, 0);
    case SYS_munmap:
      return munmap(address, bytes);
    case SYS_madvise:
      return madvise(address, bytes, (int)third);
    case SYS_mprotect:
      return mprotect(address, bytes, (int)third);
    case SYS_mlock:
      return mlock(address, bytes);
    default:
      return munlock(address, bytes);
  }
}

static bool call_on_both(int way, long number, Part part, long third) {
  long errors[2];
  ACT("system call %ld by way %d on pages %zu+%zu with %ld", number, way, part.first / PAGE,
      part.bytes / PAGE, third);
  for (int side = 0; side < 2; side++) {
    errors[side] =
        call_by_any_way(way, number, yards[side] + part.first, part.bytes, third) == -1 ? errno : 0;
  }
  SAME("errno", errors[SUBJECT], errors[CONTROL]);
  return errors[CONTROL] == 0;
}

static bool is_adopted(char *page) { return is_writable(page) && !is_ordinary_memory(page); }

static void map_afresh(Part part) {
  /* The kernel reports a raw call only if it replaces adopted pages. */
  const int way = (int)random_below(4);
  const bool is_reported = is_adopted(yards[SUBJECT] + part.first);
  call_on_both(way == 0 && !is_reported ? 1 : way, SYS_mmap, part, READ_WRITE);
  for (int side = 0; side < 2; side++) yards[side][part.first] = 1;
}

static void make_a_memory_call(void) {
  const int way = (int)random_below(4);
  const int properties[] = {MADV_DONTFORK,
                            MADV_DOFORK,
                            MADV_WIPEONFORK,
                            MADV_KEEPONFORK,
                            MADV_DONTDUMP,
                            MADV_DODUMP,
                            MADV_REMOVE,
                            MADV_WILLNEED,
                            MADV_SEQUENTIAL,
                            MADV_NORMAL,
                            999};
  const Part part = random_part();
  switch (random_below(12)) {
    case 0:
      call_on_both(way, SYS_munmap, part, 0);
      break;
    case 1:
    case 2:
      map_afresh(part);
      break;
    case 3:
    case 4:
      call_on_both(way, SYS_madvise, part, MADV_DONTNEED);
      break;
    case 5:
    case 6:
      call_on_both(1 + way, SYS_madvise, part, properties[random_below(LENGTH(properties))]);
      break;
    case 7:
      call_on_both(way, SYS_mprotect, part, random_below(2) ? PROT_READ : PROT_NONE);
      break;
    case 8:
      call_on_both(way, SYS_mprotect, part, READ_WRITE);
      break;
    case 9:
      call_on_both(way, SYS_mlock, part, 0);
      break;
    case 10:
      call_on_both(way, SYS_munlock, part, 0);
      break;
    default:
      /* Either contents are allowed after MADV_FREE, so both sides are then made zeros. */
      call_on_both(1 + way, SYS_madvise, part, MADV_FREE);
      call_on_both(2, SYS_madvise, part, MADV_DONTNEED);
  }
}

/* Resizes in place, or moves to a place that is free or taken. */
static void remap(void) {
  const Part from = random_part(), to = random_part();
  const bool moves =
      random_below(2) && (to.first >= from.first + from.bytes || from.first >= to.first + to.bytes);
  long errors[2];
  CHECK(mremap(yards[SUBJECT] + from.first, 0, PAGE, MREMAP_MAYMOVE) == MAP_FAILED);
  if (!moves && from.first + to.bytes > BYTES) return;
  ACT("mremap of pages %zu+%zu to %zu+%zu", from.first / PAGE, from.bytes / PAGE,
      (moves ? to : from).first / PAGE, to.bytes / PAGE);
  for (int side = 0; side < 2; side++) {
    void *result = mremap(yards[side] + from.first, from.bytes, to.bytes,
                          moves ? MREMAP_MAYMOVE | MREMAP_FIXED : 0, yards[side] + to.first);
    errors[side] = result == MAP_FAILED ? errno : 0;
  }
  SAME("errno", errors[SUBJECT], errors[CONTROL]);
}

static int compare_and_scribble(void *unused) {
  const int difference = find_difference();
  for (int page = 0; page < PAGES; page++) {
    if (is_writable(yards[SUBJECT] + page * PAGE)) yards[SUBJECT][page * PAGE] ^= 1;
  }
  return unused ? 0 : difference + 1;
}

static void fork_by_any_way(void) {
  static char stack[1 << 17];
  const int way = (int)random_below(4);
  int status;
  ACT("fork by way %d", way);
  const long child = way == 0   ? fork()
                     : way == 1 ? _Fork()
                     : way == 2 ? syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)
                                : clone(compare_and_scribble, stack + sizeof stack, SIGCHLD, NULL);
  if (child == 0) _exit(compare_and_scribble(NULL));
  CHECK(waitpid((pid_t)child, &status, 0) == child && WIFEXITED(status));
  SAME("the child's first wrong page", WEXITSTATUS(status) - 1, -1);
}

static void release_pins(void) {
  for (int side = 0; side < 2; side++) {
    if (pinnings[side]) unpin(pinnings[side]);
    pinnings[side] = NULL;
  }
}

static void use_pins(void) {
  ACT("pinning");
  if (pinnings[CONTROL] == NULL) {
    pinned = random_part();
    for (int side = 0; side < 2; side++)
      pinnings[side] = pin(yards[side] + pinned.first, pinned.bytes);
    SAME("success", pinnings[SUBJECT] != NULL, pinnings[CONTROL] != NULL);
  } else if (random_below(4) == 0) {
    release_pins();
  } else {
    for (size_t place = 16; place < pinned.bytes; place += PAGE) {
      for (int side = 0; side < 2; side++) store_through(pinnings[side], place, -step);
    }
  }
}

static void close_windows(int index) {
  for (int side = 0; side < 2 && exposed[index].bytes != 0; side++) conceal(&windows[index][side]);
  exposed[index].bytes = 0;
}

static void open_windows(int index) {
  const Part part = exposed[index] = random_part();
  MPI_Info info;
  ACT("a window on pages %zu+%zu", part.first / PAGE, part.bytes / PAGE);
  windows[index][SUBJECT] = expose(yards[SUBJECT] + part.first, part.bytes);
  adopted_windows += is_mapped(windows[index][SUBJECT]);
  MPI_Info_create(&info);
  MPI_Info_set(info, "transom_adoption", "false");
  MPI_Win_create(yards[CONTROL] + part.first, (MPI_Aint)part.bytes, sizeof(long), info, comm,
                 &windows[index][CONTROL]);
  MPI_Win_lock_all(0, windows[index][CONTROL]);
  MPI_Info_free(&info);
}

static void add_remotely(int index) {
  if (exposed[index].bytes == 0) return;
  ACT("fetch-and-add in pages %zu+%zu", exposed[index].first / PAGE, exposed[index].bytes / PAGE);
  bool are_writable[PAGES];
  for (size_t page = 0; page < exposed[index].bytes / PAGE; page++) {
    are_writable[page] = is_writable(yards[CONTROL] + exposed[index].first + page * PAGE);
  }
  MPI_Allreduce(MPI_IN_PLACE, are_writable, (int)(exposed[index].bytes / PAGE), MPI_C_BOOL,
                MPI_LAND, comm);
  for (size_t page = 0; page < exposed[index].bytes / PAGE; page++) {
    if (!are_writable[page]) continue;
    const MPI_Aint place = (MPI_Aint)(page * PAGE / sizeof(long));
    const long fetched = add_to_next(windows[index][SUBJECT], place, step);
    const long expected = add_to_next(windows[index][CONTROL], place, step);
    SAME("the fetched value", fetched, expected);
  }
  MPI_Barrier(comm);
}

/* Each page's protection and flags, and whether a file is behind it. */
static void describe(const char *yard, char descriptions[PAGES][200]) {
  FILE *smaps = fopen("/proc/self/smaps", "r");
  char line[512];
  unsigned long first = 0, end = 0, inode = 0;
  memset(descriptions, 0, PAGES * sizeof *descriptions);
  while (fgets(line, sizeof line, smaps)) {
    if (line[0] < 'A' || line[0] > 'Z')
      sscanf(line, "%lx-%lx %*s %*x %*s %lu", &first, &end, &inode);
    for (int page = 0; page < PAGES && strncmp(line, "VmFlags:", 8) == 0; page++) {
      const unsigned long address = (unsigned long)yard + page * PAGE;
      if (first <= address && address < end) sprintf(descriptions[page], "%lu %.150s", inode, line);
    }
  }
  fclose(smaps);
}

/* The end of any adopted window gives back what pins have held. */
static void check_all_is_ordinary_again(void) {
  char descriptions[2][PAGES][200];
  long *spare = map_longs(PAGE);
  release_pins();
  for (int index = 0; index < WINDOWS; index++) close_windows(index);
  MPI_Win win = expose(spare, PAGE);
  conceal(&win);
  munmap(spare, PAGE);
  for (int side = 0; side < 2; side++) describe(yards[side], descriptions[side]);
  for (int page = 0; page < PAGES; page++) {
    if (strcmp(descriptions[SUBJECT][page], descriptions[CONTROL][page]) != 0) {
      FAIL("step %ld: page %d is %s and not %s", step, page, descriptions[SUBJECT][page],
           descriptions[CONTROL][page]);
    }
  }
}

static void take_a_step(void) {
  const int index = (int)random_below(WINDOWS), choice = (int)random_below(20);
  if (choice < 4) {
    close_windows(index);
    open_windows(index);
  } else if (choice < 8) {
    add_remotely(index);
  } else if (choice < 10) {
    store();
  } else if (choice < 14) {
    make_a_memory_call();
  } else if (choice < 16) {
    remap();
  } else if (choice < 17) {
    fork_by_any_way();
  } else {
    use_pins();
  }
}

SCENARIO(random_memory_calls, PROMISE | BY_NAME) {
  enum { STEPS_IN_A_ROUND = 30 };
  srand48(option_seed);
  CHECK(pipe(probe) == 0);
  for (step = 0; step < option_steps; step++) {
    if (step % STEPS_IN_A_ROUND == 0) {
      check_all_is_ordinary_again();
      map_afresh((Part){0, BYTES});
      for (int index = 0; index < WINDOWS; index++) open_windows(index);
    }
    take_a_step();
    SAME("the first wrong page", find_difference(), -1);
  }
  check_all_is_ordinary_again();
  CHECK(adopted_windows > step / STEPS_IN_A_ROUND);
}
