#pragma once

#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "tools/checker/analysis/access.hpp"
#include "tools/checker/courier.hpp"

// Accesses travel in batches, from one rank to another, in order. A source or a layout is sent
// once, and a clock whenever it changes.
namespace transom::checker {

class BatchWriter {
 public:
  Words write(std::span<const Access> accesses);

 private:
  void introduce(const Source &source, Words &words);
  void introduce(const Layout &layout, Words &words);

  std::vector<bool> known_sources_;
  std::unordered_set<std::uint64_t> known_layouts_;
  std::size_t known_runs_ = 0;
};

class BatchReader {
 public:
  void read(const Words &words, FunctionRef<void(const Access &)> take);

 private:
  /// Accesses point to these.
  std::deque<Source> sources_;
  std::unordered_map<std::uint64_t, Shared<const Layout>> layouts_;
};

}  // namespace transom::checker
