#include "rma/routes/key_service.hpp"

#include "memory/watch.hpp"

namespace transom::rma {

void KeyService::hand_out(int origin, std::int64_t offset) {
  const Range range = exposure_.describe_region_at(offset).range;
  std::string answer;
  if (!range.is_empty()) {
    revoke_stale();
    const auto [entry, is_new] = regions_.try_emplace(range.first);
    Registered &region = entry->second;
    if (is_new) {
      has_any_.store(true, std::memory_order_relaxed);
      Region &exposed = *exposure_.region_holding(range);
      const bool pins = transport::rdma::pins_pages();
      // If the program could replace its pages unseen, a key might come to lead to the old ones.
      if (!pins || memory::Watch::is_possible() || members_.flavour == Flavour::allocated) {
        // Pinned pages cannot be adopted later, and the neighbours would be left with messages.
        if (pins) exposed.adopt_now();
        region.registration = transport::rdma::register_for_others(
            {exposure_.address_at(range.first), static_cast<std::size_t>(range.size())});
      }
    }
    region.holders.insert(origin);
    if (region.registration) {
      const std::uint64_t base = address_of(exposure_.address_at(0));
      answer.assign(reinterpret_cast<const char *>(&base), sizeof base);
      answer += region.registration->packed_key();
    }
  }
  Destination(members_, origin)
      .send({.verb = Verb::key, .offset = range.first, .count = range.end},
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
}

void KeyService::await_returns() const {
  transport::wait_until(
      [&] { return !awaits_returns_; },
      [&] { return text("on ", members_.description(), ", for origins to return their keys"); });
}

void KeyService::clear() {
  regions_.clear();
  revoked_.clear();
}

}  // namespace transom::rma
