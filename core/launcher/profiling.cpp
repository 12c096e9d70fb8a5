#include "launcher/profiling.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <fstream>
#include <map>
#include <sstream>

#include "base/error.hpp"
#include "base/function_ref.hpp"
#include "base/profile_records.hpp"
#include "launcher/console.hpp"
#include "launcher/executable.hpp"

namespace transom::launcher {
namespace {

constexpr std::string_view profiler_library = "libtransom_profiler.so";
constexpr std::string_view page_template = "share/transom/profile.html";
constexpr std::string_view place_of_records = "<!--records-->";

/// Leaves an existing file as it is, in case the job never runs.
void require_writable(const std::string &path) {
  if (path.empty()) return;
  const bool existed = access(path.c_str(), F_OK) == 0;
  const FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666));
  if (!file) fail_system(text("write '", path, "'"));
  if (!existed) unlink(path.c_str());
}

void append_to_path_list(const Options &options, Program &program, const std::string &name,
                         std::string_view item) {
  const Environment own = own_environment();
  Environment environment = inherits_environment(options, program) ? own : Environment{};
  set_variables(environment, options, program, own);
  const std::string &list = environment[name];
  program.surroundings.variables.push_back({name, text(list, list.empty() ? "" : ":", item)});
}

void preload(const Options &options, Program &program, const std::filesystem::path &folder) {
  // The loader splits LD_PRELOAD at spaces too, but not its search path.
  const bool has_space = folder.native().find(' ') != std::string::npos;
  if (has_space) append_to_path_list(options, program, "LD_LIBRARY_PATH", folder.native());
  append_to_path_list(options, program, "LD_PRELOAD",
                      has_space ? text(profiler_library) : (folder / profiler_library).native());
}

void for_each_record(const std::string &path, char kind,
                     FunctionRef<void(std::string_view)> visit) {
  std::ifstream input(path);
  // A last line without its end is from a rank that was killed as it wrote.
  for (std::string line; std::getline(input, line) && !input.eof();) {
    if (line.starts_with(kind)) visit(std::string_view(line).substr(1));
  }
}

/// Writes the records of one kind as a JSON array, between two texts.
void write_result(const std::string &path, std::string_view head, const std::string &records,
                  char kind, std::string_view tail) {
  std::ofstream output(path);
  output << head << '[';
  const char *separator = "\n";
  for_each_record(records, kind, [&](std::string_view record) {
    output << std::exchange(separator, ",\n") << record;
  });
  output << "\n]" << tail;
  output.close();
  if (!output) fail_system(text("write '", path, "'"));
}

}  // namespace

Profiling::Profiling(Options &options, bool has_remote_hosts)
    : page_(options.profile_file),
      trace_(options.trace_file),
      prefix_(std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path()) {
  if (page_ == trace_) fail(ErrorClass::argument, "--profile and --trace need different files");
  require_writable(page_);
  require_writable(trace_);
  for (const auto &part : {prefix_ / "lib" / profiler_library, prefix_ / page_template}) {
    if (access(part.c_str(), R_OK) != 0) fail_system(text("read '", part.native(), "'"));
  }

  if (has_remote_hosts) {
    records_ = std::filesystem::absolute(text(page_.empty() ? trace_ : page_, ".XXXXXX"));
    if (!FileDescriptor(mkstemp(records_.data()))) fail_system(text("write '", records_, "'"));
  } else {
    memory_file_ = FileDescriptor(memfd_create("transom-profile", MFD_CLOEXEC));
    if (!memory_file_) fail_system("make a file for the profile");
    records_ = text("/proc/", getpid(), "/fd/", memory_file_.get());
  }

  const std::chrono::nanoseconds start = std::chrono::system_clock::now().time_since_epoch();
  for (Program &program : options.programs) {
    preload(options, program, prefix_ / "lib");
    auto &variables = program.surroundings.variables;
    variables.push_back({profile_records::file_variable, records_});
    if (!trace_.empty())
      variables.push_back({profile_records::trace_variable, text(start.count())});
  }
}

Profiling::~Profiling() {
  if (!memory_file_) unlink(records_.c_str());
}

bool Profiling::finish(int ranks) const {
  std::map<int, std::uint64_t> dropped_by_rank;
  for_each_record(records_, profile_records::end_of_rank, [&](std::string_view record) {
    std::istringstream fields{std::string(record)};
    if (int rank = 0; fields >> rank) fields >> dropped_by_rank[rank];
  });
  const auto missing = ranks - std::ssize(dropped_by_rank);
  if (missing > 0) {
    say(text(missing == ranks ? "there is no profile" : "the profile is partial", ": ", missing,
             " of ", ranks, " ranks left no records. A rank leaves them in MPI_Finalize, if its ",
             "program is linked dynamically to libmpi_abi"));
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
  contents << std::ifstream(prefix_ / page_template).rdbuf();
  const std::string page = contents.str();
  const auto place = page.find(place_of_records);
  if (place == std::string::npos) fail(ErrorClass::other, page_template, " is damaged");
  write_result(page_, page.substr(0, place), records_, profile_records::totals,
               page.substr(place + place_of_records.size()));
}

void Profiling::write_trace(std::uint64_t dropped) const {
  write_result(trace_, R"({"traceEvents":)", records_, profile_records::event,
               text(R"(,"displayTimeUnit":"ns","otherData":{"droppedEvents":)", dropped, "}}\n"));
}

}  // namespace transom::launcher
