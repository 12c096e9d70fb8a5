#include "tools/checker/analysis/history.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "tools/checker/findings.hpp"

namespace transom::checker {
namespace {

constexpr std::chrono::milliseconds lateness_of_accesses{30};
constexpr std::size_t longest_series = 4096;
constexpr std::size_t least_bytes_between_sweeps = 512 << 10;
constexpr std::size_t most_bytes_of_instances = 2 << 20;
constexpr std::size_t most_bytes_of_series = 64 << 20;
/// With its nodes in the table and the index.
constexpr std::size_t bytes_of_empty_series = 320;

std::size_t bytes_of_clock(const Clock &clock) { return 128 + clock.ticks().size_bytes(); }

}  // namespace

void History::add(int origin, const Access &access) {
  Series &series = series_of(origin, access);
  const Circumstances &when = access.circumstances;
  Instance instance{access.known, when.issued.tick, when.done, when.signal.ordinal};
  for (const Series *rival : series.rivals) compare(series, instance, *rival);

  bytes_ += sizeof instance;
  if (series.instances.empty() || series.instances.back().known != access.known)
    bytes_ += bytes_of_clock(*access.known);
  series.instances.push_back(std::move(instance));
  series.last_arrival = ++arrivals_;
  if (series.instances.size() >= longest_series) thin(series);
  if (bytes_ > bytes_before_sweep_ + least_bytes_between_sweeps) sweep();
}

void History::describe_window(std::uint64_t window, std::string description, std::uint64_t base) {
  WindowFacts &facts = windows_[window];
  facts.description = std::move(description);
  facts.base = base;
}

void History::forget_window(std::uint64_t window) { windows_.erase(window); }

void History::observe(std::uint64_t window, Signal reached, Stamp seen) {
  windows_[window].channels[reached.channel].add(reached.ordinal, seen);
}

void History::pass(std::uint64_t window, const Clock &common) {
  (window == 0 ? horizon_ : windows_[window].horizon).latest = common;
}

History::Series &History::series_of(int origin, const Access &access) {
  const Circumstances &when = access.circumstances;
  const Shape &shape = access.shape;
  const auto [entry, is_new] = series_.try_emplace(
      Key{access.source, when.window, when.signal.channel, shape.hull,
          shape.layout ? shape.layout->digest : 0, when.locks, when.issued.lane});
  Series &series = entry->second;
  if (!is_new) return series;
  series.party = {access.source, origin, when.window, when.locks};
  series.lane = when.issued.lane;
  series.channel = when.signal.channel;
  series.shape = shape;
  index_of(series).insert(shape.hull, &series);
  find_rivals(series);
  bytes_ += bytes_of(series);
  return series;
}

IntervalIndex<History::Series> &History::index_of(const Series &series) {
  const Kind kind = series.party.source->traits.kind;
  return is_write(kind) || kind == Kind::unchecked_lock ? writers_ : readers_;
}

void History::find_rivals(Series &series) {
  const auto consider = [&](Series &other) {
    // Comparing shapes is dear, so first ask whether any overlap could matter.
    const std::uint64_t distance = series.shape.hull.first - other.shape.hull.first;
    if (conflict_between(series.party, other.party, distance) == Conflict::none ||
        reported_.contains(std::minmax(series.party.source, other.party.source))) {
      return;
    }
    const auto overlap = first_overlap(series.shape, other.shape);
    if (!overlap ||
        conflict_between(series.party, other.party, overlap->distance) == Conflict::none) {
      return;
    }
    series.rivals.push_back(&other);
    if (&other != &series) other.rivals.push_back(&series);
  };
  writers_.for_each_overlap(series.shape.hull, consider);
  if (&index_of(series) == &writers_) readers_.for_each_overlap(series.shape.hull, consider);
}

template <class IsKnown>
bool History::is_over(const Series &series, const Instance &instance, IsKnown is_known) const {
  if (is_known(instance.done)) return true;
  if (series.channel == 0) return false;
  const auto window = windows_.find(series.party.window);
  if (window == windows_.end()) return true;
  const auto channel = window->second.channels.find(series.channel);
  return channel != window->second.channels.end() &&
         channel->second.has_seen(instance.ordinal, is_known);
}

bool History::is_before(const Series &series, const Instance &instance, const Series &later_series,
                        const Instance &later) const {
  return is_over(series, instance, [&](Stamp stamp) {
    return (stamp.lane == later_series.lane && stamp.tick <= later.issued) ||
           later.known->knows(stamp);
  });
}

void History::compare(const Series &series, const Instance &instance, const Series &rival) {
  const auto is_earlier = [&](const Instance &other) {
    return is_before(rival, other, series, instance);
  };
  if (rival.instances.empty() || is_earlier(rival.instances.back())) return;
  // The first that is not earlier knows the least, so if any is concurrent, that one is.
  const auto first =
      std::partition_point(rival.instances.begin(), rival.instances.end() - 1, is_earlier);
  if (!is_earlier(*first) && !is_before(series, instance, rival, *first))
    report(series, instance, rival, *first);
}

void History::report(const Series &series, const Instance &instance, const Series &rival,
                     const Instance &concurrent) {
  if (!reported_.insert(std::minmax(series.party.source, rival.party.source)).second) return;
  const bool is_one_lane = series.lane == rival.lane;
  const bool is_first = is_one_lane ? instance.issued < concurrent.issued
                                    : concurrent.known->knows({series.lane, instance.issued});
  const bool is_second =
      !is_first && (is_one_lane || instance.known->knows({rival.lane, concurrent.issued}));
  const bool leads = is_first || (!is_second && series.party.rank < rival.party.rank);
  const Party &first = leads ? series.party : rival.party;
  const Party &second = leads ? rival.party : series.party;

  // Windows may share memory. That of a one-sided call says the most.
  const bool names_first = first.source->traits.kind <= second.source->traits.kind;
  const auto window = windows_.find((names_first ? first : second).window);
  const bool is_live = window != windows_.end();
  const Overlap overlap = first_overlap(series.shape, rival.shape).value_or(Overlap{});
  const Kind leading_kind = first.source->traits.kind;
  report_race({conflict_between(first, second, overlap.distance), first, second,
               (is_first || is_second) && !is_lock(leading_kind), is_one_lane,
               is_live ? window->second.description : "a freed window",
               describe_bytes(overlap.bytes, is_live ? window->second.base : 0), rank_});
}

/// Merges neighbours in the older half. A merged instance has the earlier completion and the later
/// issue, so it races only with what both did.
void History::thin(Series &series) {
  std::vector<Instance> &instances = series.instances;
  const std::size_t pairs = instances.size() / 4;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Instance &earlier = instances[2 * pair];
    const Instance &later = instances[2 * pair + 1];
    Shared<Clock> known = later.known;
    if (known != earlier.known) {
      known = Shared<Clock>::make(*known);
      known->join(earlier.known->ticks());
    }
    instances[pair] = {std::move(known), std::max(earlier.issued, later.issued), earlier.done,
                       earlier.ordinal};
    if (later.done.tick < instances[pair].done.tick) instances[pair].done = later.done;
  }
  const auto half = static_cast<std::ptrdiff_t>(pairs);
  instances.erase(instances.begin() + half, instances.begin() + 2 * half);
}

