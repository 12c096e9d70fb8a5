#include "launcher/checking.hpp"

#include "base/text.hpp"
#include "base/tool_records.hpp"
#include "launcher/console.hpp"

namespace transom::launcher {

Checking::Checking(Options &options, bool has_remote_hosts)
    : tool_(options, "libtransom_checker.so", tool_records::check_variable, has_remote_hosts,
            ".transom-check") {}

bool Checking::finish(int ranks) const {
  int checked = 0;
  int bugs = 0;
  tool_.for_each_record(tool_records::checked_rank, [&](std::string_view) { ++checked; });
  tool_.for_each_record(tool_records::finding, [&](std::string_view) { ++bugs; });
  if (checked < ranks) {
    say(text(ranks - checked, " of ", ranks, " ranks were not checked. A rank is checked from ",
             "MPI_Init on, if its program is linked dynamically to libmpi_abi"));
  }
  if (bugs > 0) say(text("the checker found ", bugs, bugs == 1 ? " bug" : " bugs"));
  return bugs == 0 && checked >= ranks;
}

}  // namespace transom::launcher
