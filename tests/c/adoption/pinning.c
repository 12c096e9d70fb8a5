#define _GNU_SOURCE
#include "pinning.h"

#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "adoption.h"

struct Pinning {
  int ring;
  struct io_uring_params layout;
  char *queues, *memory;
  struct io_uring_sqe *entry;
};

static void *map_part(int ring, long part) {
  void *pages = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, ring, part);
  CHECK(pages != MAP_FAILED);
  return pages;
}

/* With raw calls, as liburing does. */
Pinning *pin(void *memory, size_t bytes) {
  Pinning made = {.memory = memory};
  const struct iovec range = {memory, bytes};
  made.ring = (int)raw_call(SYS_io_uring_setup, 1, (long)&made.layout, 0, 0, 0);
  if (made.ring < 0) return NULL;
  if (raw_call(SYS_io_uring_register, made.ring, IORING_REGISTER_BUFFERS, (long)&range, 1, 0) !=
      0) {
    close(made.ring);
    return NULL;
  }
  made.queues = map_part(made.ring, IORING_OFF_SQ_RING);
  made.entry = map_part(made.ring, IORING_OFF_SQES);
  return memcpy(malloc(sizeof made), &made, sizeof made);
}

void store_through(Pinning *pinning, size_t place, long value) {
  const struct io_uring_params *layout = &pinning->layout;
  int ends[2];
  CHECK(pipe(ends) == 0 && write(ends[1], &value, sizeof value) == sizeof value);
  *pinning->entry = (struct io_uring_sqe){.opcode = IORING_OP_READ_FIXED,
                                          .fd = ends[0],
                                          .addr = (uintptr_t)pinning->memory + place,
                                          .len = sizeof value};
  ++*(_Atomic unsigned *)(pinning->queues + layout->sq_off.tail);
  CHECK(syscall(SYS_io_uring_enter, pinning->ring, 1, 1, IORING_ENTER_GETEVENTS, 0, 0) == 1);
  const unsigned turn = (*(_Atomic unsigned *)(pinning->queues + layout->cq_off.head))++;
  const struct io_uring_cqe *results = (void *)(pinning->queues + layout->cq_off.cqes);
  CHECK_EQUAL(results[turn % layout->cq_entries].res, sizeof value);
  close(ends[0]);
  close(ends[1]);
}

void unpin(Pinning *pinning) {
  CHECK(syscall(SYS_io_uring_register, pinning->ring, IORING_UNREGISTER_BUFFERS, 0, 0) == 0);
  munmap(pinning->queues, PAGE);
  munmap(pinning->entry, PAGE);
  close(pinning->ring);
  free(pinning);
}
