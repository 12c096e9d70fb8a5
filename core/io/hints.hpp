#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/function_ref.hpp"

namespace transom::io {

/// Gives the value of an info key.
using HintSource = FunctionRef<std::optional<std::string_view>(std::string_view)>;

/// What the program has asked for. A number is zero until it does.
struct Hints {
  enum class Choice : std::uint8_t { automatic, enable, disable };

  /// A hint that makes no sense is ignored, as the standard allows.
  void update(HintSource source);
  /// Ranks should give the same hints. Where they do not, the larger wins.
  void merge(const Hints &other);
  bool operator==(const Hints &other) const = default;

  std::int64_t cb_buffer_size = 0;
  std::int64_t cb_nodes = 0;
  std::int64_t striping_unit = 0;
  std::int64_t striping_factor = 0;
  std::int64_t ind_rd_buffer_size = 0;
  std::int64_t ind_wr_buffer_size = 0;
  std::int64_t file_perm = 0;
  Choice buffers_reads = Choice::automatic;
  Choice buffers_writes = Choice::automatic;
  /// romio_no_indep_rw: collective calls always go through the aggregators.
  bool is_only_collective = false;
  bool syncs_on_close = true;
};

const char *name(Hints::Choice choice);

}  // namespace transom::io
