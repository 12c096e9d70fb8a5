#include <sched.h>
#include <sys/utsname.h>

#include <ctime>
#include <fstream>
#include <set>

#include "api/environment.hpp"
#include "c/info/info_object.hpp"
#include "c/string_results.hpp"

namespace transom::shim {
namespace {

double seconds(const timespec &time) {
  constexpr double nanosecond = 1e-9;
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * nanosecond;
}

/// Whether all the processors give one answer in this file of their topology.
bool have_one(const cpu_set_t &processors, const char *file) {
  std::set<std::string> answers;
  for (int processor = 0; processor < CPU_SETSIZE && answers.size() < 2; ++processor) {
    if (!CPU_ISSET(processor, &processors)) continue;
    std::ifstream input(text("/sys/devices/system/cpu/cpu", processor, "/topology/", file));
    std::string answer;
    if (!(input >> answer)) return false;
    answers.insert(answer);
  }
  return answers.size() == 1;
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

void get_hw_resource_info(MPI_Info *hw_info) {
  cpu_set_t processors{};
  if (sched_getaffinity(0, sizeof processors, &processors) != 0) {
    fail_system("read the processors that this process may use");
  }
  const auto spelling = [](bool value) { return value ? "true" : "false"; };
  InfoObject info;
  info.set("hwloc://Machine", "true");
  info.set("hwloc://Package", spelling(have_one(processors, "physical_package_id")));
  info.set("hwloc://Core", spelling(have_one(processors, "thread_siblings_list")));
  info.set("hwloc://PU", spelling(CPU_COUNT(&processors) == 1));
  *hw_info = publish_info(std::move(info));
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
