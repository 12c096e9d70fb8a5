#include "launcher/options.hpp"

#include "fuzzer.hpp"
#include "launcher/hosts.hpp"

using namespace transom::launcher;

void try_input(std::string_view input) {
  ignoring_errors([&] { parse_hostfile(input); });
  std::vector<std::string> arguments(1);
  for (const char letter : input) {
    if (letter == ' ' || letter == '\0') {
      arguments.emplace_back();
    } else {
      arguments.back() += letter;
    }
  }
  const Options options = parse_options(arguments);
  if (options.mode != Mode::run) return;
  for (const Program &program : options.programs) require(!program.command.empty());
}
