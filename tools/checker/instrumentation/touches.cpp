#include "tools/checker/instrumentation/touches.hpp"

#include "base/text.hpp"
#include "tools/checker/one_sided/datatypes.hpp"
#include "tools/checker/one_sided/locks.hpp"
#include "tools/checker/order/board.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

/// The touches of one instruction.
struct Trail {
  const void *instruction = nullptr;
  Touch how = Touch::load;
  /// It goes on while its strand's tick stays the same, within these bytes.
  const Tick *strand_tick = nullptr;
  Tick tick = 0;
  Run region;
  ByteSet bytes;
  /// These disturb no buffer while the buffers have this version.
  Run harmless;
  std::uint64_t harmless_version = 0;

  const Source *source = nullptr;
  /// Null in a gap between regions, where touches are not kept.
  MPI_Win win = MPI_WIN_NULL;
  int owner = 0;
  std::uint64_t to_owner = 0;
  Access access;
  bool is_listed = false;
};

struct Trails {
  /// The instructions of a loop that is shorter than this never share a trail.
  static constexpr std::size_t count = 8192;

  std::unique_ptr<Trail> &of(const void *instruction) {
    return all[address_of(instruction) % count];
  }

  std::array<std::unique_ptr<Trail>, count> all;
  std::vector<Trail *> listed;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local Trails *own_trails = nullptr;

const Source &source_of_touch(const void *instruction, Touch how) {
  const bool is_store = how == Touch::store;
  return source_of(Site{address_of(instruction)}, {is_store ? Kind::store : Kind::load},
                   is_store ? "a store" : "a load");
}

/// It needs no lock. Threads that share a strand see its tick change soon enough, since they
/// synchronise with the thread that changes it.
[[gnu::always_inline]] inline bool can_extend(const Trail &trail, Run bytes) {
  return trail.region.contains(bytes) &&
         trail.tick == __atomic_load_n(trail.strand_tick, __ATOMIC_RELAXED);
}

[[gnu::always_inline]] inline void extend(Trail &trail, Run bytes) {
  if (trail.win != MPI_WIN_NULL) trail.bytes.add(bytes);
}

[[gnu::always_inline]] inline bool is_harmless(const Trail &trail, Run bytes) {
  return trail.harmless_version == buffers_version.load(std::memory_order_relaxed) &&
         trail.harmless.contains(bytes);
}

void close_trail(Trail &trail) {
  trail.tick = 0;
  if (trail.bytes.is_empty()) return;
  trail.access.shape = trail.bytes.take().moved_by(trail.to_owner);
  // The standard lets a program poll its window, with MPI_Win_sync.
  const Window *window = trail.how == Touch::volatile_load ? find_window(trail.win) : nullptr;
  const bool is_poll = window != nullptr && window->has_synced;
  Access access = std::exchange(trail.access, {});
  if (trail.win != MPI_WIN_NULL && !is_poll) record(trail.owner, std::move(access));
}

Slot slot_of_writes(const Region &region) {
  return board::slot_of(region.window->targets[region.rank].place, board::Topic::any_write);
}

Access local_access(const Region &region, const Source &source) {
  const Locks locks = locks_of_local_access(region);
  Strand &strand = own_strand();
  strand.resolve();
  ++plain_accesses;
  return {&source,
          {region.window->identity, locks, {}, strand.now(), strand.now()},
          strand.known(),
          {}};
}

void start_trail(Trail &trail, Run bytes) {
  close_trail(trail);
  const Touch how = trail.how;
  Strand &strand = own_strand();
  if (const Region *region = find_region(bytes)) {
    if (trail.source == nullptr) trail.source = &source_of_touch(trail.instruction, how);
    Window &window = *region->window;
    trail.region = region->bytes;
    trail.win = window.handle;
    trail.owner = window.targets[region->rank].world_rank;
    trail.to_owner = region->address_at_owner - region->bytes.first;
    trail.access = local_access(*region, *trail.source);
    trail.bytes.add(
        {std::max(bytes.first, trail.region.first), std::min(bytes.end, trail.region.end)});
    if (!std::exchange(trail.is_listed, true)) own_trails->listed.push_back(&trail);
    if (how == Touch::store && region->rank == window.rank) window.last_store = trail.source;
    if (how == Touch::volatile_load) {
      strand.suspect(slot_of_writes(*region));
      strand.advance();
    }
  } else {
    trail.win = MPI_WIN_NULL;
    trail.region = gap_around(bytes);
  }
  trail.strand_tick = &strand.tick();
  trail.tick = strand.now().tick;
}

/// Null if the instruction has none.
[[gnu::always_inline]] inline Trail *find_trail(const void *instruction) {
  if (own_trails == nullptr || depth != 0) return nullptr;
  Trail *trail = own_trails->of(instruction).get();
  return trail != nullptr && trail->instruction == instruction ? trail : nullptr;
}

[[gnu::noinline]] void touch_with_lock(std::uint64_t first, std::uint64_t end,
                                       const void *instruction, Touch how) {
  if (!is_watching()) return;
  const Run bytes{first, end};
  const Interruption interruption;
  if (own_trails == nullptr) own_trails = new Trails;
  std::unique_ptr<Trail> &entry = own_trails->of(instruction);
  if (!entry) entry = std::make_unique<Trail>();
  Trail &trail = *entry;
  if (trail.instruction != instruction || trail.how != how) {
    close_trail(trail);
    trail.instruction = instruction;
    trail.how = how;
    trail.source = nullptr;
    trail.harmless = trail.region = {};
  }
  const bool is_store = how == Touch::store;
  if (may_disturb_buffers(bytes, is_store) && !is_harmless(trail, bytes)) {
    check_against_buffers(bytes, is_store,
                          [&]() -> const Source & { return source_of_touch(instruction, how); });
    trail.harmless = harmless_bytes_around(bytes, is_store);
    trail.harmless_version = buffers_version.load(std::memory_order_relaxed);
  }
  if (!hull_of_regions.may_overlap(bytes)) return;
  if (can_extend(trail, bytes)) return extend(trail, bytes);
  start_trail(trail, bytes);
}

}  // namespace

