// Prints the backtrace of a rank that has crashed. The library's signal handler runs it with a
// heading, the signal's name, and an address and a file for each frame.
#include <cstdio>
#include <string>

#include "base/sites/source_lines.hpp"
#include "base/text.hpp"

int main(int argc, char **argv) {
  using transom::text;
  constexpr int first_frame = 3;
  if (argc < first_frame) return 1;
  std::string report = text(argv[1], " crashed with SIG", argv[2], ":\n");
  for (int index = first_frame; index + 1 < argc; index += 2) {
    const std::string line =
        transom::sites::describe(text("0x", argv[index], ' ', argv[index + 1]));
    report += text("  #", (index - first_frame) / 2, ' ', line, '\n');
    if (line.ends_with(" in main")) break;
  }
  return std::fputs(report.c_str(), stderr) < 0 ? 1 : 0;
}
