#pragma once

#include <string>
#include <vector>

#include "base/function_ref.hpp"
#include "base/waiting.hpp"
#include "datatype/buffer.hpp"
#include "memory/shared_file.hpp"
#include "transport/message.hpp"
#include "transport/processes.hpp"

// The process's one engine of ordered, reliable messages. Peers are as in processes.hpp, this
// process too.
namespace transom::transport {

int rank();
int size();
/// Peers with the same number share memory.
int host_of(int peer);
inline bool is_on_this_host(int peer) { return host_of(peer) == host_of(rank()); }
/// Whether this process has ever had a peer on another host.
bool has_other_hosts();
/// The shared memory of a peer on this host.
memory::SharedFile &file_of(int peer);

void set_receiver(Protocol protocol, Receiver &receiver);

/// Never waits. Returns true if the data has been read, and then does not call
/// the observer. Without an observer, what cannot leave at once is copied.
bool send(const Envelope &envelope, const datatype::Buffer &data,
          SendObserver *observer = nullptr) NEEDS_ENGINE_LOCK;
void send(const Envelope &envelope) NEEDS_ENGINE_LOCK;
/// Sends all of the message at once, or returns false and does nothing, as it
/// always does above undivided_bytes.
bool try_send(const Envelope &envelope, const datatype::Buffer &data) NEEDS_ENGINE_LOCK;

/// Work that advances only on the program's threads, without the lock, whenever one waits or polls:
/// a non-blocking collective, which may call a user's operation.
class Task {
 public:
  /// Whether advance() has something to do. It must be cheap and safe on any thread.
  virtual bool is_ready() const = 0;
  /// May run on several threads at once, and within itself.
  virtual void advance() = 0;

 protected:
  ~Task() = default;
};

/// Before the first wait. The task lives as long as the engine.
void add_task(Task &task);

/// False if a caller that is waiting in a loop may leave out most of its polls.
bool wants_poll();

/// One round of progress, for calls such as MPI_Test. Call it without the lock. A caller that is
/// waiting in a loop may have to give up its core.
void poll(bool is_waiting = true) WITHOUT_ENGINE_LOCK;

/// Lists peers of which each must still make an MPI call before a wait can end. It runs with the
/// lock held, and only once the wait is long.
using NeededRanks = FunctionRef<std::vector<int>()>;
inline constexpr auto no_needed_ranks = [] { return std::vector<int>(); };

/// Serves the channels until the condition holds. Call it without the lock. The condition runs
/// without the lock and must not take it, so it reads atomics; whoever makes it true holds the
/// lock. `subject` says what is awaited, such as "a message from rank 1 with tag 7", and runs only
/// once the wait is long.
void wait_until(FunctionRef<bool()> condition, FunctionRef<std::string()> subject,
                NeededRanks needed = no_needed_ranks) WITHOUT_ENGINE_LOCK;

/// Is told how long a wait has lasted, and returns how soon it wants to be told again. It runs on
/// the waiting thread, without the lock.
using Review = FunctionRef<Nanoseconds(Nanoseconds)>;
void wait_and_review(FunctionRef<bool()> condition, FunctionRef<std::string()> subject,
                     Review review) WITHOUT_ENGINE_LOCK;

/// For a mistake of the program's that no call can return from.
[[noreturn]] void end_job(std::string_view cause);

/// Work that any thread retries, with the lock held, for as long as it is pending.
class Service {
 public:
  virtual void serve() NEEDS_ENGINE_LOCK = 0;

 protected:
  ~Service() = default;
};

/// Null means that nothing is pending.
void set_pending_service(Service *service) NEEDS_ENGINE_LOCK;

/// For conditions in shared memory: makes a rank of this host check what it waits for again. The
/// write that made the condition true must be sequentially consistent.
void wake(int peer);
/// The same for its pending service.
void wake_service(int peer);

}  // namespace transom::transport
