#include "rma/loans.hpp"

#include <algorithm>

#include "base/counters.hpp"
#include "base/settings.hpp"
#include "rma/exposure.hpp"
#include "rma/link.hpp"

namespace transom::rma {
namespace {

using transport::Reach;
using transport::Urgency;

/// Past this, a window's target declines, however many origins ask.
constexpr std::size_t most_loans_of_target = 256;

const datatype::Buffer &local_buffer_of(const Transfer &transfer) {
  return transfer.action == Action::put ? transfer.origin : transfer.result;
}

std::int64_t bytes_of(const Transfer &transfer) {
  return transfer.action == Action::put ? transfer.origin.bytes() : transfer.target_bytes();
}

}  // namespace

std::unique_ptr<PinnedMemory> PinnedMemory::make(std::span<std::byte> memory, Reach reach) {
  auto pinned = std::make_unique<PinnedMemory>(
      memory::Pages::under(address_of(memory.data()), memory.size()));
  pinned->registration_ = transport::register_memory(memory, reach);
  return pinned->registration_ ? std::move(pinned) : nullptr;
}

std::string Lender::lend(const Header &request, Exposure &exposure) {
  // What is declined comes again as an ordinary transfer, whose refusal gives the cause.
  Range range{request.offset, 0};
  if (request.count <= 0 || __builtin_add_overflow(request.offset, request.count, &range.end) ||
      exposure.region_holding(range) == nullptr || loans_.size() >= most_loans_of_target) {
    return {};
  }
  std::byte *first = exposure.address_at(range.first);
  auto pinned = PinnedMemory::make(
      {first, static_cast<std::size_t>(request.count)},
      request.action == Action::put ? Reach::write_from_afar : Reach::read_from_afar);
  if (!pinned) return {};

  const std::uint64_t address = address_of(first);
  std::string answer(reinterpret_cast<const char *>(&address), sizeof address);
  answer += pinned->registration().key();
  loans_[{request.rank, request.index}] = std::move(pinned);
  return answer;
}

bool Borrower::suits(const Transfer &transfer, int peer) {
  return (transfer.action == Action::put || transfer.action == Action::get) &&
         bytes_of(transfer) >= settings::rdma_bytes.value() && transfer.target_type->is_dense() &&
         local_buffer_of(transfer).type->is_dense() && transport::has_rdma_to(peer);
}

void Borrower::start(const Transfer &transfer, std::int64_t offset,
                     std::shared_ptr<comm::Request> request) {
  const std::int64_t bytes = bytes_of(transfer);
  Loan &loan = loans_.emplace_back();
  loan.link = &link_;
  loan.ticket = ++started_;
  loan.action = transfer.action;
  loan.local = {local_buffer_of(transfer).address, static_cast<std::size_t>(bytes)};
  loan.offset = offset;
  loan.request = std::move(request);
  link_.issue({.verb = Verb::borrow,
               .action = loan.action,
               .acknowledges = true,
               .index = loan.ticket,
               .offset = offset,
               .count = bytes},
              Urgency::urgent);
}

// The origin pins its side only now, so that a fork never waits for a lock's queue.
void Borrower::Loan::carry_out(int peer, std::span<const std::byte> answer) {
  const bool is_put = action == Action::put;
  std::uint64_t address = 0;
  if (answer.size() > sizeof address) {
    pinned = PinnedMemory::make(local, is_put ? Reach::read_here : Reach::write_here);
  }
  if (pinned) {
    std::memcpy(&address, answer.data(), sizeof address);
    const auto key = answer.subspan(sizeof address);
    return transport::start_copy(
        {peer, is_put, local, &pinned->registration(), address,
         std::string(reinterpret_cast<const char *>(key.data()), key.size()), this});
  }
  const datatype::Buffer bytes(local.data(), std::ssize(local));
  Transfer transfer{action, no_process, 0, bytes.count, bytes.type};
  (is_put ? transfer.origin : transfer.result) = bytes;
  link->send_in_messages(transfer, offset, false);
  give_back();
}

void Borrower::Loan::on_copied() {
  counters::rdma_transfers.add();
  pinned.reset();
  give_back();
}

void Borrower::Loan::give_back() {
  link->issue({.verb = Verb::give_back, .acknowledges = true, .index = ticket}, Urgency::urgent);
}

void Borrower::receive(const Header &header, const transport::Fragment &fragment) {
  const auto loan = std::find_if(loans_.begin(), loans_.end(),
                                 [&](const Loan &each) { return each.ticket == header.index; });
  if (loan == loans_.end() || loan->pinned || fragment.offset != 0 || !fragment.is_last) {
    fail(ErrorClass::internal, "rank ", fragment.source, " lends memory unasked");
  }
  if (header.verb == Verb::lent) return loan->carry_out(fragment.source, fragment.payload);

  loan->is_finished = true;
  if (loan->request) loan->request->complete();
  while (!loans_.empty() && loans_.front().is_finished) {
    finished_.store(loans_.front().ticket, std::memory_order_release);
    loans_.pop_front();
  }
}

}  // namespace transom::rma
