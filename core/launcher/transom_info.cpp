#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/settings.hpp"
#include "bootstrap/clients.hpp"
#include "launcher/remote_launch.hpp"
#include "launcher/words.hpp"
#include "memory/lifecycle.hpp"
#include "transport/network/fabric.hpp"

namespace transom::launcher {
namespace {

void print_row(std::string_view name, std::string_view value) {
  std::printf("  %-32s %s\n", text(name).c_str(), printable(value).c_str());
}

std::string limit_on(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  const auto spell = [](rlim_t value) { return value == RLIM_INFINITY ? "none" : text(value); };
  return text(spell(limit.rlim_cur), " (hard limit: ", spell(limit.rlim_max), ")");
}

std::string kernel_value(const char *path) {
  const FileDescriptor file(open(path, O_RDONLY | O_CLOEXEC));
  std::array<char, 32> value{};
  if (!file || read(file.get(), value.data(), value.size() - 1) <= 0) return "unknown";
  return normalised(value.data());
}

void print_build() {
  std::puts("Build");
  print_row("MPI standard", "5.0, with the standard ABI (libmpi_abi.so.1)");
  print_row("Compiler", TRANSOM_COMPILER);
  print_row("Languages", TRANSOM_LANGUAGES);
  print_row("Optional libraries", TRANSOM_OPTIONAL_LIBRARIES);
}

/// False if the environment gives a setting a value that MPI_Init would refuse.
bool print_settings() {
  std::puts("\nSettings");
  bool are_valid = true;
  for (Setting *setting : settings::all()) {
    std::string value = setting->spelling();
    const char *given = std::getenv(setting->name());
    try {
      if (given != nullptr && !normalised(given).empty()) {
        setting->assign(given);
        value = text(setting->spelling(), " (default: ", value, ")");
      }
    } catch (const Error &error) {
      value = text("invalid: ", error.what());
      are_valid = false;
    }
    print_row(setting->name(), value);
    std::printf("      %s\n", setting->description());
  }
  return are_valid;
}

void print_machine() {
  std::puts("\nThis machine");
  cpu_set_t usable;
  const bool is_known = sched_getaffinity(0, sizeof usable, &usable) == 0;
  print_row("Usable processors", is_known ? text(CPU_COUNT(&usable)) : "unknown");
  print_row("Page adoption", memory::describe_adoption_support());
  print_row("UCX", transport::describe_ucx_support());
  print_row("PMIx", bootstrap::describe_pmix_support());
  const auto remote = find_remote_launcher();
  print_row("Launcher for other hosts", remote ? remote->path : "none on PATH");
  print_row("Open files", limit_on(RLIMIT_NOFILE));
  print_row("vm.max_map_count", kernel_value("/proc/sys/vm/max_map_count"));
}

}  // namespace
}  // namespace transom::launcher

int main(int argc, char **argv) {
  using namespace transom::launcher;
  constexpr const char *usage =
      "Usage: transom-info [--version | --help]\n"
      "Prints what this build has, every setting, and what this machine allows.\n";
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (option == "--help" || option == "-h") return std::fputs(usage, stdout) < 0 ? 1 : 0;
  if (argc > 2 || (argc == 2 && option != "--version")) {
    std::fprintf(stderr, "transom-info: unknown option '%s'\n%s", argv[argc - 1], usage);
    return 2;
  }
  std::puts("Transom " TRANSOM_VERSION);
  if (option == "--version") return 0;
  std::puts("");
  print_build();
  const bool are_settings_valid = print_settings();
  print_machine();
  return are_settings_valid ? 0 : 1;
}
