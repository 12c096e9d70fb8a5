#include <sys/utsname.h>

#include <ctime>

#include "api/environment.hpp"
#include "c/string_results.hpp"

namespace transom::shim {
namespace {

double seconds(const timespec &time) {
  constexpr double nanosecond = 1e-9;
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * nanosecond;
}

}  // namespace

void get_version(int *version, int *subversion) {
  *version = MPI_VERSION;
  *subversion = MPI_SUBVERSION;
}

void get_library_version(char *version, int *resultlen) {
  *resultlen = copy_string("Transom " TRANSOM_VERSION, version, MPI_MAX_LIBRARY_VERSION_STRING);
}

void get_processor_name(char *name, int *resultlen) {
  utsname system{};
  if (uname(&system) != 0) fail_system("read the host's name");
  *resultlen = copy_string(system.nodename, name, MPI_MAX_PROCESSOR_NAME);
}

double wtime() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return seconds(now);
}

double wtick() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC, &resolution);
  return seconds(resolution);
}

}  // namespace transom::shim
