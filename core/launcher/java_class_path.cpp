#include "launcher/java_class_path.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

namespace transom::launcher {
namespace {

constexpr auto class_path_options =
    std::to_array<std::string_view>({"-cp", "-classpath", "--class-path"});
/// Their values must not be taken for the main class, after which all words are the program's.
constexpr auto other_options_with_values = std::to_array<std::string_view>(
    {"-p", "--module-path", "--upgrade-module-path", "--add-modules", "--limit-modules",
     "--add-reads", "--add-exports", "--add-opens", "--patch-module", "--enable-native-access",
     "--source"});

}  // namespace

void add_java_bindings(Executable &executable) {
  namespace fs = std::filesystem;
  if (fs::path(executable.path).filename() != "java") return;
  std::error_code unreadable;
  const fs::path prefix =
      fs::read_symlink("/proc/self/exe", unreadable).parent_path().parent_path();
  const fs::path jar = prefix / "share/java/mpi.jar";
  if (!fs::exists(jar, unreadable)) return;

  // An option overrides the variable, whose default is the working directory.
  const auto extend = [&](std::string &list) {
    list += (list.empty() ? ".:" : ":") + jar.native();
  };
  extend(executable.environment["CLASSPATH"]);
  auto &words = executable.arguments;
  for (std::size_t i = 1; i + 1 < words.size() && words[i].find_first_of("-@") == 0; ++i) {
    if (words[i].starts_with("--class-path=")) {
      extend(words[i]);
    } else if (std::ranges::count(class_path_options, words[i]) != 0) {
      extend(words[++i]);
    } else if (std::ranges::count(other_options_with_values, words[i]) != 0) {
      ++i;
    }
  }
}

}  // namespace transom::launcher
