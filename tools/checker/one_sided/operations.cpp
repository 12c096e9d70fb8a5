#include "tools/checker/one_sided/operations.hpp"

#include "tools/checker/one_sided/epochs.hpp"
#include "tools/checker/one_sided/locks.hpp"
#include "tools/checker/one_sided/notifications.hpp"
#include "tools/checker/one_sided/regions.hpp"
#include "tools/checker/order/board.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/order/requests.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

using board::slot_of;
using board::Topic;

/// An atomic operation of more bytes has no slots for its words.
constexpr std::uint64_t most_slotted_bytes = 32;
constexpr std::size_t operations_before_bundling = 2048;
/// Past this, the oldest origin buffers are checked early.
constexpr std::size_t most_open_at_origin = 32768;

[[gnu::always_inline]] inline Run target_bytes(const Operation &operation) {
  const Run hull = operation.plan->target.shape.hull;
  return {operation.address + hull.first, operation.address + hull.end};
}

template <class Visit>
[[gnu::always_inline]] inline void for_each_word_slot(const Target &target, Run bytes,
                                                      Visit visit) {
  for (std::uint64_t word = bytes.first / 8; word <= (bytes.end - 1) / 8; ++word)
    visit(slot_of(target.place, Topic::first_word, word));
}

/// Whoever reads what the operation writes is ordered after what came before it.
[[gnu::always_inline]] inline void announce(const Operation &operation, const Target &target,
                                            Strand &strand) {
  const Kind kind = operation.plan->kind;
  strand.publish();
  board::mark(slot_of(target.place, Topic::any_write));
  if (!is_atomic(kind)) return;
  const Run bytes = target_bytes(operation);
  if (bytes.length() > most_slotted_bytes)
    return board::mark(slot_of(target.place, Topic::wide_update));
  for_each_word_slot(target, bytes, [&](Slot slot) { board::mark(slot); });
}

[[gnu::always_inline]] inline void suspect_writers(const Operation &operation,
                                                   const Target &target) {
  Strand &strand = own_strand();
  if (strand.suspects_everything()) return;
  const Run bytes = target_bytes(operation);
  if (bytes.length() > most_slotted_bytes)
    return strand.suspect(slot_of(target.place, Topic::any_write));
  strand.suspect(slot_of(target.place, Topic::wide_update));
  for_each_word_slot(target, bytes, [&](Slot slot) { strand.suspect(slot); });
}

[[gnu::noinline]] void check_new_buffer(Operation &operation, Buffer &buffer, bool is_result) {
  if (check_against_buffers(buffer.shape, is_result,
                            [&]() -> const Source & { return *buffer.source; })) {
    buffer.is_excused = true;
  }
  if (!hull_of_regions.may_overlap(buffer.shape.hull)) return;
  const Region *region = find_region(buffer.shape.hull);
  if (region == nullptr) return;
  operation.has_buffer_in_window = true;
  if (is_result && region->rank == region->window->rank) region->window->last_store = buffer.source;
}

[[gnu::always_inline]] inline void watch(Operation &operation, Buffer &buffer, bool is_result) {
  if (buffer.source == nullptr) return;
  if (may_disturb_buffers(buffer.shape.hull, is_result) ||
      hull_of_regions.may_overlap(buffer.shape.hull)) {
    check_new_buffer(operation, buffer, is_result);
  }
  (is_result ? result_buffers : origin_buffers).insert(buffer);
  if (!is_result) buffer.checksum = checksum_of(buffer.shape);
}

[[gnu::always_inline]] inline void release_origin(Buffer &buffer) {
  if (buffer.source == nullptr) return;
  origin_buffers.erase(buffer);
  if (!buffer.is_excused && checksum_of(buffer.shape) != buffer.checksum) report_changed(buffer);
}

[[gnu::always_inline]] inline void release_stage(Operation &operation) {
  if (operation.stage != operation.small_stage.data())
    pool::release(operation.stage, operation.result.shape.hull.length());
}

