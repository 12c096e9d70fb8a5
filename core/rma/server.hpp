#pragma once

#include <array>
#include <deque>
#include <list>
#include <unordered_map>
#include <vector>

#include "rma/exposure.hpp"
#include "rma/loans.hpp"
#include "rma/wire.hpp"

namespace transom::rma {

class Window;

/// A target's end of the messaged route, for one window. It trusts nothing that a message says.
/// Everything here needs the engine lock.
class Server {
 public:
  Server(Window &window, Control &control, Exposure &exposure)
      : window_(window), control_(control), exposure_(exposure) {}
  ~Server();
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;

  void receive(const Header &header, const transport::Fragment &fragment);
  /// Grants the locks whose turn has come.
  void serve_lock_queue();

 private:
  struct Stored {
    Header header;
    std::vector<std::byte> payload;
    std::int64_t offset;
    bool is_last;
  };

  /// An origin on another host whose lock is in the queue.
  struct Waiter {
    Header request;
    FairLock::Ticket ticket;
    Clock::time_point overtakes_at;
    bool has_overtaken = false;
  };

  struct Layouts {
    std::array<datatype::DatatypePtr, layout_slots> slots;
    std::vector<std::byte> arriving;
  };

  void take_lock(const Header &header);
  Clock::time_point time_to_overtake(const Header &lock_request);
  void resume(const Header &lock_request);
  void store_layout(const Header &header, const transport::Fragment &fragment);
  const datatype::Datatype &type_in(const Header &header);
  void transfer(const Header &header, const transport::Fragment &fragment);
  void accumulate(const Header &header, const transport::Fragment &fragment,
                  const datatype::Buffer &target, Range touched);
  void reply(Verb verb, const Header &request, bool acknowledges, const datatype::Buffer &data = {},
             transport::SendObserver *observer = nullptr);

  Window &window_;
  Control &control_;
  Exposure &exposure_;
  std::unordered_map<int, Layouts> layouts_;
  Lender lender_;
  std::list<Waiter> waiters_;
  /// How often each origin has queued behind one first ticket.
  FairLock::Ticket overtaken_ticket_ = 0;
  std::unordered_map<int, int> turns_behind_;
  /// What each waiting origin sent after its lock.
  std::unordered_map<int, std::deque<Stored>> behind_lock_;
  std::vector<std::byte> fetched_;
};

}  // namespace transom::rma
