#include "tools/checker/one_sided/buffers.hpp"

#include <pthread.h>

#include <deque>

#include "base/text.hpp"
#include "tools/checker/analysis/conflicts.hpp"
#include "tools/checker/one_sided/streaks.hpp"

namespace transom::checker {
namespace {

constexpr int longest_scan = 32;
constexpr std::size_t most_retired = 16;

bool is_result(const Buffer &buffer) { return is_write(buffer.source->traits.kind); }

BufferSet &set_of(const Buffer &buffer) {
  return is_result(buffer) ? result_buffers : origin_buffers;
}

struct RetiredBuffer : Buffer {
  Shared<const Layout> layout;
  Stamp done;
  pthread_t thread;
  std::uint64_t unseen_frees;
};
constinit std::atomic<std::uint64_t> unseen_frees{0};
Lasting<std::deque<RetiredBuffer>> retired_buffers;

void forget_oldest_retired() {
  set_of(retired_buffers->front()).erase(retired_buffers->front());
  retired_buffers->pop_front();
}

bool is_harmless(const Buffer &buffer) {
  if (!buffer.is_retired) return false;
  const auto &retired = static_cast<const RetiredBuffer &>(buffer);
  const Strand &strand = own_strand();
  // Two OpenMP sections on one thread use the same stack for their private variables.
  constexpr std::uint64_t stack_reach = 64 << 20;
  const bool is_on_own_stack =
      retired.thread == pthread_self() &&
      buffer.shape.hull.first - address_of(__builtin_frame_address(0)) + stack_reach <
          2 * stack_reach;
  return buffer.is_freed || retired.unseen_frees != unseen_frees || is_on_own_stack ||
         retired.done.lane == strand.lane() || strand.known()->knows(retired.done);
}

Finding finding_about(const Buffer &buffer, const char *fate) {
  return {text(is_result(buffer) ? "result" : "origin", " buffer ", fate, " before completion"),
          text("on ", buffer.window->description, ", ", describe_bytes(buffer.shape.hull, 0)),
          {{own_rank, buffer.source->action + (is_result(buffer) ? " writes them" : " reads them"),
            buffer.source->location}},
          "Missing: MPI_Win_flush_local, MPI_Wait, or the end of the epoch, before the program "
          "uses the memory again."};
}

/// Fletcher's checksum in four columns, so that a change of order shows too.
class Checksum {
 public:
  [[gnu::always_inline]] void add(const std::byte *bytes, std::uint64_t length) {
#pragma GCC unroll 4
    for (; length >= sizeof(Columns); length -= sizeof(Columns), bytes += sizeof(Columns)) {
      Columns words;
      std::memcpy(&words, bytes, sizeof words);
      wide_sums_ += words;
      wide_totals_ += wide_sums_;
    }
    for (; length >= 8; length -= 8, bytes += 8) add(detail::word_at(address_of(bytes)));
    std::uint64_t rest = 0;
    for (std::uint64_t at = 0; at < length; ++at)
      rest = rest << 8 | std::to_integer<int>(bytes[at]);
    if (length != 0) add(rest);
  }

  [[gnu::always_inline]] void add(std::uint64_t word) { total_ += sum_ += word; }

  [[gnu::always_inline]] std::uint64_t value() const {
    std::uint64_t hash = mix(sum_, total_);
    for (int column = 0; column < 4; ++column)
      hash += mix(column, wide_sums_[column], wide_totals_[column]);
    return hash;
  }

 private:
  using Columns [[gnu::vector_size(32)]] = std::uint64_t;

