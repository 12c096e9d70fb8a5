/* A file system that fails, and what the library asks of one that works. */
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>

#include "files.h"
#include "system_calls.h"

enum { COUNT = 4096 };

static int data[COUNT];
static MPI_Status *const none = MPI_STATUS_IGNORE;

static MPI_File open_watched(const char *hints) {
  MPI_File file = open_scratch(hints);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  start_watching();
  for (int i = 0; i < COUNT; i++) data[i] = i * ranks + rank;
  return file;
}

static void close_watched(MPI_File *file) {
  stop_watching();
  close_scratch(file);
}

static long total_of(long own) {
  MPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_LONG, MPI_SUM, comm);
  return own;
}

static void check_interleaved_ints(int gap) {
  const long period = ranks + gap, bytes = COUNT * period * (long)sizeof(int);
  int *stored = calloc(1, bytes);
  read_scratch(stored, bytes);
  for (long i = 0; i < COUNT * period; i++) {
    CHECK_EQUAL(stored[i], i % period < ranks ? i / period * ranks + i % period : 0);
  }
  free(stored);
}

/* Only the rank that writes the end of the file meets the fault. */
SCENARIO(every_rank_hears_of_a_failed_write, ONCE | PROMISE) {
  const struct {
    int code, error_class;
    const char *hints;
    int gap;
  } cases[] = {{ENOSPC, MPI_ERR_NO_SPACE, "cb_buffer_size=8192", 0},
               {EDQUOT, MPI_ERR_QUOTA, "cb_buffer_size=8192", 1},
               {EIO, MPI_ERR_IO, "romio_cb_write=disable", 0}};
  for (int i = 0; i < LENGTH(cases); i++) {
    MPI_File file = open_watched(cases[i].hints);
    interleave(file, 1, cases[i].gap);
    watch.write_error = cases[i].code;
    watch.first_bad_offset = ((long)COUNT * (ranks + cases[i].gap) - cases[i].gap) * 4 - 2;
    const int error_class = cases[i].error_class;
    CHECK_CAUSE(MPI_File_write_all(file, data, COUNT, MPI_INT, none), error_class, scratch_path());
    CHECK_EQUAL(position_in(file), 0);

    watch.first_bad_offset = 5000;
    MPI_Request request;
    MPI_File_iwrite_at_all(file, 0, data, COUNT, MPI_INT, &request);
    CHECK_CAUSE(MPI_Wait(&request, none), error_class, strerror(cases[i].code));
    CHECK_ERROR(MPI_File_write_at_all_begin(file, 0, data, COUNT, MPI_INT), error_class);
    CHECK_ERROR(MPI_File_write_at_all_end(file, data, none), error_class);

    /* Nothing of the failed calls is left in the buffers. */
    watch.write_error = 0;
    MPI_File_set_size(file, 0);
    CHECK_EQUAL(MPI_File_write_all(file, data, COUNT, MPI_INT, none), MPI_SUCCESS);
    check_interleaved_ints(cases[i].gap);

    watch.read_error = rank == 0 ? EIO : 0;
    CHECK_CAUSE(MPI_File_read_at_all(file, 0, data, COUNT, MPI_INT, none), MPI_ERR_IO, "read");
    close_watched(&file);
  }
}

SCENARIO(short_and_interrupted_calls_are_continued, ONCE | PROMISE) {
  MPI_File file = open_watched(NULL);
  interleave(file, 1, 0);
  watch.most_bytes = 999;
  CHECK_EQUAL(MPI_File_write_all(file, data, COUNT, MPI_INT, none), MPI_SUCCESS);
  check_interleaved_ints(0);
  memset(data, 0, sizeof data);
  CHECK_EQUAL(MPI_File_read_at(file, 0, data, COUNT, MPI_INT, none), MPI_SUCCESS);
  for (int i = 0; i < COUNT; i++) CHECK_EQUAL(data[i], i * ranks + rank);
  close_watched(&file);
}

SCENARIO(every_rank_hears_of_a_failed_sync_or_close, ONCE | PROMISE) {
  for (int fails_to_sync = 0; fails_to_sync < 2; fails_to_sync++) {
    MPI_File file = open_watched(NULL);
    MPI_File_write_ordered(file, data, 1, MPI_INT, none);
    if (rank == ranks - 1) *(fails_to_sync ? &watch.sync_error : &watch.close_error) = EDQUOT;
    if (fails_to_sync) CHECK_CAUSE(MPI_File_sync(file), MPI_ERR_QUOTA, scratch_path());
    watch.sync_error = 0; /* Linux reports a failure only once. */
    CHECK_CAUSE(MPI_File_close(&file), MPI_ERR_QUOTA, fails_to_sync ? "store" : "close");
    CHECK(file == MPI_FILE_NULL);
    stop_watching();
    delete_scratch();
  }
}

SCENARIO(close_stores_the_data_unless_told_not_to, ONCE | PROMISE) {
  for (int syncs = 0; syncs < 2; syncs++) {
    MPI_File file = open_watched(syncs ? NULL : "transom_sync_on_close=false");
    MPI_File_write_ordered(file, data, 1, MPI_INT, none);
    MPI_File_close(&file);
    CHECK_EQUAL(watch.syncs, syncs);
    stop_watching();
    delete_scratch();
  }
}