/// A buffer in window memory is open to other ranks, and to other threads.
[[gnu::noinline]] void record_buffers(const Operation &operation, Stamp done) {
  const Plan &plan = *operation.plan;
  for (const auto &[buffer, side] :
       {std::pair(&operation.origin, &plan.origin), std::pair(&operation.compared, &plan.origin),
        std::pair(&operation.result, &plan.result)}) {
    const Region *region = buffer->source != nullptr ? find_region(buffer->shape.hull) : nullptr;
    if (region == nullptr) continue;
    const Shape shape{buffer->shape.hull, side->shape.layout};
    record(region->window->targets[region->rank].world_rank,
           {buffer->source,
            {region->window->identity, locks_of_local_access(*region), {}, operation.issued, done},
            operation.known,
            shape.moved_by(region->address_at_owner - region->bytes.first)});
  }
}

/// An operation of an access epoch that writes is complete only when its target says so.
[[gnu::noinline]] Access access_of(const Operation &operation, Stamp done) {
  const Plan &plan = *operation.plan;
  const bool awaits_target = operation.window->access && plan.result.source == nullptr;
  return {plan.target.source,
          {operation.window->identity, still_held(operation.locks), operation.signal,
           operation.issued, awaits_target ? never : done},
          operation.known,
          plan.target.shape.moved_by(operation.address)};
}

[[gnu::always_inline]] inline void complete_at_target(Operation &operation, const Target &target,
                                                      Stamp done) {
  Plan &plan = *operation.plan;
  operation.is_recorded = true;
  const bool can_merge =
      is_atomic(plan.kind) && operation.signal.channel == 0 && !plan.target.shape.layout;
  if (!can_merge) return record(target.world_rank, access_of(operation, done));
  Merger *merger =
      plan.mergers.find(operation.rank, operation.known, operation.issued.lane, operation.locks);
  if (merger == nullptr)
    return plan.mergers.start(operation.rank, target.world_rank, access_of(operation, done));
  Tick &issued = merger->access.circumstances.issued.tick;
  issued = std::max(issued, operation.issued.tick);
  merger->bytes.add(target_bytes(operation));
}

/// Once a result has arrived, the target's part is over too.
[[gnu::always_inline]] inline void complete_at_origin(Operation &operation, Target &target,
                                                      Stamp done) {
  operation.is_open_at_origin = false;
  if (operation.request != nullptr) std::exchange(operation.request, nullptr)->operation = nullptr;
  release_origin(operation.origin);
  release_origin(operation.compared);
  if (operation.has_buffer_in_window) {
    record_buffers(operation, done);
  } else if (has_many_strands) [[unlikely]] {
    retire_buffer(operation.origin, operation.plan->origin.shape, done);
    retire_buffer(operation.result, operation.plan->result.shape, done);
  }
  Buffer &result = operation.result;
  if (result.source == nullptr) return;
  result_buffers.erase(result);
  if (operation.stage != nullptr) {
    if (!result.is_freed && !deliver(result.shape, operation.stage)) report_changed(result);
    release_stage(operation);
  }
  complete_at_target(operation, target, done);
  if (is_atomic(operation.plan->kind)) suspect_writers(operation, target);
  if (target.lock && !target.has_read) note_read_under_lock(target);
}

/// False if the operation overlaps an earlier one, which bundling would hide.
bool try_to_bundle(const Operation &operation, std::vector<OpenOperations::Bundle> &bundles) {
  Access access = access_of(operation, {});
  const Circumstances &when = access.circumstances;
  auto bundle = std::ranges::find_if(bundles, [&](const OpenOperations::Bundle &other) {
    const Circumstances &its = other.access.circumstances;
    return other.access.source == access.source && its.locks == when.locks &&
           its.issued.lane == when.issued.lane && its.signal.channel == when.signal.channel;
  });
  if (bundle == bundles.end()) {
    bundle = bundles.insert(bundle, {access, {}});
    bundle->access.known = Shared<Clock>::make({});
  }
  bool overlaps = false;
  const ShapeView shape = access.shape;
  if (!is_atomic(operation.plan->kind))
    shape.for_each_run([&](Run run) { overlaps = overlaps || bundle->bytes.overlaps(run); });
  shape.for_each_run([&](Run run) { bundle->bytes.add(run); });
  bundle->access.known->join(access.known->ticks());
  bundle->access.circumstances.issued = when.issued;
  return !overlaps;
}