std::size_t History::bytes_of(const Series &series) {
  const Layout *layout = series.shape.layout.get();
  return bytes_of_empty_series + series.rivals.size() * sizeof(void *) +
         (layout != nullptr ? layout->runs.size() * sizeof(Run) / series.shape.layout.owners() : 0);
}

std::size_t History::bytes_of_instances(const Series &series) {
  std::size_t bytes = 0;
  for (const Instance &instance : series.instances) {
    bytes += sizeof instance + bytes_of_clock(*instance.known) / instance.known.owners();
  }
  return bytes;
}

void History::drop_passed(Series &series) const {
  const auto window = windows_.find(series.party.window);
  if (window == windows_.end()) return series.instances.clear();
  const auto is_passed = [&](const Instance &instance) {
    return is_over(series, instance, [&](Stamp stamp) {
      return horizon_.trusted.knows(stamp) || window->second.horizon.trusted.knows(stamp);
    });
  };
  series.instances.erase(series.instances.begin(),
                         std::ranges::partition_point(series.instances, is_passed));
}

void History::drop_oldest_series() {
  std::vector<std::uint64_t> arrivals;
  arrivals.reserve(series_.size());
  for (const auto &[key, series] : series_) arrivals.push_back(series.last_arrival);
  const auto middle = arrivals.begin() + std::ssize(arrivals) / 2;
  std::ranges::nth_element(arrivals, middle);
  for (auto &[key, series] : series_) {
    if (series.last_arrival < *middle) series.instances.clear();
  }
  note_limit(
      "some accesses were dropped before all others were compared with them, since too "
      "many places were used between two barriers or fences");
}

void History::sweep() {
  std::size_t of_series = 0;
  std::size_t of_repeats = 0;
  for (auto &[key, series] : series_) {
    drop_passed(series);
    if (!series.instances.empty()) of_series += bytes_of(series);
    if (series.instances.size() >= 4) of_repeats += bytes_of_instances(series);
  }
  if (of_series > most_bytes_of_series) drop_oldest_series();

  const auto is_empty = [](const Series *series) { return series->instances.empty(); };
  bytes_ = 0;
  for (auto &[key, series] : series_) {
    if (is_empty(&series)) {
      index_of(series).erase(series.shape.hull, &series);
      continue;
    }
    std::erase_if(series.rivals, is_empty);
    for (std::size_t bytes = of_repeats; bytes > most_bytes_of_instances; bytes -= bytes / 4)
      thin(series);
    if (series.instances.capacity() > 2 * series.instances.size()) series.instances.shrink_to_fit();
    bytes_ += bytes_of(series) + bytes_of_instances(series);
  }
  std::erase_if(series_, [&](const auto &entry) { return is_empty(&entry.second); });

  bytes_before_sweep_ = bytes_ + bytes_ / 2;
  const auto now = std::chrono::steady_clock::now();
  if (now - horizons_moved_at_ < lateness_of_accesses) return;
  horizons_moved_at_ = now;
  horizon_.move_on();
  for (auto &[number, window] : windows_) window.horizon.move_on();
}

}  // namespace transom::checker
