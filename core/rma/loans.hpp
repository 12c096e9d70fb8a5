#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <utility>

#include "comm/request.hpp"
#include "memory/watch.hpp"
#include "rma/wire.hpp"
#include "transport/rdma.hpp"

// Large contiguous puts and gets by RDMA. The origin borrows the target's range, the target checks
// and registers it, the network copies, and the origin gives the range back. If either side cannot
// register its memory, the bytes go as an ordinary transfer before the range is given back.
// Everything here needs the engine lock.
namespace transom::rma {

class Exposure;
class Link;

/// Memory that is registered with the network, and that adoption leaves alone meanwhile.
class PinnedMemory {
 public:
  /// Null if the memory cannot be registered now.
  static std::unique_ptr<PinnedMemory> make(std::span<std::byte> memory, transport::Reach reach);

  explicit PinnedMemory(memory::Pages pages) : pin_(pages) {}
  PinnedMemory(const PinnedMemory &) = delete;
  PinnedMemory &operator=(const PinnedMemory &) = delete;

  const transport::Registration &registration() const { return *registration_; }

 private:
  memory::Pin pin_;
  std::unique_ptr<transport::Registration> registration_;
};

/// A target's ranges that origins have borrowed.
class Lender {
 public:
  /// Returns the payload of the answer, which is empty if it declines.
  std::string lend(const Header &request, Exposure &exposure);
  void take_back(const Header &request) { loans_.erase({request.rank, request.index}); }

 private:
  /// By origin and ticket.
  std::map<std::pair<int, std::int64_t>, std::unique_ptr<PinnedMemory>> loans_;
};

/// An origin's RDMA transfers with one target. They count as finished in the order of their start.
class Borrower {
 public:
  explicit Borrower(Link &link) : link_(link) {}

  static bool suits(const Transfer &transfer, int peer);
  bool has_room() const { return loans_.size() < most_loans; }
  void start(const Transfer &transfer, std::int64_t offset, std::shared_ptr<comm::Request> request);
  void receive(const Header &header, const transport::Fragment &fragment);

  std::uint32_t started() const { return started_; }
  bool is_idle() const { return loans_.empty(); }
  /// Needs no lock.
  bool has_finished(std::uint32_t count) const { return has_reached(finished_, count); }

 private:
  static constexpr std::size_t most_loans = 8;

  struct Loan final : transport::CopyObserver {
    Link *link = nullptr;
    std::uint32_t ticket = 0;
    Action action{};
    std::span<std::byte> local;
    std::int64_t offset = 0;
    std::shared_ptr<comm::Request> request;
    std::unique_ptr<PinnedMemory> pinned;
    bool is_finished = false;

    void carry_out(int peer, std::span<const std::byte> answer);
    void give_back();
    void on_copied() override;
  };

  Link &link_;
  std::list<Loan> loans_;
  std::uint32_t started_ = 0;
  std::atomic<std::uint32_t> finished_{0};
};

}  // namespace transom::rma