/// Bounds the memory of an epoch with very many operations.
[[gnu::noinline]] void bundle_operations(Target &target) {
  constexpr int most_kept_apart = 16;
  OpenOperations &open = target.operations;
  own_strand().resolve();
  std::size_t left = open.list.size();
  int kept_apart = 0;
  std::erase_if(open.list, [&](Operation *operation) {
    const bool is_old = left-- > most_open_at_origin;
    if (is_old && operation->is_open_at_origin && operation->result.source == nullptr)
      complete_at_origin(*operation, target, own_strand().now());
    if (operation->is_open_at_origin) return false;
    if (!operation->is_recorded && !try_to_bundle(*operation, open.bundles) &&
        ++kept_apart <= most_kept_apart) {
      return false;
    }
    delete operation;
    return true;
  });
  open.done_at_origin = 0;
  open.size_before_bundling = open.list.size() + open.list.size() / 2;
}

[[gnu::noinline]] void record_bundles(Target &target, Stamp done) {
  for (OpenOperations::Bundle &bundle : std::exchange(target.operations.bundles, {})) {
    bundle.access.shape = bundle.bytes.take();
    Stamp &its_done = bundle.access.circumstances.done;
    if (its_done.tick != never.tick) its_done = done;
    record(target.world_rank, std::move(bundle.access));
  }
}

[[gnu::always_inline]] inline void complete_to(Target &target, bool is_local, std::uint64_t serial,
                                               Stamp done) {
  OpenOperations &open = target.operations;
  auto next = open.list.begin() + static_cast<std::ptrdiff_t>(is_local ? open.done_at_origin : 0);
  auto kept = next;
  for (; next != open.list.end() && (*next)->serial <= serial; ++next) {
    Operation &operation = **next;
    if (operation.is_open_at_origin) complete_at_origin(operation, target, done);
    if (!is_local && !operation.is_recorded) complete_at_target(operation, target, done);
    if (operation.is_recorded) {
      delete &operation;
    } else {
      *kept++ = &operation;
    }
  }
  open.done_at_origin = kept - open.list.begin();
  open.list.erase(kept, next);
  if (is_local) return;
  open.size_before_bundling = 0;
  if (!open.bundles.empty()) record_bundles(target, done);
}

/// A flush may find that another thread has already completed what it was meant to complete.
[[gnu::noinline]] void share_completions(Window &window, Stamp done) {
  own_strand().acquire(window.completions.ticks());
  window.completions.raise(done);
}

/// The first transfer to a target waits for its post. This is without the lock.
[[gnu::noinline]] void await_post_for(const tools::TargetItems &items) {
  Window *window = nullptr;
  {
    const Guard guard;
    window = find_window(items.win);
  }
  acquire_post(*window, items.rank);
}

[[gnu::always_inline]] inline Operation *make_operation(Window &window, const Transfer &transfer) {
  const Shared<Plan> &plan = window.plans.get(window, transfer);
  if (!plan) return nullptr;
  adopt_quick_operations();
  Target &target = window.targets[transfer.target.rank];
  Strand &strand = own_strand();
  if (!is_atomic(plan->kind)) ++plain_accesses;
  if (!is_atomic(plan->kind) || has_many_strands) strand.resolve();

  auto *operation = new Operation;
  operation->plan = plan;
  operation->window = &window;
  operation->rank = transfer.target.rank;
  operation->notification = transfer.target.notification;
  operation->address =
      target.base + static_cast<std::uint64_t>(transfer.target.displacement) * target.unit;
  operation->locks = locks_of_transfer(window, transfer.target.rank);
  operation->signal = target.signal;
  operation->known = strand.known();
  operation->issued = strand.now();
  place(operation->origin, plan->origin, transfer.origin.address, &window);
  place(operation->result, plan->result, transfer.result.address, &window);
  if (transfer.compared != nullptr)
    place(operation->compared, plan->origin, transfer.compared, &window);

  if (plan->target.source != nullptr && is_remote_write(plan->kind)) {
    target.has_written = true;
    announce(*operation, target, strand);
  }
  if (operation->notification != tools::no_notification)
    operation->signal = announce_notification(window, target, operation->notification);
  strand.advance();
  return operation;
}

}  // namespace

