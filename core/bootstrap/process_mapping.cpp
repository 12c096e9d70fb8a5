#include "bootstrap/process_mapping.hpp"

#include <charconv>
#include <cstdint>
#include <map>

namespace transom::bootstrap {
namespace {

struct Block {
  int first_host = 0;
  int hosts = 0;
  int ranks_per_host = 0;
};

bool take(std::string_view &rest, std::string_view expected) {
  if (!rest.starts_with(expected)) return false;
  rest.remove_prefix(expected.size());
  return true;
}

bool take(std::string_view &rest, int &number, int least) {
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  rest.remove_prefix(end - rest.data());
  return error == std::errc{} && number >= least;
}

std::vector<Block> parse_blocks(std::string_view rest) {
  std::vector<Block> blocks;
  if (!take(rest, "(vector")) return {};
  while (take(rest, ",(")) {
    Block &block = blocks.emplace_back();
    if (!(take(rest, block.first_host, 0) && take(rest, ",") && take(rest, block.hosts, 1) &&
          take(rest, ",") && take(rest, block.ranks_per_host, 1) && take(rest, ")"))) {
      return {};
    }
  }
  if (rest != ")") return {};
  return blocks;
}

template <class Name>
int number_of(std::map<Name, int> &numbers, const Name &name) {
  return numbers.try_emplace(name, static_cast<int>(numbers.size())).first->second;
}

}  // namespace

std::optional<std::vector<int>> parse_process_mapping(std::string_view mapping, int ranks) {
  const std::vector<Block> blocks = parse_blocks(mapping);
  if (blocks.empty()) return std::nullopt;
  std::map<std::int64_t, int> numbers;
  std::vector<int> hosts;
  for (std::size_t turn = 0; std::ssize(hosts) < ranks; ++turn) {
    const Block &block = blocks[turn % blocks.size()];
    const std::int64_t places = std::int64_t{block.hosts} * block.ranks_per_host;
    for (std::int64_t place = 0; place < places && std::ssize(hosts) < ranks; ++place) {
      hosts.push_back(number_of(numbers, block.first_host + place / block.ranks_per_host));
    }
  }
  return hosts;
}

std::vector<int> number_hosts(const std::vector<std::string> &host_names) {
  std::map<std::string, int> numbers;
  std::vector<int> hosts;
  hosts.reserve(host_names.size());
  for (const std::string &name : host_names) hosts.push_back(number_of(numbers, name));
  return hosts;
}

}  // namespace transom::bootstrap
