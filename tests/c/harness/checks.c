#include <time.h>

#include "harness.h"

void check_equal(const char *file, int line, const char *text, long double actual,
                 long double expected) {
  if (actual != expected) fail_at(file, line, "%s is %.20Lg, not %.20Lg", text, actual, expected);
}

void check_error(const char *file, int line, int code, int error_class, const char *cause) {
  char message[MPI_MAX_ERROR_STRING];
  int actual_class, length;
  MPI_Error_class(code, &actual_class);
  MPI_Error_string(code, message, &length);
  if (actual_class != error_class) {
    fail_at(file, line, "the error class is %d, not %d: %s", actual_class, error_class, message);
  }
  if (!strstr(message, cause)) fail_at(file, line, "'%s' does not say '%s'", message, cause);
}

double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