SCENARIO(a_full_device_is_reported, ONCE | PROMISE) {
  MPI_File file;
  MPI_File_open(comm, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
  CHECK_CAUSE(MPI_File_write_all(file, data, rank == 0, MPI_INT, none), MPI_ERR_NO_SPACE,
              "/dev/full");
  MPI_Request request;
  MPI_Status status;
  void *large = calloc(1, 2 << 20);
  MPI_File_iwrite(file, large, 2 << 20, MPI_BYTE, &request);
  CHECK_ERROR(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
  CHECK_ERROR(status.MPI_ERROR, MPI_ERR_NO_SPACE);
  free(large);
  CHECK_EQUAL(MPI_File_close(&file), MPI_SUCCESS);
}

SCENARIO(a_limit_on_file_size_is_reported, ONCE | PROMISE) {
  MPI_File file = open_watched(NULL);
  struct rlimit before;
  getrlimit(RLIMIT_FSIZE, &before);
  void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
  const int code = MPI_File_write(file, data, COUNT, MPI_INT, none);
  setrlimit(RLIMIT_FSIZE, &before);
  signal(SIGXFSZ, handler);
  CHECK_CAUSE(code, MPI_ERR_QUOTA, "ulimit -f");
  close_watched(&file);
}

SCENARIO(aggregators_write_whole_stripes, ONCE | PROMISE) {
  if (ranks == 1) return;
  MPI_File file = open_watched("cb_nodes=1 cb_buffer_size=7000 striping_unit=1024");
  interleave(file, 1, 0);
  watch.alignment = 1024;
  MPI_File_write_all(file, data, COUNT, MPI_INT, none);
  CHECK_EQUAL(total_of(watch.writes > 0), 1);
  CHECK_EQUAL(total_of(watch.longest_write), 3072);
  CHECK_EQUAL(total_of(watch.writes), (sizeof data * ranks + 3071) / 3072);
  CHECK_EQUAL(watch.misaligned_writes + watch.reads, 0);
  check_interleaved_ints(0);
  close_watched(&file);
}

/* The scenarios below run from tests/faults. */

/* So that the program also loads on other libraries. */
#pragma weak MPIX_Error_unseen

static MPI_File open_full_device(void) {
  MPI_File file;
  MPI_File_open(comm, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  return file;
}

SCENARIO(unseen_error, ONCE | PROMISE | BY_NAME) {
  MPIX_Error_unseen(MPI_File_delete("/absent", MPI_INFO_NULL));
  MPIX_Error_unseen(MPI_File_write(open_full_device(), data, 1, MPI_INT, none));
}

SCENARIO(unseen_open, ONCE | PROMISE | BY_NAME) {
  MPI_File file;
  MPIX_Error_unseen(MPI_File_open(comm, "/absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
  MPIX_Error_unseen(MPI_File_read(file, data, 1, MPI_INT, none));
}

SCENARIO(freed_request, ONCE | PROMISE | BY_NAME) {
  MPI_Request request;
  MPI_File_iwrite(open_full_device(), data, 1, MPI_INT, &request);
  MPI_Request_free(&request);
}

SCENARIO(forgotten_request, ONCE | PROMISE | BY_NAME) {
  MPI_Request request;
  MPI_File_iwrite(open_full_device(), data, 1, MPI_INT, &request);
}

SCENARIO(forgotten_file, ONCE | PROMISE | BY_NAME) {
  MPI_File file = open_watched(NULL);
  interleave(file, 1, 0);
  MPI_File_write_all(file, data, COUNT, MPI_INT, none);
  delete_scratch();
  watch.sync_error = getenv("SYNC_FAILS") ? EIO : 0;
}

/* $TMPDIR has room for a few pages. */
SCENARIO(small_disk, ONCE | PROMISE | BY_NAME) {
  enum { MANY = 1 << 17 };
  MPI_File file = open_watched(NULL);
  interleave(file, 1, 1);
  int *many = calloc(MANY, sizeof(int));
  CHECK_ERROR(MPI_File_write(file, many, MANY, MPI_INT, none), MPI_ERR_NO_SPACE);
  MPI_File_set_size(file, 0);
  CHECK_ERROR(MPI_File_write_all(file, many, MANY, MPI_INT, none), MPI_ERR_NO_SPACE);
  CHECK_ERROR(MPI_File_preallocate(file, 1 << 24), MPI_ERR_NO_SPACE);
  free(many);
  close_watched(&file);
}

/* The write takes many rounds, and only the last fails. */
SCENARIO(forgotten_collective_request, ONCE | PROMISE | BY_NAME) {
  MPI_File file = open_watched("cb_buffer_size=256");
  interleave(file, 1, 0);
  delete_scratch();
  watch.write_error = ENOSPC;
  watch.first_bad_offset = (long)sizeof data * ranks - 1;
  MPI_Request request;
  MPI_File_iwrite_all(file, data, COUNT, MPI_INT, &request);
}
