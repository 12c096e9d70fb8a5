#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "comm/context.hpp"
#include "comm/group.hpp"
#include "rma/control.hpp"

namespace transom::rma {

enum class Flavour { created, allocated, dynamic, shared };

/// A value for each rank of a window. One that all ranks share is stored once.
template <class Value>
class PerRank {
 public:
  explicit PerRank(Value common = {}) : values_{common} {}
  explicit PerRank(std::vector<Value> each) : values_(std::move(each)) {}
  const Value &operator[](int rank) const { return values_[values_.size() == 1 ? 0 : rank]; }

 private:
  std::vector<Value> values_;
};

/// How much memory a rank has in a window, and the bytes in one step of a displacement.
struct Shape {
  std::int64_t size = 0;
  std::int64_t unit = 1;

  bool operator==(const Shape &) const = default;
};

/// A rank whose control block this one has mapped. A rank is its own neighbour.
struct Neighbour {
  int rank = 0;
  int peer = 0;
  Control *control = nullptr;
  std::shared_ptr<std::byte> control_view{};
  /// Where its memory lies in its host's file if it is shared from the start, or else zero.
  std::uint64_t permanent_offset = 0;
};

/// Who is in a window. Only the name changes once the window is built.
class Members {
 public:
  comm::GroupPtr group;
  int rank = 0;
  int size = 0;
  Flavour flavour = Flavour::dynamic;
  /// The same on all ranks. Messages name the window by it.
  comm::Context id = 0;
  void *base = nullptr;
  PerRank<Shape> shapes;
  /// In the order of their ranks.
  std::vector<Neighbour> neighbours;
  int own_index = 0;

  int peer_of(int member) const { return group->job_rank(member); }
  /// Its place among the neighbours, or a negative number.
  int index_of(int member) const;
  bool are_all_neighbours() const { return std::ssize(neighbours) == size; }
  Control &own_control() const { return *neighbours[own_index].control; }

  /// Fails unless the window has this rank.
  void check_rank(int member) const;
  void set_name(std::string name);
  /// "window 'grid'", or "an unnamed window".
  std::string description() const;
  /// Why a transfer to these bytes is refused.
  std::string describe_excess(int member, Range touched) const;

 private:
  mutable std::mutex name_mutex_;
  std::string name_;
};

/// Gives a neighbour's lock to those whose turn has come, and wakes only them.
void hand_over_lock(const Members &members, int owner_index);

}  // namespace transom::rma
