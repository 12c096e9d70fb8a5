#include "rma/routes/key_service.hpp"

#include <sys/mman.h>

#include <algorithm>

#include "memory/watch.hpp"

namespace transom::rma {
namespace {

/// Registering makes every page resident, which a sparse table may not survive.
constexpr std::uint64_t most_sparse_bytes = 256 << 20;
/// The rank serves nobody while it adopts a region for its key.
constexpr std::int64_t most_adopted_bytes = 1 << 30;

bool is_large_and_sparse(memory::Pages pages) {
  if (pages.size() <= most_sparse_bytes) return false;
  std::vector<unsigned char> flags(most_sparse_bytes / page_size());
  std::uint64_t resident_pages = 0;
  for (std::uint64_t first = pages.first; first < pages.end; first += most_sparse_bytes) {
    const std::uint64_t bytes = std::min(most_sparse_bytes, pages.end - first);
    if (mincore(pointer_to(first), bytes, flags.data()) != 0) return true;
    for (const unsigned char flag : std::span(flags).first(bytes / page_size()))
      resident_pages += flag & 1;
  }
  return resident_pages * page_size() < pages.size() / 2;
}

}  // namespace

std::shared_ptr<transport::rdma::Registration> KeyService::register_region(Range range) {
  const std::span bytes(exposure_.address_at(range.first), static_cast<std::size_t>(range.size()));
  if (!transport::rdma::has_device()) return nullptr;
  const memory::Pages pages = memory::Pages::under(address_of(bytes.data()), bytes.size());
  // If the program could replace its pages unseen, a key might come to lead to the old ones.
  if (!memory::Watch::is_possible() && members_.flavour != Flavour::allocated) return nullptr;
  if (!transport::rdma::is_within_pin_limit(pages.size()) || is_large_and_sparse(pages))
    return nullptr;
  Region &exposed = *exposure_.region_holding(range);
  if (range.size() > most_adopted_bytes && members_.neighbours.size() > 1 &&
      exposed.mapped() != Region::Mapped::all) {
    return nullptr;
  }
  // Pinned pages cannot be adopted later, and the neighbours would be left with messages.
  exposed.adopt_now();
  if (!is_ending_) transport::add_key_issuer(*this);
  return transport::rdma::register_for_others(bytes);
}

void KeyService::hand_out(int origin, std::int64_t offset) {
  revoke_stale();
  // An old registration still counts against the limit, and its holders may have atomics under way
  // that must not meet those of an origin without a key.
  if (!revoked_.empty()) return postponed_.push_back({origin, offset});
  const Range range = exposure_.describe_region_at(offset).range;
  std::string answer;
  if (!range.is_empty()) {
    const auto [entry, is_new] = regions_.try_emplace(range.first);
    Registered &region = entry->second;
    if (is_new) {
      has_any_.store(true, std::memory_order_relaxed);
      region.registration = register_region(range);
    }
    region.holders.insert(origin);
    if (region.registration) {
      const std::uint64_t base = address_of(exposure_.address_at(0));
      answer.assign(reinterpret_cast<const char *>(&base), sizeof base);
      answer += region.registration->packed_key();
    }
  }
  Destination(members_, origin)
      .send({.verb = Verb::key,
             .variant = static_cast<std::uint8_t>(atomicity_),
             .offset = range.first,
             .count = range.end},
            transport::Urgency::normal, {answer.data(), std::ssize(answer)});
}

void KeyService::revoke(std::int64_t first) {
  auto entry = regions_.extract(first);
  if (!entry) return;
  entry.key() = ++revocations_;
  for (const int origin : entry.mapped().holders) {
    Destination(members_, origin)
        .send({.verb = Verb::revoke_key, .offset = first, .count = revocations_},
              transport::Urgency::urgent);
  }
  revoked_.insert(std::move(entry));
  awaits_returns_ = true;
}

// No key is handed out until these are back, so whoever hears of the change knows that the last
// adapter atomic is in memory.
void KeyService::end_adapter_atomics() {
  if (std::exchange(atomicity_, Atomicity::stripes) == Atomicity::stripes) return;
  while (!regions_.empty()) revoke(regions_.begin()->first);
}

void KeyService::revoke_stale() {
  if (regions_.empty()) return;
  const std::uint64_t replacements = transport::rdma::count_replacements();
  if (std::exchange(replacements_seen_, replacements) == replacements) return;
  std::vector<std::int64_t> stale;
  for (const auto &[first, region] : regions_) {
    if (region.registration && region.registration->is_stale()) stale.push_back(first);
  }
  for (const std::int64_t first : stale) revoke(first);
}

void KeyService::take_back(int origin, std::int64_t revocation) {
  const auto entry = revoked_.find(revocation);
  if (entry == revoked_.end() || entry->second.holders.erase(origin) == 0)
    fail(ErrorClass::internal, "rank ", origin, " of the window returns a key unasked");
  if (entry->second.holders.empty()) revoked_.erase(entry);
  awaits_returns_ = !revoked_.empty();
  if (!revoked_.empty()) return;
  for (const Question &question : std::exchange(postponed_, {}))
    hand_out(question.origin, question.offset);
}

bool KeyService::recall_stale_keys() {
  revoke_stale();
  return revoked_.empty();
}

void KeyService::end_renewals() {
  is_ending_ = true;
  transport::remove_key_issuer(*this);
}

void KeyService::await_returns() const {
  transport::wait_until(
      [&] { return !awaits_returns_; },
      [&] { return text("on ", members_.description(), ", for origins to return their keys"); });
}

void KeyService::clear() {
  end_renewals();
  regions_.clear();
  revoked_.clear();
}

}  // namespace transom::rma
