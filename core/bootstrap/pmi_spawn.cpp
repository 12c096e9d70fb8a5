#include "bootstrap/pmi_spawn.hpp"

#include <sys/mman.h>
#include <sys/socket.h>

#include <array>

#include "base/error.hpp"
#include "base/sockets.hpp"
#include "base/tool_records.hpp"
#include "bootstrap/pmi_message.hpp"

namespace transom::bootstrap {
namespace {

/// Releases of Hydra differ on backslashes, and none takes the others.
std::string line_of(std::string_view name, std::string_view value) {
  if (value.empty() || value.find_first_of("\n\\") != std::string_view::npos) {
    fail(ErrorClass::spawn, "this launcher cannot pass on the word '", value,
         "', which is empty or holds a backslash or a line feed");
  }
  return text(name, '=', value, '\n');
}

std::string lines_of(const ChildProgram &program) {
  std::vector<std::string> words = program.variables;
  if (!words.empty()) words.insert(words.begin(), "/usr/bin/env");
  words.insert(words.end(), program.command.begin(), program.command.end());
  std::string lines = line_of("execname", words[0]) + text("argcnt=", words.size() - 1, '\n');
  for (std::size_t at = 1; at < words.size(); ++at) lines += line_of(text("arg", at), words[at]);
  return lines;
}

std::string hints_of(const ChildProgram &program) {
  std::string lines;
  int count = 0;
  for (const auto &[key, value] : {std::pair("wdir", program.directory),
                                   {"hosts", program.hosts},
                                   {"hostfile", program.hostfile}}) {
    if (value.empty()) continue;
    lines += line_of(text("info_key_", count), key) + line_of(text("info_val_", count), value);
    ++count;
  }
  return text("info_num=", count, '\n', lines);
}

}  // namespace

std::string hydra_spawn_request(std::span<const ChildProgram> programs, const std::string &port) {
  std::string request;
  for (std::size_t at = 0; at < programs.size(); ++at) {
    request += text("mcmd=spawn\nnprocs=", programs[at].ranks, "\ntotspawns=", programs.size(),
                    "\nspawnssofar=", at + 1, '\n', lines_of(programs[at]));
    if (at == 0) {
      request += text("preput_num=1\npreput_key_0=", parent_port_key,
                      "\npreput_val_0=", encode_value(port), '\n');
    }
    request += hints_of(programs[at]) + "endcmd\n";
  }
  request.pop_back();
  return request;
}

FileDescriptor ask_mpiexec_to_spawn(int socket, std::span<const ChildProgram> programs,
                                    const std::string &port) {
  std::vector<std::string> inherited;
  for (char **entry = environ; *entry != nullptr; ++entry) {
    // The records name ranks without their job.
    if (!std::string_view(*entry).starts_with(tool_records::profile_variable)) {
      inherited.emplace_back(*entry);
    }
  }
  std::vector<ChildProgram> complete(programs.begin(), programs.end());
  for (ChildProgram &program : complete) {
    program.variables.insert(program.variables.begin(), inherited.begin(), inherited.end());
    program.variables.push_back(text(parent_port_variable, '=', port));
  }
  const std::string encoded = encode_programs(complete);
  const FileDescriptor request(memfd_create("transom-spawn", MFD_CLOEXEC));
  if (!request || write(request.get(), encoded.data(), encoded.size()) != std::ssize(encoded)) {
    fail_system("write a request for mpiexec");
  }

  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    fail_system("create a socket");
  }
  FileDescriptor ours(ends[0]);
  const FileDescriptor theirs(ends[1]);
  if (!send_with_descriptors(socket, text(spawn_command, '\n'),
                             std::array{request.get(), theirs.get()})) {
    fail_system("write to the launcher");
  }
  return ours;
}

}  // namespace transom::bootstrap
