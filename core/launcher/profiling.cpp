#include "launcher/profiling.hpp"

#include <fcntl.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "base/error.hpp"
#include "base/tool_records.hpp"
#include "launcher/console.hpp"

namespace transom::launcher {
namespace {

constexpr std::chrono::seconds time_to_write{3};
constexpr std::string_view page_template = "share/transom/profile.html";
constexpr std::string_view place_of_records = "<!--records-->";

/// Leaves an existing file as it is, in case the job never runs.
std::string writable(const std::string &path) {
  if (path.empty()) return path;
  const bool existed = access(path.c_str(), F_OK) == 0;
  // Some file systems mark every file executable, so the names of results are let through.
  if (access(path.c_str(), X_OK) == 0 && !path.ends_with(".html") && !path.ends_with(".json") &&
      !std::filesystem::is_directory(path)) {
    fail(ErrorClass::argument, "'", path,
         "' is a program, and would be overwritten: --profile and --trace take the name of their "
         "result first");
  }
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (!file) fail_system(text("write '", path, "'"));
  if (!existed) unlink(path.c_str());
  return path;
}

/// Writes the records of one kind as a JSON array, between two texts.
void write_result(const std::string &path, std::string_view head, const PreloadedTool &tool,
                  char kind, std::string_view tail) {
  std::ofstream output(path);
  output << head << '[';
  const char *separator = "\n";
  tool.for_each_record(
      kind, [&](std::string_view record) { output << std::exchange(separator, ",\n") << record; });
  output << "\n]" << tail;
  output.close();
  if (!output) fail_system(text("write '", path, "'"));
}

}  // namespace

Profiling::Profiling(Options &options, int ranks, bool has_remote_hosts)
    : page_(writable(options.profile_file)),
      trace_(writable(options.trace_file)),
      tool_(options, "libtransom_profiler.so", tool_records::profile_variable, has_remote_hosts,
            page_.empty() ? trace_ : page_) {
  if (page_ == trace_) fail(ErrorClass::argument, "--profile and --trace need different files");
  const std::filesystem::path page = install_prefix() / page_template;
  if (access(page.c_str(), R_OK) != 0) fail_system(text("read '", page.native(), "'"));

  const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
  const auto timeout = options.timeout.value_or(std::chrono::milliseconds());
  for (Program &program : options.programs) {
    auto &variables = program.surroundings.variables;
    if (!trace_.empty()) variables.push_back({tool_records::trace_variable, text(start.count())});
    if (timeout.count() > 0)
      variables.push_back({tool_records::deadline_variable, text((start + timeout).count())});
  }
  // The ranks write their records when the time is up, so they must live a little longer.
  if (timeout.count() > 0 && has_remote_hosts) options.timeout = timeout + time_to_write;
  options.on_timeout = [this, ranks] {
    const auto end = std::chrono::steady_clock::now() + time_to_write;
    while (std::ssize(dropped_calls()) < ranks && std::chrono::steady_clock::now() < end)
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
  };
}

std::map<int, std::uint64_t> Profiling::dropped_calls() const {
  std::map<int, std::uint64_t> by_rank;
  tool_.for_each_record(tool_records::end_of_rank, [&](std::string_view record) {
    std::istringstream fields{std::string(record)};
    if (int rank = 0; fields >> rank) fields >> by_rank[rank];
  });
  return by_rank;
}

bool Profiling::finish(int ranks) const {
  const std::map<int, std::uint64_t> dropped_by_rank = dropped_calls();
  const auto missing = ranks - std::ssize(dropped_by_rank);
  if (missing > 0) {
    say(text(missing == ranks ? "there is no profile" : "the profile is partial", ": ", missing,
             " of ", ranks, " ranks left no records. A rank leaves them in MPI_Finalize or at a ",
             "timeout, if its program is linked dynamically to libmpi_abi"));
  }
  if (missing == ranks) return false;

  std::uint64_t dropped = 0;
  for (const auto &[rank, count] : dropped_by_rank) dropped += count;
  if (!page_.empty()) write_page();
  if (!trace_.empty()) write_trace(dropped);
  if (dropped > 0) {
    say(text("the trace lacks the last ", dropped, " calls: raise TRANSOM_TRACE_EVENTS, or trace ",
             "a part of the run with MPI_Pcontrol"));
  }
  return true;
}

void Profiling::write_page() const {
  std::ostringstream contents;
  contents << std::ifstream(install_prefix() / page_template).rdbuf();
  const std::string page = contents.str();
  const auto place = page.find(place_of_records);
  if (place == std::string::npos) fail(ErrorClass::other, page_template, " is damaged");
  write_result(page_, page.substr(0, place), tool_, tool_records::totals,
               page.substr(place + place_of_records.size()));
}

void Profiling::write_trace(std::uint64_t dropped) const {
  write_result(trace_, R"({"traceEvents":)", tool_, tool_records::event,
               text(R"(,"displayTimeUnit":"ns","otherData":{"droppedEvents":)", dropped, "}}\n"));
}

}  // namespace transom::launcher
