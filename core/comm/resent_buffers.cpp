#include "comm/resent_buffers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <vector>

#include "base/mapping.hpp"
#include "base/settings.hpp"
#include "memory/adoption/adopt.hpp"
#include "memory/export.hpp"

namespace transom::comm::resent_buffers {
namespace {

using memory::Pages;

// No call tells when the program is done with a buffer, so these bound what stays adopted.
constexpr std::size_t most_buffers = 64;
constexpr std::uint64_t most_bytes_in_one = 64 << 20;
constexpr std::uint64_t most_adopted_bytes = 256 << 20;

/// Data that goes to fewer receivers than this before it changes is quicker to copy for each.
constexpr int sends_before_pulling = 8;
/// A high estimate of the copy's speed, so that adoption never comes too early.
constexpr std::uint64_t bytes_per_nanosecond = 32;
constexpr int most_counted_attempts = 8;

/// Keeps pages adopted between their sends. No other rank reads its record.
struct Keeper {
  explicit Keeper(Pages pages)
      : hold(record, 1, pages.first, {0, static_cast<std::int64_t>(pages.size())}) {}

  memory::ExportRecord record{};
  memory::Export hold;
};

struct Entry {
  Pages pages;
  std::uint64_t fingerprint = 0;
  int unchanged_sends = 0;
  /// Nanoseconds that copies have cost since the last attempt.
  std::int64_t debt = 0;
  /// Each makes the next wait longer, since the program may keep replacing the pages.
  int attempts = 0;
  std::unique_ptr<Keeper> keeper{};
};

/// The one sent longest ago comes first.
std::vector<Entry> &entries() {
  static auto *instance = new std::vector<Entry>;
  return *instance;
}

Entry &touch(Pages pages) {
  std::vector<Entry> &all = entries();
  const auto found =
      std::ranges::find(all, pages.first, [](const Entry &each) { return each.pages.first; });
  if (found != all.end()) {
    std::rotate(found, found + 1, all.end());
    return all.back();
  }
  if (all.size() == most_buffers) {
    // Buffers that are sent once must not push out those that were worth adopting.
    const auto unadopted =
        std::ranges::find_if(all, [](const Entry &each) { return !each.keeper; });
    all.erase(unadopted - all.begin() < std::ssize(all) * 3 / 4 ? unadopted : all.begin());
  }
  return all.emplace_back(Entry{pages});
}

Pages pages_under(const datatype::Buffer &data) {
  return Pages::under(transom::address_of(data.address), data.bytes());
}

/// Zero if the samples are all alike: a halo of zeros looks unchanged, but is packed anew each
/// step.
std::uint64_t fingerprint_of(const datatype::Buffer &data) {
  constexpr std::int64_t samples = 7;
  const auto word_at = [&](std::int64_t sample) {
    std::uint64_t word = 0;
    std::memcpy(&word, data.address + data.bytes() / 16 / samples * (2 * sample + 1) * sizeof word,
                sizeof word);
    return word;
  };
  std::uint64_t fingerprint = 0;
  bool is_uniform = true;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    fingerprint = std::rotl((fingerprint ^ word_at(sample)) * 0x9e3779b97f4a7c15, 32);
    is_uniform = is_uniform && word_at(sample) == word_at(0);
  }
  return is_uniform ? 0 : fingerprint;
}

void make_room_for(Pages pages) {
  std::uint64_t bytes = pages.size();
  for (auto entry = entries().rbegin(); entry != entries().rend(); ++entry) {
    if (entry->keeper && (bytes += entry->pages.size()) > most_adopted_bytes) entry->keeper.reset();
  }
}

std::unique_ptr<Keeper> try_adopt(Pages pages) {
  auto keeper = std::make_unique<Keeper>(pages);
  const auto bytes = static_cast<std::int64_t>(pages.size());
  // Reading a shared page makes it resident.
  if (keeper->hold.absent_bytes({0, bytes}) > bytes / 2) return nullptr;
  for (std::int64_t first = 0; first < bytes; first += memory::most_bytes_in_one_stop) {
    const auto end = std::min<std::int64_t>(bytes, first + memory::most_bytes_in_one_stop);
    if (keeper->hold.adopt({first, end}) != nullptr) return nullptr;
  }
  return keeper;
}

bool is_allowed() {
  // A promise that there are no raw system calls is about the memory of windows only.
  return static_cast<settings::Adoption>(settings::adoption.value()) != settings::Adoption::off &&
         static_cast<settings::RawCalls>(settings::raw_system_calls.value()) ==
             settings::RawCalls::possible;
}

}  // namespace

bool note_send(const datatype::Buffer &data) {
  Entry &entry = touch(pages_under(data));
  const std::uint64_t fingerprint = fingerprint_of(data);
  if (std::exchange(entry.fingerprint, fingerprint) != fingerprint || fingerprint == 0)
    entry.unchanged_sends = 0;
  if (entry.unchanged_sends == sends_before_pulling) return true;
  ++entry.unchanged_sends;
  return false;
}

void note_missed_pull(const datatype::Buffer &data) {
  const Pages pages = pages_under(data);
  if (pages.size() > most_bytes_in_one || !is_allowed()) return;
  Entry &entry = touch(pages);
  entry.debt += static_cast<std::int64_t>(pages.size() / bytes_per_nanosecond);
  const std::int64_t price = memory::price_of_adopting(static_cast<std::int64_t>(pages.size()));
  if (entry.debt >> entry.attempts < price || memory::is_swapping()) return;
  entry.debt = 0;
  entry.attempts = std::min(entry.attempts + 1, most_counted_attempts);
  if (memory::main_stack_zone().overlaps(pages)) return;
  // Its pages are given back only after the new keeper has taken those that it needs.
  entry.keeper.reset();
  make_room_for(pages);
  entry.pages = pages;
  entry.keeper = try_adopt(pages);
  memory::return_unused_pages();
}

void forget_all() { entries().clear(); }

}  // namespace transom::comm::resent_buffers
