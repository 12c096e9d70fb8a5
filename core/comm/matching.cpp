#include "comm/matching.hpp"

#include <span>

namespace transom::comm {
namespace {

/// A chained hash table of all lanes. It is never destroyed, since a program may call MPI from its
/// own exit handlers.
class LaneTable {
 public:
  Lane *find(Context context, int source) const {
    Lane *lane = bucket(context, source);
    while (lane != nullptr && (lane->context != context || lane->source != source)) {
      lane = lane->next_in_bucket;
    }
    return lane;
  }

  void insert(Lane &lane) {
    if (++lanes_ > bucket_count() / 2) grow();
    chain(lane);
  }

  void erase(const Lane &lane) {
    Lane **link = &bucket(lane.context, lane.source);
    while (*link != &lane) link = &(*link)->next_in_bucket;
    *link = lane.next_in_bucket;
    --lanes_;
  }

 private:
  static constexpr int first_bits = 6;

  std::size_t bucket_count() const { return std::size_t{1} << (64 - shift_); }

  Lane *&bucket(Context context, int source) const {
    const std::uint64_t key = context ^ static_cast<std::uint64_t>(source) << 24;
    return buckets_[key * 0x9e3779b97f4a7c15 >> shift_];
  }

  void chain(Lane &lane) {
    lane.next_in_bucket = std::exchange(bucket(lane.context, lane.source), &lane);
  }

  void grow() {
    const std::span old(buckets_, bucket_count());
    buckets_ = new Lane *[2 * old.size()] {};
    --shift_;
    for (Lane *lane : old) {
      while (lane != nullptr) chain(*std::exchange(lane, lane->next_in_bucket));
    }
    if (old.data() != first_buckets_) delete[] old.data();
  }

  Lane *first_buckets_[1 << first_bits] = {};
  Lane **buckets_ = first_buckets_;
  int shift_ = 64 - first_bits;
  std::size_t lanes_ = 0;
};

constinit LaneTable table;

[[gnu::noinline]] Lane &make_lane(Context context, int source) {
  Lane *wildcard = source == any_source ? nullptr : &lane_of(context, any_source);
  auto *lane = new Lane{context, source, wildcard};
  if (wildcard == nullptr) {
    lane->wildcard = lane;
  } else {
    lane->next_in_context = std::exchange(wildcard->next_in_context, lane);
  }
  table.insert(*lane);
  return *lane;
}

}  // namespace

Lane &lane_of(Context context, int source) {
  Lane *lane = table.find(context, source);
  return lane != nullptr ? *lane : make_lane(context, source);
}

Lane *find_context(Context context) { return table.find(context, any_source); }

void forget_if_idle(Context context) {
  Lane *lane = find_context(context);
  if (lane == nullptr || !lane->all_arrived.is_empty()) return;
  for (const Lane *each = lane; each != nullptr; each = each->next_in_context) {
    if (!each->posted.is_empty()) return;
  }
  while (lane != nullptr) {
    table.erase(*lane);
    delete std::exchange(lane, lane->next_in_context);
  }
}

}  // namespace transom::comm
