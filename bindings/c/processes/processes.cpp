#include "api/processes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <charconv>
#include <cstring>

#include "api/collectives.hpp"
#include "api/communicators.hpp"
#include "base/settings.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/foreign_values.hpp"
#include "c/processes/parent.hpp"
#include "c/string_results.hpp"
#include "comm/basic_collectives.hpp"
#include "comm/lifecycle.hpp"
#include "processes/lifecycle.hpp"
#include "processes/names.hpp"
#include "processes/port.hpp"
#include "processes/spawn.hpp"

namespace transom::shim {
namespace {

constexpr std::int64_t most_spawned_ranks = 1'000'000;

/// Stale once the program has freed it.
MPI_Comm parent_handle = MPI_COMM_NULL;

std::string value_of(const InfoObject &info, std::string_view key) {
  return std::string(info.get(key).value_or(""));
}

std::string_view checked_name(const char *name, const char *parameter, ErrorClass error_class) {
  if (name == nullptr) fail(ErrorClass::argument, parameter, " is a null pointer");
  if (strnlen(name, MPI_MAX_PORT_NAME) == MPI_MAX_PORT_NAME) {
    fail(error_class, parameter, " is longer than ", MPI_MAX_PORT_NAME - 1, " characters");
  }
  return name;
}

std::string_view checked_port(const char *port_name) {
  return checked_name(port_name, "port_name", ErrorClass::port);
}

processes::Deadline deadline_in(MPI_Info info, std::int64_t default_seconds) {
  const std::string value = normalised(value_of(hints(info), "timeout"));
  if (value.empty()) return processes::after_seconds(static_cast<double>(default_seconds));
  double seconds = -1;
  const char *end = std::from_chars(value.data(), value.data() + value.size(), seconds).ptr;
  if (*end != '\0' || !(seconds >= 0 && seconds <= 1e9)) {
    fail(ErrorClass::info_value, "the info key 'timeout' is '", value,
         "', not a number of seconds");
  }
  return processes::after_seconds(seconds);
}

comm::Communicator &require_root(const CommObject &comm, int root) {
  comm::Communicator &local = require_intra(comm);
  require_peer(local, root, "root", ErrorClass::root);
  return local;
}

/// The root reads its arguments in `open_bridge`, so that its mistakes fail the other ranks too.
void link_at_root(CommObject &comm, int root, ErrorClass error_class, MPI_Comm *newcomm,
                  FunctionRef<FileDescriptor()> open_bridge) {
  *newcomm = MPI_COMM_NULL;
  *newcomm = publish_communicator(
      processes::link_through(require_root(comm, root), root, error_class, open_bridge), comm);
}

processes::SpawnedProgram read_program(const char *command, char **argv, int maxprocs,
                                       MPI_Info handle) {
  if (command == nullptr) fail(ErrorClass::argument, "the command is a null pointer");
  if (maxprocs < 0) fail(ErrorClass::argument, "maxprocs is negative: ", maxprocs);
  const InfoObject &info = hints(handle);
  bootstrap::ChildProgram child{.command = {command},
                                .ranks = maxprocs,
                                .directory = value_of(info, "wdir"),
                                .hosts = value_of(info, info.get("host") ? "host" : "hosts"),
                                .hostfile = value_of(info, "hostfile")};
  for (; argv != MPI_ARGV_NULL && *argv != nullptr; ++argv) child.command.emplace_back(*argv);
  for (const std::string_view assignment : split(info.get("env").value_or(""), "\r\n")) {
    if (assignment.find('=') == std::string_view::npos || assignment.starts_with('=')) {
      fail(ErrorClass::info_value, "the info key 'env' needs NAME=VALUE on each line, not '",
           assignment, "'");
    }
    child.variables.emplace_back(assignment);
  }
  return {std::move(child), value_of(info, "path")};
}

using Programs = std::vector<processes::SpawnedProgram>;

void report_codes(int errcodes[], std::int64_t ranks, int code) {
  if (SpawnSummary *summary = SpawnSummary::behind(errcodes)) {
    *summary = {ranks, code};
  } else if (errcodes != MPI_ERRCODES_IGNORE) {
    std::fill_n(errcodes, ranks, code);
  }
}

void spawn_programs(CommObject &comm, int root, MPI_Comm *intercomm, int errcodes[],
                    FunctionRef<Programs()> read_programs) {
  comm::Communicator &local = require_root(comm, root);
  std::int64_t ranks = 0;
  try {
    link_at_root(comm, root, ErrorClass::spawn, intercomm, [&] {
      Programs programs = read_programs();
      std::erase_if(programs, [](const auto &program) { return program.child.ranks == 0; });
      std::int64_t total = 0;
      for (const auto &program : programs) total += program.child.ranks;
      if (total < 1 || total > most_spawned_ranks) {
        fail(ErrorClass::argument, "a job has 1 to ", most_spawned_ranks, " ranks, not ", total);
      }
      ranks = total;
      return processes::spawn(programs);
    });
  } catch (const Error &error) {
    comm::broadcast_bytes(local, &ranks, sizeof ranks, root);
    report_codes(errcodes, ranks, static_cast<int>(error.error_class()));
    throw;
  }
  ranks = lookup(*intercomm, "intercomm").communicator->peers().size();
  report_codes(errcodes, ranks, MPI_SUCCESS);
}

}  // namespace

void publish_parent() {
  MPI_Comm handle = publish_communicator(processes::take_parent(), nullptr, nullptr, {});
  if (handle == MPI_COMM_NULL) return;
  CommObject &object = lookup(handle, "parent");
  object.labels.name = "MPI_COMM_PARENT";
  object.on_renamed();
  parent_handle = handle;
}

void comm_get_parent(MPI_Comm *parent) {
  const bool is_live =
      handle_table<MPI_Comm>.find(reinterpret_cast<std::uintptr_t>(parent_handle)) != nullptr;
  *parent = is_live ? parent_handle : MPI_COMM_NULL;
}

void comm_spawn(const char *command, char **argv, int maxprocs, MPI_Info info, int root,
                CommObject &comm, MPI_Comm *intercomm, int array_of_errcodes[]) {
  spawn_programs(comm, root, intercomm, array_of_errcodes,
                 [&] { return Programs{read_program(command, argv, maxprocs, info)}; });
}

void comm_spawn_multiple(int count, char **array_of_commands, char ***array_of_argv,
                         const int array_of_maxprocs[], const MPI_Info array_of_info[], int root,
                         CommObject &comm, MPI_Comm *intercomm, int array_of_errcodes[]) {
  spawn_programs(comm, root, intercomm, array_of_errcodes, [&] {
    if (count < 1) fail(ErrorClass::argument, "count is ", count, ", but must be at least 1");
    require_pointer(array_of_commands, "array_of_commands");
    require_pointer(array_of_maxprocs, "array_of_maxprocs");
    require_pointer(array_of_info, "array_of_info");
    Programs programs;
    for (int at = 0; at < count; ++at) {
      char **argv = array_of_argv != MPI_ARGVS_NULL ? array_of_argv[at] : MPI_ARGV_NULL;
      programs.push_back(
          read_program(array_of_commands[at], argv, array_of_maxprocs[at], array_of_info[at]));
    }
    return programs;
  });
}

void open_port(const InfoObject &info, char *port_name) {
  const std::string name =
      processes::open_port({.ip_address = normalised(value_of(info, "ip_address")),
                            .ip_port = normalised(value_of(info, "ip_port"))});
  copy_string(name, port_name, MPI_MAX_PORT_NAME);
}

void close_port(const char *port_name) { processes::close_port(checked_port(port_name)); }

void comm_accept(const char *port_name, MPI_Info info, int root, CommObject &comm,
                 MPI_Comm *newcomm) {
  link_at_root(comm, root, ErrorClass::port, newcomm, [&] {
    return processes::accept_at_port(checked_port(port_name), deadline_in(info, 0));
  });
}

void comm_connect(const char *port_name, MPI_Info info, int root, CommObject &comm,
                  MPI_Comm *newcomm) {
  link_at_root(comm, root, ErrorClass::port, newcomm, [&] {
    return processes::call_port(checked_port(port_name),
                                deadline_in(info, settings::connect_timeout.value()));
  });
}

void comm_join(int fd, MPI_Comm *intercomm) {
  // A communicator of its own, since other threads may be in collectives on MPI_COMM_SELF.
  comm::Communicator alone(comm::self().group(), comm::new_context());
  *intercomm = MPI_COMM_NULL;
  if (struct stat status{}; fstat(fd, &status) != 0 || !S_ISSOCK(status.st_mode)) {
    fail(ErrorClass::argument, "fd is ", fd, ", which is not a socket");
  }
  const auto open_bridge = [=] {
    FileDescriptor copy(fcntl(fd, F_DUPFD_CLOEXEC, 0));
    if (!copy) fail_system("duplicate the socket");
    return copy;
  };
  *intercomm =
      publish_communicator(processes::link_through(alone, 0, ErrorClass::other, open_bridge),
                           lookup(MPI_COMM_SELF, "MPI_COMM_SELF"));
}

void comm_disconnect(MPI_Comm *comm) {
  CommObject &object = lookup(*comm, "comm");
  if (object.is_predefined()) {
    fail(ErrorClass::communicator, "a predefined communicator cannot be disconnected");
  }
  // Past this, every rank has completed its own communication on it.
  barrier({}, object);
  comm_free(comm);
}

void publish_name(const char *service_name, const InfoObject & /*info*/, const char *port_name) {
  processes::publish_name(checked_name(service_name, "service_name", ErrorClass::service),
                          checked_port(port_name));
}

void lookup_name(const char *service_name, const InfoObject & /*info*/, char *port_name) {
  copy_string(processes::look_up_name(checked_name(service_name, "service_name", ErrorClass::name)),
              port_name, MPI_MAX_PORT_NAME);
}

void unpublish_name(const char *service_name, const InfoObject & /*info*/, const char *port_name) {
  processes::unpublish_name(checked_name(service_name, "service_name", ErrorClass::service),
                            checked_port(port_name));
}

}  // namespace transom::shim