  Columns wide_sums_{};
  Columns wide_totals_{};
  std::uint64_t sum_ = 0;
  std::uint64_t total_ = 0;
};

}  // namespace

void BufferSet::clear_hull() {
  hull_.clear();
  if (streaks->tick == last_tick) return;
  const Run regions = hull_of_regions.run();
  const Run origins = origin_buffers.hull_.run();
  const Run results = result_buffers.hull_.run();
  hull_of_all.set({std::min({regions.first, origins.first, results.first}),
                   std::max({regions.end, origins.end, results.end})});
}

void BufferSet::add_to_index(Buffer &buffer) { index_->insert(buffer.shape.hull, &buffer); }

void BufferSet::remove_from_index(Buffer &buffer) {
  index_->erase(buffer.shape.hull, &buffer);
  if (first_ == nullptr) delete std::exchange(index_, nullptr);
}

void BufferSet::for_each_overlap(ShapeView shape, FunctionRef<void(Buffer &, Run)> visit) {
  for_each_near(shape.hull, [&](Buffer &buffer) {
    if (const auto overlap = first_overlap(shape, buffer.shape)) visit(buffer, overlap->bytes);
  });
}

void BufferSet::for_each_near(Run run, FunctionRef<void(Buffer &)> visit) {
  if (!hull_.may_overlap(run)) return;
  adopt_quick_operations();
  const Buffer *beyond = first_;
  for (int count = 0; index_ == nullptr && beyond != nullptr && count < longest_scan; ++count)
    beyond = beyond->next;
  if (index_ == nullptr && beyond != nullptr) {
    index_ = new IntervalIndex<Buffer>;
    for (Buffer *buffer = first_; buffer != nullptr; buffer = buffer->next) add_to_index(*buffer);
  }
  if (index_ != nullptr) return index_->for_each_overlap(run, visit);
  for (Buffer *buffer = first_; buffer != nullptr; buffer = buffer->next) {
    if (run.overlaps(buffer->shape.hull)) visit(*buffer);
  }
}

bool check_against_buffers(ShapeView shape, bool is_write, FunctionRef<const Source &()> source) {
  static auto *const reported = new std::set<std::pair<const Source *, const Source *>>;
  bool has_conflict = false;
  const auto on_conflict = [&](Buffer &buffer, Run bytes) {
    if (is_harmless(buffer)) return;
    has_conflict = true;
    buffer.is_excused = buffer.is_excused || is_write;
    if (!reported->emplace(buffer.source, &source()).second) return;
    report_race({Conflict::data,
                 {buffer.source, own_rank, 0, {}},
                 {&source(), own_rank, 0, {}},
                 !buffer.is_retired,
                 !buffer.is_retired,
                 text("a buffer for ", buffer.window->description),
                 describe_bytes(bytes, 0),
                 own_rank});
  };
  result_buffers.for_each_overlap(shape, on_conflict);
  if (is_write) origin_buffers.for_each_overlap(shape, on_conflict);
  return has_conflict;
}

Run harmless_bytes_around(Run bytes, bool is_write) {
  constexpr std::uint64_t reach = 4096;
  const Run near{bytes.first - std::min(bytes.first, reach), bytes.end + reach};
  Run harmless = near;
  const auto avoid = [&](Buffer &buffer) {
    if (!is_harmless(buffer)) harmless = shrink_to_avoid(harmless, bytes, buffer.shape);
  };
  result_buffers.for_each_near(near, avoid);
  if (is_write) origin_buffers.for_each_near(near, avoid);
  return harmless;
}

void retire_buffer(const Buffer &buffer, const Shape &shape, Stamp done) {
  if (buffer.source == nullptr) return;
  if (retired_buffers->size() >= most_retired) forget_oldest_retired();
  RetiredBuffer &retired = retired_buffers->emplace_back(
      RetiredBuffer{buffer, shape.layout, done, pthread_self(), unseen_frees});
  retired.is_retired = true;
  set_of(retired).insert(retired);
}

void forget_retired_buffers() {
  while (!retired_buffers->empty()) forget_oldest_retired();
}

void distrust_retired_buffers() { ++unseen_frees; }

void check_freed_buffers(Run bytes, FunctionRef<Finding::Step()> freer) {
  for (BufferSet *set : {&origin_buffers, &result_buffers}) {
    set->for_each_overlap(bytes, [&](Buffer &buffer, Run /*shared*/) {
      buffer.is_excused = buffer.is_freed = true;
      if (buffer.is_retired) return;
      Finding finding = finding_about(buffer, "freed");
      finding.steps.push_back(freer());
      report(finding);
    });
  }
}

#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
std::uint64_t
detail::checksum_of_runs(ShapeView shape) {
  Checksum checksum;
  if (shape.layout != nullptr && shape.layout->common_length == 8) {
#pragma GCC unroll 4
    for (const Run &run : shape.layout->runs)
      checksum.add(detail::word_at(shape.hull.first + run.first));
    return checksum.value();
  }
  const Run whole{0, shape.hull.length()};
  for (const Run run :
       shape.layout != nullptr ? std::span(shape.layout->runs) : std::span(&whole, 1))
    checksum.add(pointer_to(shape.hull.first + run.first), run.length());
  return checksum.value();
}

void detail::poison_runs(ShapeView shape) {
  shape.for_each_run(
      [](Run run) { std::memset(pointer_to(run.first), poison_byte, run.length()); });
}

bool detail::deliver_runs(ShapeView shape, const std::byte *stage) {
  constexpr std::byte poisoned{poison_byte};
  bool is_intact = true;
  shape.for_each_run([&](Run run) {
    std::byte *into = pointer_to(run.first);
    const std::byte *from = stage + (run.first - shape.hull.first);
    if (into[0] == poisoned && std::memcmp(into, into + 1, run.length() - 1) == 0)
      return void(std::memcpy(into, from, run.length()));
    // The memory may be a stack frame that has gone to another function.
    is_intact = false;
    for (std::uint64_t at = 0; at < run.length(); ++at) {
      if (into[at] == poisoned) into[at] = from[at];
    }
  });
  return is_intact;
}

void report_changed(const Buffer &buffer) {
  static auto *const reported = new std::set<const Source *>;
  if (!buffer.is_excused && reported->insert(buffer.source).second)
    report(finding_about(buffer, "changed"));
}

}  // namespace transom::checker
