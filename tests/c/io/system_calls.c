#undef _FORTIFY_SOURCE
#include "system_calls.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"

Watch watch;
static struct stat watched;
static atomic_bool is_watching;

void start_watching(void) {
  memset(&watch, 0, sizeof watch);
  CHECK(stat(scratch_path(), &watched) == 0);
  is_watching = true;
}

void stop_watching(void) { is_watching = false; }

static bool is_watched(int descriptor) {
  struct stat status;
  return is_watching && fstat(descriptor, &status) == 0 && status.st_ino == watched.st_ino &&
         status.st_dev == watched.st_dev;
}

static int fail_with(int code) {
  errno = code;
  return -1;
}

static size_t at_most(size_t bytes, long most) {
  return most > 0 && bytes > (size_t)most ? (size_t)most : bytes;
}

ssize_t pwrite(int descriptor, const void *from, size_t bytes, off_t offset) {
  if (is_watched(descriptor)) {
    if (watch.writes++ % 2 == 0 && watch.most_bytes) return fail_with(EINTR);
    if (watch.write_error && offset >= watch.first_bad_offset) return fail_with(watch.write_error);
    if (watch.write_error) bytes = at_most(bytes, watch.first_bad_offset - offset);
    if (watch.alignment && offset % watch.alignment != 0) watch.misaligned_writes++;
    if ((long)bytes > watch.longest_write) watch.longest_write = (long)bytes;
    bytes = at_most(bytes, watch.most_bytes);
  }
  return syscall(SYS_pwrite64, descriptor, from, bytes, offset);
}

ssize_t pread(int descriptor, void *to, size_t bytes, off_t offset) {
  if (is_watched(descriptor)) {
    if (watch.reads++ % 2 == 0 && watch.most_bytes) return fail_with(EINTR);
    if (watch.read_error) return fail_with(watch.read_error);
    bytes = at_most(bytes, watch.most_bytes);
  }
  return syscall(SYS_pread64, descriptor, to, bytes, offset);
}

int fdatasync(int descriptor) {
  if (is_watched(descriptor)) {
    watch.syncs++;
    if (watch.sync_error) return fail_with(watch.sync_error);
  }
  return (int)syscall(SYS_fdatasync, descriptor);
}

int close(int descriptor) {
  const int code = is_watched(descriptor) ? watch.close_error : 0;
  const int result = (int)syscall(SYS_close, descriptor);
  return code ? fail_with(code) : result;
}
