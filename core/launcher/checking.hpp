#pragma once

#include "launcher/preloaded_tool.hpp"

namespace transom::launcher {

/// --check: preloads the checker into each rank. The ranks print their reports themselves.
class Checking {
 public:
  Checking(Options &options, bool has_remote_hosts);

  /// Sums up. False if there was a report, or a rank went unchecked.
  bool finish(int ranks) const;

 private:
  PreloadedTool tool_;
};

}  // namespace transom::launcher
