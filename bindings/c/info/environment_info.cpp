#include "c/info/environment_info.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <fstream>

#include "api/info.hpp"
#include "c/info/info_object.hpp"

namespace transom::shim {
namespace {

[[gnu::constructor]] void publish_environment_info() {
  publish_predefined(MPI_INFO_ENV, std::make_shared<InfoObject>());
}

std::vector<std::string> own_command_line() {
  std::ifstream input("/proc/self/cmdline");
  std::vector<std::string> words;
  for (std::string word; std::getline(input, word, '\0');) words.push_back(word);
  return words;
}

InfoObject describe_process(const std::vector<std::string> &words) {
  InfoObject info;
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) info.set(key, value.substr(0, MPI_MAX_INFO_VAL - 1));
  };
  if (!words.empty()) add("command", words.front());
  std::string arguments;
  for (std::size_t index = 1; index < words.size(); ++index) {
    arguments += text(index > 1 ? " " : "", words[index]);
  }
  add("argv", arguments);
  if (const char *ranks = std::getenv("PMI_SIZE")) add("maxprocs", ranks);
  if (utsname system{}; uname(&system) == 0) {
    add("host", system.nodename);
    add("arch", system.machine);
  }
  if (std::array<char, PATH_MAX> path{}; getcwd(path.data(), path.size())) add("wdir", path.data());
  add("mpi_memory_alloc_kinds", memory_kinds);
  return info;
}

}  // namespace

void add_to_environment_info(const char *key, std::string_view value) {
  info_set(lookup(MPI_INFO_ENV, "MPI_INFO_ENV"), key, std::string(value).c_str());
}

void describe_job_in_environment_info(int ranks) {
  for (const auto &[key, value] : describe_process(own_command_line()).entries) {
    add_to_environment_info(key.c_str(), value);
  }
  add_to_environment_info("maxprocs", text(ranks));
}

void info_create_env(int argc, char **argv, MPI_Info *info) {
  const bool is_given = argc > 0 && argv != nullptr;
  *info = publish_info(describe_process(is_given ? std::vector<std::string>(argv, argv + argc)
                                                 : own_command_line()));
}

}  // namespace transom::shim
