#pragma once

#include <memory>
#include <optional>

#include "base/error.hpp"
#include "comm/communicator.hpp"
#include "comm/shared_barrier.hpp"
#include "rma/exposure.hpp"
#include "rma/members.hpp"
#include "rma/routes/wire.hpp"
#include "rma/window_memory.hpp"

namespace transom::rma {

/// What one rank brings to the making of a window.
struct WindowSpec {
  Flavour flavour = Flavour::dynamic;
  void *base = nullptr;
  std::int64_t size = 0;
  std::int64_t unit = 1;
  std::uint64_t alignment = 1;
  bool may_be_scattered = false;
  bool may_adopt = true;
  /// The program's hints suggest that an adapter's atomics will serve it.
  bool wants_adapter_atomics = false;
  /// A flag of the caller, who learns whether any rank has set it.
  bool is_marked = false;
  /// A fault in this rank's arguments. The other ranks must hear of it, or they would hang.
  std::optional<Error> fault{};
};

/// The collective set-up of a window. It succeeds or fails on every rank alike. Unless the ranks'
/// shapes differ, no rank sends or keeps anything for each rank of another host.
class Builder {
 public:
  /// Collective. Makes this rank's part, and tells the others of it.
  Builder(comm::Communicator &communicator, WindowSpec spec);
  /// Collective. Call it once this rank can serve messages; afterwards all can.
  Atomicity finish();
  /// After finish().
  std::unique_ptr<comm::SharedBarrier> make_barrier() const;
  bool is_marked_anywhere() const { return is_marked_anywhere_; }

  const std::shared_ptr<Members> members = std::make_shared<Members>();
  const std::shared_ptr<WindowMemory> memory = std::make_shared<WindowMemory>();
  ExposurePtr exposure;

 private:
  struct Card;
  struct Summary;

  void find_neighbours();
  Card prepare();
  void make_control();
  void allocate_segment();
  std::uint64_t expose(std::int64_t size, bool may_adopt);
  std::vector<Card> exchange(const Card &own, Summary &summary);
  void learn_shapes(const std::vector<Card> &cards, const Summary &summary);
  void share_one_segment(std::vector<Card> &cards, const Summary &summary);
  void map_neighbours(const std::vector<Card> &cards);
  bool has_adapter_atomics() const;

  comm::Communicator &communicator_;
  WindowSpec spec_;
  bool wants_adapter_atomics_ = false;
  bool is_marked_anywhere_ = false;
  /// A control block could not be shared or mapped here.
  bool lacks_shared_control_ = false;
  /// That happened on some rank, so no rank has a neighbour but itself.
  bool is_each_alone_ = false;
};

}  // namespace transom::rma
