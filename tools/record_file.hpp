#pragma once

#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"

namespace transom::tools {

/// The file that all ranks append to and mpiexec reads, as base/tool_records.hpp lays down. It
/// holds the file's lock, and writes whole lines in large pieces.
class RecordFile {
 public:
  explicit RecordFile(const char *path);

  void add(char kind, std::string_view value);
  void flush();
  bool has(char kind, std::string_view value) const;

 private:
  FileDescriptor file_;
  std::string pending_;
};

}  // namespace transom::tools
