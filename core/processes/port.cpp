#include "processes/port.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>

#include "base/settings.hpp"
#include "base/sockets.hpp"
#include "processes/tcp.hpp"
#include "transport/processes.hpp"

namespace transom::processes {
namespace {

// A name is "transom-SOCKET/SECRETS", and then perhaps "/TCP_PORT/ADDRESS,ADDRESS".
constexpr std::string_view name_prefix = "transom-";
constexpr std::size_t secret_digits = 32;
constexpr std::size_t most_addresses = 12;
/// Callers speak as soon as they connect, so only strangers pile up.
constexpr std::size_t most_silent_callers = 32;

bool say(const FileDescriptor &connection, std::string_view bytes) {
  return send(connection.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

/// Reads towards the length of a secret. False if the connection has ended.
bool read_secret(const FileDescriptor &connection, std::string &received) {
  std::array<char, secret_digits> buffer{};
  const ssize_t length =
      recv(connection.get(), buffer.data(), secret_digits - received.size(), MSG_DONTWAIT);
  if (length > 0) received.append(buffer.data(), length);
  return length > 0 || (length < 0 && (errno == EAGAIN || errno == EINTR));
}

/// Takes as long for any guess.
bool is_secret(std::string_view guess, std::string_view secret) {
  int difference = 0;
  for (std::size_t at = 0; at < secret_digits; ++at) difference |= guess[at] ^ secret[at];
  return difference == 0;
}

struct Attempt {
  FileDescriptor connection;
  bool is_tcp = false;
  bool has_spoken = false;
  std::string received{};
};

std::vector<Attempt> begin_calls(const std::vector<std::string_view> &fields) {
  std::vector<Attempt> attempts;
  if (FileDescriptor local = connect_to(fields[0], SOCK_STREAM)) {
    if (!is_same_user(local)) fail(ErrorClass::port, "the port belongs to another user");
    attempts.push_back({std::move(local)});
  } else if (fields.size() == 2) {
    fail(ErrorClass::port,
         "the port is closed, or it is on another machine and its owner runs without "
         "TRANSOM_PORTS=network");
  } else {
    for (const std::string_view address : split(fields[3], ",")) {
      FileDescriptor connection = tcp::call(std::string(address), std::string(fields[2]));
      if (connection) attempts.push_back({std::move(connection), true});
    }
  }
  return attempts;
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
    : secrets_(random_digits(2 * secret_digits)), name_(text(name_prefix, random_digits(24))) {
  local_listener_ = listen_at(name_, SOCK_STREAM | SOCK_NONBLOCK);
  name_ += text('/', secrets_);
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
  for (std::size_t at = 0; at < std::min(addresses.size(), most_addresses); ++at) {
    name_ += text(at == 0 ? '/' : ',', addresses[at]);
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
  if (callers_.size() == most_silent_callers) callers_.pop_front();
  callers_.push_back({std::move(connection)});
}

/// Takes the caller's connection away unless it has more to say, and returns it if it is accepted.
FileDescriptor Port::hear(Caller &caller) const {
  const bool is_open = read_secret(caller.connection, caller.received);
  if (is_open && caller.received.size() < secret_digits) return {};
  FileDescriptor connection = std::move(caller.connection);
  if (!is_open || !is_secret(caller.received, secrets_) ||
      !say(connection, std::string_view(secrets_).substr(secret_digits))) {
    return {};
  }
  pollfd wanted{connection.get(), POLLIN, 0};
  await_events({&wanted, 1}, std::nullopt, "for a caller to confirm");
  char confirmation = 0;
  if (recv(connection.get(), &confirmation, 1, MSG_DONTWAIT) != 1) return {};
  return connection;
}

FileDescriptor Port::accept(Deadline deadline, int alarm, std::string_view subject) {
  const std::lock_guard guard(mutex_);
  for (;;) {
    std::vector<pollfd> wanted{
        {alarm, POLLIN, 0}, {local_listener_.get(), POLLIN, 0}, {tcp_listener_.get(), POLLIN, 0}};
    for (const Caller &caller : callers_) wanted.push_back({caller.connection.get(), POLLIN, 0});
    if (!is_closed_ && (!await_events(wanted, deadline, subject) || wanted[0].revents != 0))
      return {};
    if (is_closed_) fail(ErrorClass::port, "another thread has closed the port");

    FileDescriptor bridge;
    for (std::size_t at = 0; at < callers_.size() && !bridge; ++at) {
      if (wanted[3 + at].revents != 0) bridge = hear(callers_[at]);
    }
    std::erase_if(callers_, [](const Caller &caller) { return !caller.connection; });
    if (bridge) return bridge;
    if (wanted[1].revents != 0) take_call(local_listener_);
    if (wanted[2].revents != 0) take_call(tcp_listener_);
  }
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
      fields[1].size() != 2 * secret_digits) {
    fail(ErrorClass::port, "'", name.substr(0, name.find('/')),
         "' is not a whole name that MPI_Open_port has given");
  }
  // All addresses are tried at once, since some may lead nowhere, or to another machine.
  for (std::vector<Attempt> attempts = begin_calls(fields); !attempts.empty();) {
    std::vector<pollfd> wanted;
    wanted.reserve(attempts.size());
    for (const Attempt &each : attempts) {
      wanted.push_back(
          {each.connection.get(), static_cast<short>(each.has_spoken ? POLLIN : POLLOUT), 0});
    }
    if (!await_events(wanted, deadline, "for the port's owner to accept")) {
      fail(ErrorClass::port,
           "nobody accepted in time; the info key 'timeout' or TRANSOM_CONNECT_TIMEOUT gives more");
    }
    for (std::size_t at = 0; at < attempts.size(); ++at) {
      auto &[connection, is_tcp, has_spoken, received] = attempts[at];
      if (wanted[at].revents == 0) continue;
      // An address such as a container bridge's may lead back to this machine. A port would refuse
      // that call, and another user who listens there must not hear the secret.
      if (is_tcp && !has_spoken && tcp::is_from_this_machine(connection)) {
        connection = {};
        continue;
      }
      const bool is_open = std::exchange(has_spoken, true)
                               ? read_secret(connection, received)
                               : say(connection, fields[1].substr(0, secret_digits));
      if (is_open && received.size() < secret_digits) continue;
      FileDescriptor finished = std::move(connection);
      if (is_open && is_secret(received, fields[1].substr(secret_digits)) && say(finished, "+"))
        return finished;
    }
    std::erase_if(attempts, [](const Attempt &each) { return !each.connection; });
  }
  fail(ErrorClass::port, "the port has been closed, is out of reach, or has refused this name");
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
