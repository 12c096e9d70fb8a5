/* This program's own pwrite, pread, fdatasync and close, which the library then calls. They watch
 * the scratch file, and fail on it when they are told to. */
#pragma once

#include <stdatomic.h>

typedef struct {
  /* An errno, or zero. */
  int write_error, read_error, sync_error, close_error;
  /* A write fails only once it reaches this offset. */
  long first_bad_offset;
  /* Every other call is interrupted, and the rest move at most so many bytes. */
  long most_bytes;

  atomic_long writes, reads, syncs, longest_write;
  /* How many writes did not start on a multiple of `alignment`. */
  long alignment;
  atomic_long misaligned_writes;
} Watch;

extern Watch watch;
/* Clears `watch`. The scratch file exists. */
void start_watching(void);
void stop_watching(void);
