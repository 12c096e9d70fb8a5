#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace transom::bootstrap {

inline constexpr std::string_view process_mapping_key = "PMI_process_mapping";

/// The host of each rank, from a text such as "(vector,(0,2,4),(2,1,3))". A block gives a first
/// host, a number of hosts and the ranks on each. The blocks repeat until all ranks are placed.
/// Returns nothing if the text is not such a mapping.
std::optional<std::vector<int>> parse_process_mapping(std::string_view mapping, int ranks);

/// Numbers the hosts from 0, in the order of their first ranks.
std::vector<int> number_hosts(const std::vector<std::string> &host_names);

}  // namespace transom::bootstrap
