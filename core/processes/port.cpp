#include "processes/port.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "base/settings.hpp"
#include "base/sockets.hpp"
#include "processes/tcp.hpp"
#include "transport/processes.hpp"

namespace transom::processes {
namespace {

using Stage = Handshake::Stage;

// A name is "transom-SOCKET/SECRET", and then perhaps "/TCP_PORT/ADDRESS,ADDRESS".
constexpr std::string_view name_prefix = "transom-";
/// Programs built for MPICH have no room for more.
constexpr std::size_t longest_name = 255;
/// Callers speak as soon as they can, so only strangers pile up in silence. The answered are
/// counted apart: they call again if they are dropped, and must not push out one that would not.
constexpr std::ptrdiff_t most_callers_at_a_stage = 32;
/// Past the deadline, for a handshake that has begun. Otherwise a short timeout would admit nobody.
constexpr std::chrono::milliseconds grace{500};
constexpr std::chrono::milliseconds nap_between_turns{10};

bool has_passed(Deadline deadline) { return deadline && Clock::now() >= *deadline; }

bool has_ended(const Handshake &call) { return call.stage() == Stage::failed; }
bool is_answered(const Handshake &call) { return call.stage() == Stage::awaiting_proof; }

std::vector<Handshake> begin_calls(const std::vector<std::string_view> &fields) {
  std::vector<Handshake> calls;
  if (FileDescriptor local = connect_to(fields[0], SOCK_STREAM)) {
    if (!is_same_user(local)) fail(ErrorClass::port, "the port belongs to another user");
    calls.emplace_back(Handshake::Role::caller, std::move(local), false);
  } else if (fields.size() == 2) {
    fail(ErrorClass::port,
         "the port is closed, or it is on another machine and its owner runs without "
         "TRANSOM_PORTS=network");
  } else {
    for (const std::string_view address : split(fields[3], ",")) {
      FileDescriptor connection = tcp::call(std::string(address), std::string(fields[2]));
      if (connection) calls.emplace_back(Handshake::Role::caller, std::move(connection), true);
    }
  }
  return calls;
}

[[noreturn]] void fail_as_too_late() {
  fail(ErrorClass::port,
       "nobody accepted in time; the info key 'timeout' or TRANSOM_CONNECT_TIMEOUT gives more");
}

/// All addresses are tried at once, since some may lead nowhere, or to another machine.
Handshake find_owner(const std::vector<std::string_view> &fields, Deadline deadline) {
  for (std::vector<Handshake> calls = begin_calls(fields); !calls.empty();) {
    std::vector<pollfd> wanted;
    wanted.reserve(calls.size());
    for (const Handshake &call : calls) wanted.push_back(call.awaited());
    if (!await_events(wanted, deadline, "for the port's owner to accept")) fail_as_too_late();
    for (std::size_t at = 0; at < calls.size(); ++at) {
      Handshake &call = calls[at];
      if (wanted[at].revents == 0) continue;
      // An address such as a container bridge's may lead back to this machine, where any user may
      // listen, and a port would refuse the call.
      const bool is_new = call.is_tcp() && call.stage() == Stage::challenging;
      if (is_new && tcp::is_from_this_machine(call.connection())) {
        call.give_up();
      } else {
        call.advance(fields[1]);
      }
      if (call.stage() == Stage::proven) return std::move(call);
    }
    std::erase_if(calls, has_ended);
  }
  fail(ErrorClass::port, "the port has been closed, is out of reach, or has refused this name");
}

/// The owner is in accept(), or has hung up on leaving it, so this needs no deadline.
bool is_admitted(const FileDescriptor &connection) {
  pollfd wanted{connection.get(), POLLIN, 0};
  await_events({&wanted, 1}, std::nullopt, "for the port's owner to admit it");
  char verdict = 0;
  return recv(connection.get(), &verdict, 1, MSG_DONTWAIT) == 1;
}

struct OpenPorts {
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<Port>, std::less<>> by_name;
};

OpenPorts &open_ports() {
  static auto *ports = new OpenPorts;
  return *ports;
}

std::shared_ptr<Port> find_port(std::string_view name) {
  const std::lock_guard guard(open_ports().mutex);
  const auto found = open_ports().by_name.find(normalised(name));
  if (found == open_ports().by_name.end()) {
    // The rest of a real name is secret, and errors end up in logs.
    fail(ErrorClass::port, "this process has no open port named '", name.substr(0, name.find('/')),
         "'");
  }
  return found->second;
}

}  // namespace

Port::Port(PortOptions options)
    : secret_(random_digits(secret_digits)), name_(text(name_prefix, random_digits(24))) {
  local_listener_ = listen_at(name_, SOCK_STREAM | SOCK_NONBLOCK);
  name_ += text('/', secret_);
  if (!options.serves_other_machines && options.ip_address.empty() && options.ip_port.empty() &&
      static_cast<settings::Ports>(settings::ports.value()) != settings::Ports::network &&
      !transport::has_other_machines()) {
    return;
  }
  const std::vector<std::string> addresses =
      options.ip_address.empty() ? tcp::own_addresses() : std::vector{options.ip_address};
  if (addresses.empty()) return;
  tcp_listener_ = tcp::listen_on(options.ip_address, options.ip_port);
  name_ += text('/', options.ip_port);
  char separator = '/';
  for (const std::string &address : addresses) {
    if (name_.size() + 1 + address.size() > longest_name) continue;
    name_ += text(std::exchange(separator, ','), address);
  }
}

void Port::take_call(const FileDescriptor &listener) {
  FileDescriptor connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!connection && (errno == EMFILE || errno == ENFILE)) fail_system("accept a connection");
  const bool is_local = &listener == &local_listener_;
  // Only the Unix socket can tell who calls from this machine.
  if (!connection || (is_local ? !is_same_user(connection) : tcp::is_from_this_machine(connection)))
    return;
  if (!is_local) tcp::tune(connection);
  for (const Stage stage : {Stage::awaiting_challenge, Stage::awaiting_proof}) {
    if (std::ranges::count(callers_, stage, &Handshake::stage) >= most_callers_at_a_stage)
      callers_.erase(std::ranges::find(callers_, stage, &Handshake::stage));
  }
  callers_.emplace_back(Handshake::Role::port, std::move(connection), !is_local);
}

