#include "processes/tcp.hpp"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "base/error.hpp"

namespace transom::processes::tcp {
namespace {

using Resolved = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Resolved resolve(const std::string &address, const std::string &number) {
  addrinfo wanted{};
  wanted.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV;
  wanted.ai_socktype = SOCK_STREAM;
  addrinfo *found = nullptr;
  if (getaddrinfo(address.c_str(), number.c_str(), &wanted, &found) != 0) found = nullptr;
  return {found, freeaddrinfo};
}

FileDescriptor socket_for(const addrinfo &place) {
  return FileDescriptor(socket(place.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void set_option(const FileDescriptor &socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

struct Spelling {
  explicit Spelling(const sockaddr *place) {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> service{};
    getnameinfo(place, place->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6),
                host.data(), host.size(), service.data(), service.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
    address = host.data();
    number = service.data();
    constexpr std::string_view version4_in_version6 = "::ffff:";
    if (address.starts_with(version4_in_version6)) address.erase(0, version4_in_version6.size());
  }

  std::string whole() const { return text(address, ' ', number); }

  std::string address;
  std::string number;
};

/// `ask` is getsockname or getpeername.
Spelling end_of(const FileDescriptor &socket, decltype(&getsockname) ask) {
  sockaddr_storage place{};
  socklen_t size = sizeof place;
  ask(socket.get(), reinterpret_cast<sockaddr *>(&place), &size);
  return Spelling(reinterpret_cast<sockaddr *>(&place));
}

}  // namespace

std::vector<std::string> own_addresses() {
  ifaddrs *first = nullptr;
  if (getifaddrs(&first) != 0) fail_system("list this machine's addresses");
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  std::vector<std::string> addresses;
  for (const ifaddrs *entry = first; entry != nullptr; entry = entry->ifa_next) {
    const int family = entry->ifa_addr != nullptr ? entry->ifa_addr->sa_family : AF_UNSPEC;
    if (family != AF_INET && family != AF_INET6) continue;
    if ((entry->ifa_flags & (IFF_UP | IFF_LOOPBACK)) != IFF_UP) continue;
    std::string address = Spelling(entry->ifa_addr).address;
    // One with a zone means nothing on another machine.
    if (address.find('%') == std::string::npos) addresses.push_back(std::move(address));
  }
  return addresses;
}

FileDescriptor listen_on(const std::string &address, std::string &number) {
  if (number.empty()) number = "0";
  Resolved place = resolve(address.empty() ? "::" : address, number);
  if (!place) {
    fail(ErrorClass::info_value, "ip_address and ip_port must be numeric, not '", address,
         "' and '", number, "'");
  }
  FileDescriptor listener = socket_for(*place);
  if (!listener && address.empty()) return listen_on("0.0.0.0", number);
  set_option(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!listener || bind(listener.get(), place->ai_addr, place->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    fail_system(text("listen on TCP port ", number, address.empty() ? "" : " of ", address));
  }
  number = end_of(listener, getsockname).number;
  return listener;
}

FileDescriptor call(const std::string &address, const std::string &number) {
  const Resolved place = resolve(address, number);
  if (!place) return {};
  FileDescriptor connection = socket_for(*place);
  if (connect(connection.get(), place->ai_addr, place->ai_addrlen) != 0 && errno != EINPROGRESS)
    return {};
  tune(connection);
  return connection;
}

void tune(const FileDescriptor &connection) {
  constexpr int idle_seconds = 30;
  set_option(connection, IPPROTO_TCP, TCP_NODELAY, 1);
  // Otherwise a root could wait for ever for a machine that is gone.
  set_option(connection, SOL_SOCKET, SO_KEEPALIVE, 1);
  set_option(connection, IPPROTO_TCP, TCP_KEEPIDLE, idle_seconds);
  set_option(connection, IPPROTO_TCP, TCP_KEEPINTVL, idle_seconds);
}

bool is_from_this_machine(const FileDescriptor &connection) {
  const std::string caller = end_of(connection, getpeername).address;
  return caller.starts_with("127.") || caller == "::1" ||
         caller == end_of(connection, getsockname).address ||
         std::ranges::count(own_addresses(), caller) != 0;
}

std::string near_end(const FileDescriptor &connection) {
  return end_of(connection, getsockname).whole();
}

std::string far_end(const FileDescriptor &connection) {
  return end_of(connection, getpeername).whole();
}

}  // namespace transom::processes::tcp
