#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/waiting.hpp"
#include "comm/context.hpp"
#include "comm/group.hpp"

namespace transom::comm {

// Numbered as in the standard ABI.
inline constexpr int any_source = -1;
inline constexpr int any_tag = -2;
inline constexpr int no_process = -3;
/// The root of a collective on an intercommunicator names itself so.
inline constexpr int this_root = -4;

/// What neighbourhood collectives know of a topology. Each kind of topology derives from it.
struct Neighbourhood {
  virtual ~Neighbourhood() = default;

  /// Ranks in the standard's order. They may repeat, or be no_process.
  std::vector<int> sources;
  std::vector<int> destinations;
  /// As on a Cartesian grid: what goes to destination 2d arrives from source 2d + 1, and the
  /// reverse.
  bool has_opposite_pairs = false;
};

struct HostLayout;

class Communicator {
 public:
  /// Local and cheap. Every member must give the same context, from one call of new_context().
  Communicator(const GroupPtr &group, Context context, const GroupPtr &remote_group = nullptr);
  /// Takes the engine lock, to drop the messages that nobody received.
  ~Communicator();
  Communicator(const Communicator &) = delete;
  Communicator &operator=(const Communicator &) = delete;

  int rank() const { return rank_; }
  int size() const { return size_; }
  bool is_inter() const { return remote_group_ != nullptr; }
  /// Whatever holds this pointer keeps the members of other jobs connected.
  const GroupPtr &group() const { return group_; }
  /// Null unless is_inter().
  const GroupPtr &remote_group() const { return remote_group_; }
  /// The group that sources, destinations and roots are ranks of.
  const Group &peers() const { return *peers_; }

  Context context(Traffic traffic) const { return context_ + static_cast<Context>(traffic); }
  /// Only before the first message.
  void set_context(Context context) { context_ = context; }
  /// Members start collectives in one order, so counting them gives each its own tag.
  int next_tag(Traffic traffic) {
    return static_cast<int>(started_[static_cast<int>(traffic)]++ & INT32_MAX);
  }
  /// Null if the members are all on one host, or each on its own.
  const HostLayout *hosts() const { return hosts_.get(); }

  /// For reports: "communicator 'halo'", or "an unnamed communicator of 4 ranks".
  std::string description() const;
  void set_name(std::string name);

  /// Set before the communicator is shared. Duplicates inherit it.
  std::shared_ptr<const Neighbourhood> topology;

 private:
  Context context_;
  GroupPtr group_;
  GroupPtr remote_group_;
  const Group *peers_;
  int rank_;
  int size_;
  std::array<std::uint32_t, traffic_kinds> started_{};
  std::unique_ptr<const HostLayout> hosts_;
  mutable SpinLock name_lock_;
  std::string name_;
};

using CommunicatorPtr = std::shared_ptr<Communicator>;

}  // namespace transom::comm
