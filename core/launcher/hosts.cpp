#include "launcher/hosts.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {
namespace {

constexpr std::size_t largest_hostfile = 16 << 20;
constexpr std::size_t longest_name = 255;
constexpr std::string_view blanks = " \t\r\v\f";

void check_name(std::string_view name) {
  const auto is_allowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view(".-_@:").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  // A leading dash would be an option to the ssh that another launcher runs.
  if (name.empty() || name.size() > longest_name || name.starts_with('-') ||
      !std::ranges::all_of(name, is_allowed)) {
    fail(ErrorClass::argument, "'", printable(name.substr(0, longest_name)),
         "' is not a host name");
  }
}

HostEntry parse_host(std::string_view word) {
  HostEntry host{std::string(word)};
  // Several colons make an IPv6 address.
  if (std::ranges::count(word, ':') == 1) {
    host.name.resize(word.find(':'));
    host.slots =
        parse_count(text("the slot count of ", host.name), word.substr(word.find(':') + 1));
  }
  check_name(host.name);
  return host;
}

bool is_among(std::string_view key, std::string_view keys) {
  return std::ranges::count(split(keys, " "), key) != 0;
}

void read_key(HostEntry &host, std::string key, std::string_view value) {
  std::ranges::replace(key, '-', '_');
  if (is_among(key, "slots count cpu")) {
    host.slots = parse_count(key, value);
  } else if (is_among(key, "max_slots slots_max max_count count_max max_cpu cpu_max")) {
    const int limit = parse_count(key, value);
    if (host.slots == 0) host.slots = limit;
  } else if (is_among(key, "user username user_name")) {
    check_name(value);
    host.user = value;
  } else if (key == "port") {
    host.port = text(parse_count(key, value));
  } else if (key == "binding" && !value.empty()) {
    host.binding = normalised(value);
  } else if (is_among(key, "boards sockets sockets_per_board cores cores_per_socket")) {
    parse_count(key, value);  // The machine's own topology is used.
  } else {
    fail(ErrorClass::argument, "expected slots=N, binding=LEVEL or user=NAME after the host, not '",
         printable(key), "'");
  }
}

HostEntry parse_line(std::string_view first, std::string_view rest) {
  HostEntry host = parse_host(first);
  const auto words = split(rest, text(blanks, '='));
  for (std::size_t at = 0; at < words.size(); at += 2) {
    read_key(host, normalised(words[at]), at + 1 < words.size() ? words[at + 1] : "");
  }
  return host;
}

bool is_own_address(const std::string &name) {
  in_addr version4{};
  in6_addr version6{};
  const bool is_version4 = inet_pton(AF_INET, name.c_str(), &version4) == 1;
  if (is_version4 && name.starts_with("127.")) return true;
  if (!is_version4 && inet_pton(AF_INET6, name.c_str(), &version6) != 1) return false;
  if (IN6_IS_ADDR_LOOPBACK(&version6)) return true;
  ifaddrs *interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return false;
  bool found = false;
  for (const ifaddrs *entry = interfaces; entry != nullptr && !found; entry = entry->ifa_next) {
    const sockaddr *address = entry->ifa_addr;
    if (address == nullptr || address->sa_family != (is_version4 ? AF_INET : AF_INET6)) continue;
    found = is_version4
                ? reinterpret_cast<const sockaddr_in *>(address)->sin_addr.s_addr == version4.s_addr
                : IN6_ARE_ADDR_EQUAL(&reinterpret_cast<const sockaddr_in6 *>(address)->sin6_addr,
                                     &version6);
  }
  freeifaddrs(interfaces);
  return found;
}

}  // namespace

std::vector<HostEntry> parse_host_list(std::string_view list) {
  std::vector<HostEntry> hosts;
  for (const auto word : split(list, text(blanks, ",\n"))) hosts.push_back(parse_host(word));
  if (hosts.empty()) fail(ErrorClass::argument, "the list of hosts is empty");
  return hosts;
}

std::vector<HostEntry> parse_hostfile(std::string_view content) {
  if (content.find('\0') != std::string_view::npos) {
    fail(ErrorClass::argument, "it is not plain text: save it as ASCII or UTF-8");
  }
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (content.starts_with(byte_order_mark)) content.remove_prefix(byte_order_mark.size());
  std::vector<HostEntry> hosts;
  for (int number = 1; !content.empty(); ++number) {
    std::string_view line = content.substr(0, content.find_first_of("\r\n"));
    content.remove_prefix(line.size());
    content.remove_prefix(content.starts_with("\r\n") ? 2 : content.empty() ? 0 : 1);
    line = line.substr(0, line.find('#'));
    line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
    if (line.empty()) continue;
    const std::string_view first = line.substr(0, line.find_first_of(blanks));
    try {
      hosts.push_back(parse_line(first, line.substr(first.size())));
    } catch (const Error &error) {
      fail(ErrorClass::argument, "line ", number, ": ", error.what());
    }
  }
  if (hosts.empty()) fail(ErrorClass::argument, "it names no host");
  return hosts;
}

std::vector<HostEntry> read_hostfile(const std::string &path) {
  try {
    const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) fail_system("open it");
    std::string content;
    std::array<char, 16384> buffer;
    while (const ssize_t length = read(file.get(), buffer.data(), buffer.size())) {
      if (length < 0) fail_system("read it");
      content.append(buffer.data(), length);
      if (content.size() > largest_hostfile) {
        fail(ErrorClass::argument, "it is larger than ", largest_hostfile >> 20, " MiB");
      }
    }
    return parse_hostfile(content);
  } catch (const Error &error) {
    fail(ErrorClass::argument, "hostfile '", path, "': ", error.what());
  }
}

bool is_this_machine(const HostEntry &host) {
  utsname system{};
  uname(&system);
  const std::string own = normalised(system.nodename);
  const std::string name = normalised(host.name);
  return name == "localhost" || name == "localhost.localdomain" || name == own ||
         name == own.substr(0, own.find('.')) || is_own_address(name);
}

}  // namespace transom::launcher