Operation *begin_operation(const Transfer &transfer, void *&result, const void *&compared) {
  Operation *operation = nullptr;
  for (;; await_post_for(transfer.target)) {
    const Guard guard;
    Window *window = find_window(transfer.target.win);
    if (window == nullptr) [[unlikely]] {
      publish_clock();
      return nullptr;
    }
    if (static_cast<std::size_t>(transfer.target.rank) >= window->targets.size()) return nullptr;
    if (window->targets[transfer.target.rank].awaits_post) [[unlikely]]
      continue;
    operation = make_operation(*window, transfer);
    break;
  }
  // The library must see a null pointer or MPI_IN_PLACE, to refuse it.
  if (operation == nullptr || !operation->plan->is_staged || address_of(result) <= 1)
    return operation;

  const Run bytes = operation->result.shape.hull;
  operation->stage = bytes.length() <= operation->small_stage.size()
                         ? operation->small_stage.data()
                         : static_cast<std::byte *>(pool::allocate(bytes.length()));
  result = operation->stage - (bytes.first - address_of(result));
  // A loop of compare-and-swaps may compare with its last result.
  if (operation->compared.source != nullptr && operation->compared.shape.hull == bytes &&
      bytes.length() <= operation->compared_copy.size()) {
    compared = std::memcpy(operation->compared_copy.data(), compared, bytes.length());
    operation->compared.source = nullptr;
  }
  return operation;
}

void end_operation(Operation *operation, Call call, MPI_Request *request) {
  const Guard guard;
  Window &window = *operation->window;
  Target &target = window.targets[operation->rank];
  Plan &plan = *operation->plan;
  if (!plan.faults.empty()) [[unlikely]] {
    for (const Finding &fault : std::exchange(plan.faults, {})) report(fault);
  }
  if (operation->notification != tools::no_notification)
    ++target.notifications[operation->notification];
  if (request != nullptr) {
    operation->request = &add_request(*request, {.call = call, .is_active = true});
    if (plan.target.source != nullptr) operation->request->operation = operation;
  }
  if (plan.target.source == nullptr) [[unlikely]]
    return delete operation;

  watch(*operation, operation->origin, false);
  watch(*operation, operation->compared, false);
  watch(*operation, operation->result, true);
  if (operation->stage != nullptr) poison(operation->result.shape);

  operation->serial = last_serial.load(std::memory_order_relaxed) + 1;
  last_serial.store(operation->serial, std::memory_order_relaxed);
  list_operation(*operation);
  if (const OpenOperations &open = target.operations;
      open.list.size() > open.size_before_bundling + operations_before_bundling) {
    bundle_operations(target);
  }
}

void list_operation(Operation &operation) {
  Target &target = operation.window->targets[operation.rank];
  if (!std::exchange(target.is_listed, true)) operation.window->listed.push_back(operation.rank);
  target.operations.list.push_back(&operation);
}

void cancel_operation(Operation *operation) {
  const Guard guard;
  if (operation->stage != nullptr) release_stage(*operation);
  delete operation;
}

void complete_operations(Window &window, tools::Completion completion, std::uint64_t serial,
                         Stamp done) {
  adopt_quick_operations();
  if (completion.rank == tools::every_rank) {
    std::erase_if(window.listed, [&](int rank) {
      Target &target = window.targets[rank];
      complete_to(target, completion.is_local, serial, done);
      target.is_listed = !target.operations.list.empty() || !target.operations.bundles.empty();
      return !target.is_listed;
    });
  } else if (completion.rank >= 0) {
    complete_to(window.targets[completion.rank], completion.is_local, serial, done);
  }
  if (has_many_strands) [[unlikely]]
    share_completions(window, done);
  resolve_reads_under_locks();
}

void complete_by_request(Operation &operation) {
  Target &target = operation.window->targets[operation.rank];
  complete_at_origin(operation, target, own_strand().advance());
  if (has_many_strands) share_completions(*operation.window, own_strand().now());
  resolve_reads_under_locks();
}

bool has_buffers_in_windows(const Target &target) {
  return std::ranges::any_of(target.operations.list, [](const Operation *operation) {
    return operation->is_open_at_origin && operation->has_buffer_in_window;
  });
}

const Source *find_open_operation(const Window &window) {
  adopt_quick_operations();
  for (const int rank : window.listed) {
    const OpenOperations &open = window.targets[rank].operations;
    if (!open.bundles.empty()) return open.bundles.front().access.source;
    if (!open.list.empty()) return open.list.front()->plan->target.source;
  }
  return nullptr;
}

}  // namespace transom::checker
