#include "launcher/preloaded_tool.hpp"

#include <sys/mman.h>

#include <fstream>

#include "base/error.hpp"
#include "launcher/executable.hpp"

namespace transom::launcher {
namespace {

void append_to_path_list(const Options &options, Program &program, const std::string &name,
                         std::string_view item) {
  const Environment own = own_environment();
  Environment environment = inherits_environment(options, program) ? own : Environment{};
  set_variables(environment, options, program, own);
  const std::string &list = environment[name];
  program.surroundings.variables.push_back({name, text(list, list.empty() ? "" : ":", item)});
}

void preload(const Options &options, Program &program, const std::filesystem::path &library) {
  const std::filesystem::path folder = library.parent_path();
  // The loader splits LD_PRELOAD at spaces too, but not its search path.
  const bool has_space = folder.native().find(' ') != std::string::npos;
  if (has_space) append_to_path_list(options, program, "LD_LIBRARY_PATH", folder.native());
  append_to_path_list(options, program, "LD_PRELOAD",
                      has_space ? library.filename().native() : library.native());
}

}  // namespace

std::filesystem::path install_prefix() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

PreloadedTool::PreloadedTool(Options &options, std::string_view library, const char *file_variable,
                             bool has_remote_hosts, const std::string &shared_name) {
  const std::filesystem::path path = install_prefix() / "lib" / library;
  if (access(path.c_str(), R_OK) != 0) fail_system(text("read '", path.native(), "'"));
  if (has_remote_hosts) {
    records_ = std::filesystem::absolute(text(shared_name, ".XXXXXX"));
    if (!FileDescriptor(mkstemp(records_.data()))) fail_system(text("write '", records_, "'"));
  } else {
    memory_file_ = FileDescriptor(memfd_create("transom-records", MFD_CLOEXEC));
    if (!memory_file_) fail_system("make a file for the ranks' records");
    records_ = text("/proc/", getpid(), "/fd/", memory_file_.get());
  }
  for (Program &program : options.programs) {
    preload(options, program, path);
    program.surroundings.variables.push_back({file_variable, records_});
  }
}

PreloadedTool::~PreloadedTool() {
  if (!memory_file_) unlink(records_.c_str());
}

void PreloadedTool::for_each_record(char kind, FunctionRef<void(std::string_view)> visit) const {
  std::ifstream input(records_);
  // A last line without its end is from a rank that was killed as it wrote.
  for (std::string line; std::getline(input, line) && !input.eof();) {
    if (line.starts_with(kind)) visit(std::string_view(line).substr(1));
  }
}

}  // namespace transom::launcher
