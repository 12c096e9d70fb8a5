#pragma once

#include "tools/calls.hpp"
#include "tools/checker/instrumentation/touches.hpp"
#include "tools/checker/one_sided/epochs.hpp"
#include "tools/checker/one_sided/locks.hpp"
#include "tools/checker/one_sided/notifications.hpp"
#include "tools/checker/one_sided/streaks.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/order/requests.hpp"

// Chooses what the checker does around each call, from the call's facts.
namespace transom::checker {

using sites::Caller;
using tools::Epoch;

#define TRANSOM_HAS(member) \
  requires(Arguments given) { given.member; }

template <class Arguments>
Call call_of(const Arguments & /*arguments*/, Caller caller) {
  return {Arguments::function, sites::site_of(caller)};
}

/// Makes the call, and then acts if it has succeeded.
template <class Arguments, class Action>
[[gnu::always_inline]] inline int then(const Arguments &arguments, Action action) {
  const int code = arguments();
  if (code == MPI_SUCCESS) action();
  return code;
}

/// A call that completes operations may fail because a target refused one, and completes the rest.
inline bool has_completed(int code) { return code == MPI_SUCCESS || code == MPI_ERR_RMA_RANGE; }

template <class Arguments>
bool has_succeeded(const Arguments &arguments) {
  if constexpr (TRANSOM_HAS(succeeded())) return arguments.succeeded();
  return true;
}

/// Keeps the request that a call has made, if it makes one.
template <class Arguments>
void keep_request(const Arguments &arguments, Call call, Request request) {
  if constexpr (TRANSOM_HAS(new_request())) {
    request.call = call;
    request.is_persistent = TRANSOM_HAS(is_persistent);
    request.is_active = !request.is_persistent;
    const Guard guard;
    add_request(*arguments.new_request(), std::move(request));
  }
}

template <class Arguments>
[[gnu::always_inline]] inline Transfer transfer_of(Arguments &arguments, Site site) {
  const void *compared = nullptr;
  if constexpr (TRANSOM_HAS(compared())) compared = arguments.compared();
  return {{Arguments::function, site}, Arguments::effect,  arguments.target(),
          arguments.origin(),          arguments.result(), compared};
}

template <class Arguments>
[[gnu::always_inline]] inline int check_quickly(Arguments arguments, QuickOperation &operation) {
  if constexpr (TRANSOM_HAS(result_address())) arguments.result_address() = operation.stage;
  const int code = arguments();
  if (code == MPI_SUCCESS) [[likely]] {
    end_quickly<Arguments::effect>(operation);
  } else if constexpr (TRANSOM_HAS(result_address())) {
    pool::release(arguments.result_address(), 1);
  }
  return code;
}

template <class Arguments>
[[gnu::always_inline]] inline bool may_be_quick(const Arguments &arguments) {
  return Arguments::effect != tools::Effect::put && Arguments::effect != tools::Effect::get &&
         !TRANSOM_HAS(new_request()) && arguments.target().notification == tools::no_notification &&
         !is_threaded.load(std::memory_order_relaxed);
}

template <class Arguments>
[[gnu::noinline]] int check_transfer(Arguments arguments, Site site) {
  Transfer transfer = transfer_of(arguments, site);
  // This call prepares the fast path without a tick, which would undo that for the other sites.
  if (may_be_quick(arguments) && try_to_begin_streak(transfer)) {
    if (QuickOperation *quick = begin_quickly<Arguments::effect>(*find_streak(transfer), transfer))
      return check_quickly(arguments, *quick);
  }
  void *no_result = nullptr;
  void **result = &no_result;
  const void **compared = &transfer.compared;
  MPI_Request *request = nullptr;
  if constexpr (TRANSOM_HAS(result_address())) result = &arguments.result_address();
  if constexpr (TRANSOM_HAS(compared())) compared = &arguments.compared();
  if constexpr (TRANSOM_HAS(new_request())) request = arguments.new_request();

  Operation *operation = begin_operation(transfer, *result, *compared);
  const int code = arguments();
  if (operation == nullptr) {
    if (code == MPI_SUCCESS) keep_request(arguments, transfer.call, {});
  } else if (code == MPI_SUCCESS) {
    end_operation(operation, transfer.call, request);
  } else {
    cancel_operation(operation);
  }
  return code;
}

template <class Arguments>
int check_opening(Arguments &arguments, Caller caller) {
  MPI_Win win = arguments.window();
  const int assertions = arguments.assert;
  const Call call = call_of(arguments, caller);
  before_window_synchronisation(win);
  const int code = arguments();
  if (has_completed(code)) {
    if constexpr (Arguments::opens == Epoch::fence) {
      after_fence(win, assertions, call);
    } else if constexpr (Arguments::opens == Epoch::access) {
      after_start(win, arguments.group, assertions, call);
    } else if constexpr (Arguments::opens == Epoch::exposure) {
      after_post(win, arguments.group, assertions, call);
    } else if constexpr (Arguments::opens == Epoch::lock) {
      after_lock(win, arguments.rank, arguments.lock_type == MPI_LOCK_EXCLUSIVE, assertions, call);
    } else {
      after_lock(win, tools::every_rank, false, assertions, call);
    }
  }
  return code;
}

template <class Arguments>
int check_closing(Arguments &arguments) {
  MPI_Win win = arguments.window();
  if constexpr (Arguments::closes == Epoch::access) {
    before_window_synchronisation(win);
    const int code = arguments();
    if (has_completed(code)) after_complete(win);
    return code;
  } else if constexpr (Arguments::closes == Epoch::exposure) {
    return then(arguments, [&] {
      if (has_succeeded(arguments)) after_wait(win);
    });
  } else {
    const int rank = arguments.completion().rank;
    const Stamp done = before_unlock(win, rank);
    const int code = arguments();
    if (has_completed(code)) after_unlock(win, rank, done);
    return code;
  }
}

template <class Arguments>
int check_message(Arguments &arguments, Caller caller) {
  const Call call = call_of(arguments, caller);
  // Its endpoints may be copied and dropped only under the lock.
  std::optional<Request> request(Request{.call = call});
  request->is_opaque = TRANSOM_HAS(is_partitioned);
  if (const Guard guard; !request->is_opaque) {
    request->is_synchronous = TRANSOM_HAS(is_synchronous);
    if constexpr (TRANSOM_HAS(sent())) request->send = endpoint_of(arguments.sent());
    if constexpr (TRANSOM_HAS(received())) request->receive = endpoint_of(arguments.received());
    if constexpr (TRANSOM_HAS(payload()) && !TRANSOM_HAS(is_persistent)) {
      if (arguments.sent().peer != MPI_PROC_NULL) check_sent_items(arguments.payload(), call);
    }
    if constexpr (!TRANSOM_HAS(is_persistent)) activate(*request);
  }
  MPI_Status own_status;
  const MPI_Status *status = nullptr;
  if constexpr (TRANSOM_HAS(statuses())) {
    if (arguments.statuses() == MPI_STATUS_IGNORE) arguments.statuses() = &own_status;
    status = arguments.statuses();
  }

  const int code = arguments();
  if (TRANSOM_HAS(new_request()) && code == MPI_SUCCESS) {
    keep_request(arguments, call, std::move(*request));
    return code;
  }
  const Guard guard;
  const bool has_matched =
      code == MPI_SUCCESS ? has_succeeded(arguments) : code == MPI_ERR_TRUNCATE;
  const bool takes = !TRANSOM_HAS(is_probe) || TRANSOM_HAS(claims);
  if (request->receive) end_receive(*request->receive, has_matched ? status : nullptr, takes);
  if (request->is_synchronous && has_matched) end_synchronous_send(*request->send);
  request.reset();
  return code;
}

template <class Arguments>
int check_collective(Arguments &arguments, Caller caller) {
  MPI_Comm comm = arguments.communicator();
  before_collective(comm);
  return then(arguments, [&] {
    if constexpr (TRANSOM_HAS(new_request())) {
      Exchange exchange = plan_exchange(comm, Arguments::flow, arguments.root_rank());
      if (!TRANSOM_HAS(is_persistent)) begin_exchange(exchange);
      keep_request(arguments, call_of(arguments, caller), {.exchange = std::move(exchange)});
    } else {
      after_collective(comm, Arguments::flow, arguments.root_rank());
    }
  });
}

template <class Arguments>
int check_new_communicator(Arguments &arguments, Caller caller) {
  MPI_Comm parent = MPI_COMM_NULL;
  if constexpr (TRANSOM_HAS(communicator())) parent = arguments.communicator();
  {
    const Guard guard;
    publish_clock();
  }
  return then(arguments, [&] {
    MPI_Comm comm = *arguments.new_communicator();
    if (comm != MPI_COMM_NULL) add_communicator(comm, parent, TRANSOM_HAS(new_request()));
    keep_request(arguments, call_of(arguments, caller), {.is_opaque = true});
    if (comm != MPI_COMM_NULL && TRANSOM_HAS(is_collective) && !TRANSOM_HAS(new_request()))
      after_collective(comm, tools::DataFlow::all_to_all, MPI_PROC_NULL);
  });
}

/// The call may order ranks in a way that the checker cannot follow.
template <class Arguments>
int check_opaque(Arguments &arguments, Caller caller) {
  {
    const Guard guard;
    publish_clock();
  }
  return then(arguments, [&] {
    keep_request(arguments, call_of(arguments, caller), {.is_opaque = true});
    const Guard guard;
    acquire_published();
  });
}

template <class Arguments, class... Kinds>
inline constexpr bool is_one_of = (std::is_same_v<Arguments, Kinds> || ...);

/// The calls on a window that each mean something of their own.
template <class Arguments>
int check_window_call(Arguments &arguments, Caller caller) {
  using namespace tools::calls;
  MPI_Win win = arguments.window();
  if constexpr (is_one_of<Arguments, Win_sync>) before_sync(win);
  if constexpr (TRANSOM_HAS(is_collective)) before_window_synchronisation(win);
  return then(arguments, [&] {
    if constexpr (is_one_of<Arguments, Win_attach>) {
      attach_memory(win, arguments.base, arguments.size, call_of(arguments, caller));
    } else if constexpr (is_one_of<Arguments, Win_detach>) {
      detach_memory(win, arguments.base);
    } else if constexpr (is_one_of<Arguments, Win_shared_query, Win_shared_query_c>) {
      add_shared_part(win, arguments.rank, *static_cast<void **>(arguments.baseptr),
                      *arguments.size);
    } else if constexpr (is_one_of<Arguments, Win_set_info>) {
      read_window_hints(win);
    } else if constexpr (is_one_of<Arguments, Win_set_num_notify>) {
      after_new_counters(win);
      after_window_collective(win);
    } else if constexpr (is_one_of<Arguments, Win_get_notify_value, Win_reset_notify_value,
                                   Win_wait_notify_value>) {
      after_counter_read(win, arguments.notification_idx, *arguments.value,
                         is_one_of<Arguments, Win_reset_notify_value>);
    }
  });
}

template <class Arguments>
[[gnu::always_inline]] inline int observe(Arguments arguments, Caller caller) {
  if (!is_checking.load(std::memory_order_relaxed)) return arguments();
  const Inside inside;
  if constexpr (TRANSOM_HAS(target())) {
    const Site site = sites::site_of(caller);
    if (may_be_quick(arguments)) {
      const Transfer transfer = transfer_of(arguments, site);
      if (const StreakTarget *target = find_streak(transfer)) {
        if (QuickOperation *quick = begin_quickly<Arguments::effect>(*target, transfer))
          return check_quickly(arguments, *quick);
      }
    }
    return check_transfer(Arguments(arguments), site);
  } else if constexpr (TRANSOM_HAS(opens)) {
    return check_opening(arguments, caller);
  } else if constexpr (TRANSOM_HAS(closes)) {
    return check_closing(arguments);
  } else if constexpr (TRANSOM_HAS(completion())) {
    const std::uint64_t serial = last_serial.load(std::memory_order_relaxed);
    const int code = arguments();
    if (code == MPI_SUCCESS && !is_threaded.load(std::memory_order_relaxed) &&
        try_to_complete_quickly(arguments.completion())) {
      return code;
    }
    if (has_completed(code)) after_flush(arguments.completion(), serial);
    return code;
  } else if constexpr (TRANSOM_HAS(new_window())) {
    before_collective(arguments.communicator());
    const Call call = call_of(arguments, caller);
    return then(arguments, [&] {
      add_window(*arguments.new_window(), arguments.communicator(), call, caller.frame);
    });
  } else if constexpr (TRANSOM_HAS(freed_window())) {
    MPI_Win win = arguments.freed_window() != nullptr ? *arguments.freed_window() : MPI_WIN_NULL;
    before_window_synchronisation(win);
    Window *window = before_window_free(win, call_of(arguments, caller), caller.frame);
    return then(arguments, [&] { remove_window(window); });
  } else if constexpr (TRANSOM_HAS(window())) {
    return check_window_call(arguments, caller);
  } else if constexpr (TRANSOM_HAS(sent()) || TRANSOM_HAS(received())) {
    return check_message(arguments, caller);
  } else if constexpr (TRANSOM_HAS(flow)) {
    return check_collective(arguments, caller);
  } else if constexpr (TRANSOM_HAS(new_communicator())) {
    return check_new_communicator(arguments, caller);
  } else if constexpr (TRANSOM_HAS(freed_communicator())) {
    MPI_Comm *const handle = arguments.freed_communicator();
    MPI_Comm comm = handle != nullptr ? *handle : MPI_COMM_NULL;
    const std::uint64_t identity = identity_of(comm);
    return then(arguments, [&] { remove_communicator(comm, identity); });
  } else if constexpr (TRANSOM_HAS(started())) {
    start_requests(arguments.started());
    return arguments();
  } else if constexpr (TRANSOM_HAS(awaited())) {
    RequestWatch watch(arguments.awaited(), arguments.statuses());
    const int code = arguments();
    watch.finish(code, code == MPI_SUCCESS && has_succeeded(arguments));
    return code;
  } else if constexpr (TRANSOM_HAS(freed_request())) {
    MPI_Request *const handle = arguments.freed_request();
    MPI_Request request = handle != nullptr ? *handle : MPI_REQUEST_NULL;
    return then(arguments, [&] { free_request(request); });
  } else if constexpr (TRANSOM_HAS(uses_files_or_ports) || TRANSOM_HAS(handles_partition)) {
    return check_opaque(arguments, caller);
  } else if constexpr (TRANSOM_HAS(new_request())) {
    return then(arguments, [&] { keep_request(arguments, call_of(arguments, caller), {}); });
  } else {
    return arguments();
  }
}

#undef TRANSOM_HAS

}  // namespace transom::checker
