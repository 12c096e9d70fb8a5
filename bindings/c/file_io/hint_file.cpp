#include "c/file_io/hint_file.hpp"

#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>

#include "base/text.hpp"
#include "c/environment/job.hpp"

namespace transom::shim {
namespace {

InfoObject read_hint_file(const char *path) {
  InfoObject info;
  std::ifstream file(path);
  // Other libraries run without the file, so its absence is no error.
  if (!file) print_report(text("cannot read '", path, "', which ROMIO_HINTS names"));
  for (std::string line; std::getline(file, line);) {
    std::string key;
    std::string value;
    if (std::istringstream(line) >> key >> value && !key.starts_with('#') &&
        !info.get(normalised(key))) {
      info.set(normalised(key), value);
    }
  }
  return info;
}

}  // namespace

const InfoObject *hints_from_file() {
  const char *path = std::getenv("ROMIO_HINTS");
  if (path == nullptr || *path == '\0') return nullptr;
  static std::mutex mutex;
  static auto &files = *new std::map<std::string, InfoObject>;
  const std::lock_guard guard(mutex);
  auto found = files.find(path);
  if (found == files.end()) found = files.emplace(path, read_hint_file(path)).first;
  return &found->second;
}

}  // namespace transom::shim