void touch_near_buffers(std::uint64_t first, std::uint64_t end, const void *instruction,
                        Touch how) {
  const Trail *trail = find_trail(instruction);
  if (trail == nullptr || !is_harmless(*trail, {first, end}))
    return touch_with_lock(first, end, instruction, how);
  if (hull_of_regions.may_overlap({first, end})) touch_near_regions(first, end, instruction, how);
}

void touch_near_regions(std::uint64_t first, std::uint64_t end, const void *instruction,
                        Touch how) {
  Trail *trail = find_trail(instruction);
  if (trail == nullptr || !can_extend(*trail, {first, end})) [[unlikely]]
    return touch_with_lock(first, end, instruction, how);
  extend(*trail, {first, end});
}

void before_atomic_store(const volatile void *address) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  if (!hull_of_regions.may_overlap({first, first + 1}) || !is_watching()) return;
  const Interruption interruption;
  const Region *region = find_region({first, first + 1});
  if (region == nullptr) return;
  Strand &strand = own_strand();
  strand.resolve();
  strand.publish();
  board::mark(slot_of_writes(*region));
  board::mark(
      board::slot_of(region->window->targets[region->rank].place, board::Topic::wide_update));
  strand.advance();
}

void after_atomic_load(const volatile void *address) {
  const auto first = reinterpret_cast<std::uintptr_t>(address);
  if (!hull_of_regions.may_overlap({first, first + 1}) || !is_watching()) return;
  const Interruption interruption;
  const Region *region = find_region({first, first + 1});
  if (region == nullptr) return;
  own_strand().suspect(slot_of_writes(*region));
  own_strand().advance();
}

void check_sent_items(tools::Items items, Call call) {
  if (items.count <= 0 || (hull_of_regions.is_empty() && result_buffers.hull().is_empty())) return;
  const auto facts = facts_of(items.datatype);
  MPI_Count bytes = 0;
  if (!facts || __builtin_mul_overflow(items.count, facts->size, &bytes) || bytes == 0) return;
  const std::optional<DataShape> data = shape_of(items.datatype, bytes);
  if (!data) return;
  const Shape shape = data->shape.moved_by(address_of(items.address));
  const auto source = [&]() -> const Source & {
    return source_of(call.site, {Kind::load}, text(call.name(), ", in its buffer,"));
  };
  check_against_buffers(shape, false, source);
  if (const Region *region = find_region(shape.hull)) {
    Access access = local_access(*region, source());
    access.shape = shape.moved_by(region->address_at_owner - region->bytes.first);
    record(region->window->targets[region->rank].world_rank, std::move(access));
  }
}

void record_touches() {
  if (own_trails == nullptr) return;
  for (Trail *trail : own_trails->listed) {
    close_trail(*trail);
    trail->is_listed = false;
  }
  own_trails->listed.clear();
}

void forget_touches() { delete std::exchange(own_trails, nullptr); }

}  // namespace transom::checker