FileDescriptor Port::await_caller(Deadline deadline, int alarm, std::string_view subject) {
  const Deadline last_moment = deadline ? Deadline(*deadline + grace) : std::nullopt;
  while (!has_passed(last_moment)) {
    std::vector<pollfd> wanted{
        {alarm, POLLIN, 0}, {local_listener_.get(), POLLIN, 0}, {tcp_listener_.get(), POLLIN, 0}};
    for (const Handshake &caller : callers_) wanted.push_back(caller.awaited());
    const Deadline limit = std::ranges::any_of(callers_, is_answered) ? last_moment : deadline;
    if (is_closed_ || !await_events(wanted, limit, subject) || wanted[0].revents != 0 || is_closed_)
      break;

    FileDescriptor bridge;
    for (std::size_t at = 0; at < callers_.size() && !bridge; ++at) {
      if (wanted[3 + at].revents != 0) callers_[at].advance(secret_);
      if (callers_[at].stage() == Stage::proven) bridge = callers_[at].conclude(secret_);
    }
    std::erase_if(callers_, has_ended);
    if (bridge) return bridge;
    if (wanted[1].revents != 0) take_call(local_listener_);
    if (wanted[2].revents != 0) take_call(tcp_listener_);
  }
  return {};
}

FileDescriptor Port::accept(Deadline deadline, int alarm, std::string_view subject) {
  std::unique_lock turn(mutex_, std::defer_lock);
  while (!turn.try_lock()) {
    if (has_passed(deadline)) return {};
    await_events({}, Clock::now() + nap_between_turns, subject);
  }
  // These may be past giving up, and must not wait for the next accept().
  const auto hang_up = [&] { std::erase_if(callers_, is_answered); };
  FileDescriptor bridge;
  try {
    bridge = await_caller(deadline, alarm, subject);
  } catch (...) {
    hang_up();
    throw;
  }
  hang_up();
  if (!bridge && is_closed_) fail(ErrorClass::port, "another thread has closed the port");
  return bridge;
}

void Port::close() {
  is_closed_ = true;
  // This wakes accept(), and holds even if a child of a fork has the descriptors too.
  shutdown(local_listener_.get(), SHUT_RDWR);
  shutdown(tcp_listener_.get(), SHUT_RDWR);
}

FileDescriptor call_port(std::string_view name, Deadline deadline) {
  const std::string tidy_name = normalised(name);
  const std::vector<std::string_view> fields = split(tidy_name, "/");
  if (!tidy_name.starts_with(name_prefix) || (fields.size() != 2 && fields.size() != 4) ||
      fields[1].size() != secret_digits) {
    fail(ErrorClass::port, "'", name.substr(0, name.find('/')),
         "' is not a whole name that MPI_Open_port has given");
  }
  do {
    FileDescriptor bridge = find_owner(fields, deadline).conclude(fields[1]);
    if (bridge && is_admitted(bridge)) return bridge;
  } while (!has_passed(deadline));
  fail_as_too_late();
}

std::string open_port(PortOptions options) {
  const auto port = std::make_shared<Port>(std::move(options));
  const std::lock_guard guard(open_ports().mutex);
  open_ports().by_name[port->name()] = port;
  return port->name();
}

FileDescriptor accept_at_port(std::string_view name, Deadline deadline) {
  FileDescriptor bridge = find_port(name)->accept(deadline, -1, "for a job to connect");
  if (!bridge) fail(ErrorClass::port, "nobody connected within the info key 'timeout'");
  return bridge;
}

void close_port(std::string_view name) {
  const std::shared_ptr<Port> port = find_port(name);
  port->close();
  const std::lock_guard guard(open_ports().mutex);
  open_ports().by_name.erase(port->name());
}

void close_all_ports() {
  const std::lock_guard guard(open_ports().mutex);
  for (const auto &[name, port] : std::exchange(open_ports().by_name, {})) port->close();
}

}  // namespace transom::processes
