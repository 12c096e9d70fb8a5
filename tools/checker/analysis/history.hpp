#pragma once

#include <chrono>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "tools/checker/analysis/conflicts.hpp"
#include "tools/checker/analysis/interval_index.hpp"
#include "tools/checker/analysis/observations.hpp"

namespace transom::checker {

/// The accesses to this rank's memory, which it compares as they arrive.
///
/// Programs repeat themselves. So accesses that differ only in their times form a series, which
/// finds its rivals once: the series that overlap and conflict with it. A new access then costs one
/// search in time for each rival.
class History {
 public:
  void set_rank(int rank) { rank_ = rank; }
  void add(int origin, const Access &access);

  /// Reports give bytes from the base, or addresses if that is 0.
  void describe_window(std::uint64_t window, std::string description, std::uint64_t base);
  void forget_window(std::uint64_t window);
  void observe(std::uint64_t window, Signal reached, Stamp seen);
  /// All ranks of the window, or of the job if that is 0, have passed this point together.
  void pass(std::uint64_t window, const Clock &common);

 private:
  struct Instance {
    Shared<Clock> known;
    Tick issued;
    Stamp done;
    std::uint64_t ordinal;
  };

  struct Key {
    const Source *source;
    std::uint64_t window;
    std::uint64_t channel;
    Run hull;
    std::uint64_t digest;
    Locks locks;
    Lane lane;

    bool operator==(const Key &) const = default;
  };

  struct KeyHash {
    std::size_t operator()(const Key &key) const noexcept {
      return mix(key.hull.first ^ key.digest, reinterpret_cast<std::uintptr_t>(key.source),
                 key.window ^ key.channel ^ key.hull.end << 20);
    }
  };

  struct Series {
    Party party{};
    Lane lane = 0;
    std::uint64_t channel = 0;
    Shape shape;
    /// Oldest first.
    std::vector<Instance> instances;
    std::vector<Series *> rivals;
    std::uint64_t last_arrival = 0;
  };

  /// Accesses arrive late, so a point is trusted only some time after it was passed.
  struct Horizon {
    Clock latest;
    Clock waiting;
    Clock trusted;

    void move_on() { trusted = std::exchange(waiting, latest); }
  };

  struct WindowFacts {
    std::string description;
    std::uint64_t base = 0;
    Horizon horizon;
    std::unordered_map<std::uint64_t, Observations> channels;
  };

  // history.cpp
  Series &series_of(int origin, const Access &access);
  IntervalIndex<Series> &index_of(const Series &series);
  void find_rivals(Series &series);
  template <class IsKnown>
  bool is_over(const Series &series, const Instance &instance, IsKnown is_known) const;
  bool is_before(const Series &series, const Instance &instance, const Series &later_series,
                 const Instance &later) const;
  void compare(const Series &series, const Instance &instance, const Series &rival);
  void report(const Series &series, const Instance &instance, const Series &rival,
              const Instance &concurrent);

  // Keeping the memory bounded.
  static void thin(Series &series);
  static std::size_t bytes_of(const Series &series);
  static std::size_t bytes_of_instances(const Series &series);
  void drop_passed(Series &series) const;
  void drop_oldest_series();
  void sweep();

  int rank_ = 0;
  std::unordered_map<Key, Series, KeyHash> series_;
  IntervalIndex<Series> readers_;
  IntervalIndex<Series> writers_;
  std::unordered_map<std::uint64_t, WindowFacts> windows_;
  Horizon horizon_;
  std::chrono::steady_clock::time_point horizons_moved_at_;
  std::set<std::pair<const Source *, const Source *>> reported_;
  std::uint64_t arrivals_ = 0;
  /// Estimates.
  std::size_t bytes_ = 0;
  std::size_t bytes_before_sweep_ = 0;
};

}  // namespace transom::checker
