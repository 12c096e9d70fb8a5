#include "launcher/hang_report.hpp"

#include <map>

#include "base/text.hpp"
#include "launcher/words.hpp"

namespace transom::launcher {

std::string name_ranks(std::span<const int> ranks) {
  std::string names = ranks.size() == 1 ? "rank " : "ranks ";
  for (std::size_t first = 0, last = 0; first < ranks.size(); first = ++last) {
    while (last + 1 < ranks.size() && ranks[last + 1] == ranks[last] + 1) ++last;
    names += text(first > 0 ? ", " : "", ranks[first]);
    if (last > first) names += text('-', ranks[last]);
  }
  return names;
}

std::string hang_report(const std::vector<std::vector<std::string>> &activities) {
  std::map<std::string_view, std::vector<int>> ranks_doing;
  std::vector<std::string_view> order;
  for (int rank = 0; rank < std::ssize(activities); ++rank) {
    for (const std::string &activity : activities[rank]) {
      std::vector<int> &ranks = ranks_doing[activity];
      if (ranks.empty()) order.push_back(activity);
      if (ranks.empty() || ranks.back() != rank) ranks.push_back(rank);
    }
  }
  std::string report;
  for (const std::string_view activity : order) {
    report += text("  ", name_ranks(ranks_doing[activity]), ": ", printable(activity), '\n');
  }
  return report;
}

}  // namespace transom::launcher
