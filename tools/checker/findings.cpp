#include "tools/checker/findings.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "base/sites/source_lines.hpp"
#include "base/text.hpp"
#include "base/tool_records.hpp"
#include "tools/record_file.hpp"

namespace transom::checker {
namespace {

struct Findings {
  std::mutex mutex;
  std::string path;
  std::set<std::string> said;
};
Lasting<Findings> findings;

/// A user's names and paths cannot break a line, or steer the terminal.
std::string inert(std::string line) {
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, '?');
  return line;
}

void print(const std::string &message) {
  std::fputs(message.c_str(), stderr);
  std::fflush(stderr);
}

/// The job's file settles which rank prints. Without the file, too many reports are better than
/// none.
void say_once(char kind, const std::string &identity, const std::string &message) {
  const std::lock_guard guard(findings->mutex);
  if (!findings->said.insert(identity).second) return;
  try {
    tools::RecordFile file(findings->path.c_str());
    if (file.has(kind, identity)) return;
    file.add(kind, identity);
    file.flush();
  } catch (const std::exception &error) {
    print(text("Transom check: ", error.what(), '\n'));
  }
  print(message);
}

}  // namespace

bool open_findings(int rank) {
  const char *path = std::getenv(tool_records::check_variable);
  if (path == nullptr) return false;
  findings->path = path;
  try {
    tools::RecordFile file(path);
    file.add(tool_records::checked_rank, text(rank));
    file.flush();
  } catch (const std::exception &error) {
    print(text("Transom check: ", error.what(), '\n'));
  }
  return true;
}

void report(const Finding &finding) {
  std::string message = inert(text("Transom check: ", finding.kind, ' ', finding.place)) + '\n';
  std::multiset<std::string> steps;
  for (const Finding::Step &step : finding.steps) {
    const std::string line = inert(step.action + sites::at_location(step.location));
    message += text("  rank ", step.rank, ": ", line, '\n');
    steps.insert(line);
  }
  std::string identity = finding.kind;
  for (const std::string &line : steps) identity += text("; ", line);
  say_once(tool_records::finding, identity, text(message, "  ", finding.advice, '\n'));
}

void note_limit(std::string_view reason) {
  say_once(tool_records::note, text(reason), text("Transom check: note: ", reason, '\n'));
}

std::string describe_bytes(Run bytes, std::uint64_t base) {
  if (base == 0) return text("addresses ", Hex{bytes.first}, " to ", Hex{bytes.end - 1});
  return text("bytes ", bytes.first - base, " to ", bytes.end - 1 - base);
}

}  // namespace transom::checker
