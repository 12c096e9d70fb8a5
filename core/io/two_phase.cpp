#include "io/two_phase.hpp"

#include <algorithm>
#include <cstring>

#include "datatype/excerpt.hpp"
#include "io/independent.hpp"
#include "io/pattern.hpp"
#include "io/scatter.hpp"

namespace transom::io {
namespace {

constexpr std::int64_t no_offset = INT64_MAX;
constexpr int mark = 1;

std::int64_t saturated_sum(std::int64_t one, std::int64_t other) {
  return one + std::min(other, INT64_MAX - one);
}

std::int64_t place_among(const std::vector<int> &aggregators, int rank) {
  const auto found = std::find(aggregators.begin(), aggregators.end(), rank);
  return found != aggregators.end() ? found - aggregators.begin() : -1;
}

bool can_be_gathered(const View &view, const Batch &batch) {
  return view.is_ordered(batch.position, batch.data.bytes()) &&
         batch.data.type->map().data.layout->depth <= datatype::deepest_excerpt;
}

}  // namespace

/// The shape of the ranks' batches.
struct Survey {
  static Survey of(const datatype::Datatype &footprint) {
    const Pattern pattern = pattern_of(footprint);
    const Span span{footprint.true_lower_bound(), footprint.true_upper_bound()};
    return {span, footprint.size(), span.end - span.first, pattern.runs, pattern.leaps + 1};
  }

  void merge(const Survey &other) {
    span = datatype::hull(span, other.span);
    for (const auto sum : {&Survey::bytes, &Survey::spans, &Survey::runs, &Survey::clusters}) {
      this->*sum = saturated_sum(this->*sum, other.*sum);
    }
    has_more = has_more || other.has_more;
  }

  bool repays_gathering(std::int64_t coarse_bytes) const {
    constexpr std::int64_t sparse = 8;
    const std::int64_t length = span.end - span.first;
    // Ranks that interleave have spans that overlap.
    return spans > length && bytes / runs < coarse_bytes &&
           (length / sparse <= bytes || runs / sparse > clusters);
  }

  Span span{no_offset, 0};
  std::int64_t bytes = 0;
  /// The lengths of the ranks' own spans, added up.
  std::int64_t spans = 0;
  std::int64_t runs = 0;
  std::int64_t clusters = 0;
  bool has_more = false;
};

/// What the ranks tell each other once in a round.
struct Outlook {
  void merge(const Outlook &other) {
    next_offset = std::min(next_offset, other.next_offset);
    end_of_file = std::min(end_of_file, other.end_of_file);
  }

  /// Of the first byte after this round, so that rounds without data are skipped.
  std::int64_t next_offset = no_offset;
  std::int64_t end_of_file = no_offset;
};

/// The rounds for one batch of each rank. An aggregator's window holds two buffers of data, then
/// two of marks. Where the ranks leave holes, they mark each byte that they put.
class TwoPhase::Exchange {
 public:
  Exchange(TwoPhase &owner, const View &view, const Batch &batch, Span span)
      : owner_(owner),
        domains_(owner.domains_),
        view_(view),
        batch_(batch),
        span_(span),
        position_(batch.position),
        end_(batch.position + batch.data.bytes()) {}

  comm::Routine write(comm::Scope scope, bool has_holes, Fault &fault) {
    direction_ = Direction::write;
    has_holes_ = has_holes;
    for (Outlook outlook{span_.first}; outlook.next_offset != no_offset;) {
      const std::int64_t end = begin_round(outlook);
      attempt(fault, [&] { transfer(end, scope.communicator.rank()); });
      co_await agree(scope, outlook, fault);
      if (fault) break;
      attempt(fault,
              [&] { for_each_own_chunk([&](Span part, std::byte *data) { store(part, data); }); });
    }
    if (fault && has_holes_ && owner_.place_ >= 0) {
      std::memset(owner_.window_.data() + marks_distance(), 0, marks_distance());
    }
  }

  comm::Routine read(comm::Scope scope, Fault &fault) {
    for (Outlook outlook{span_.first}; outlook.next_offset < outlook.end_of_file;) {
      std::int64_t end = begin_round(outlook);
      attempt(fault, [&] {
        for_each_own_chunk([&](Span part, std::byte *data) {
          const std::int64_t stop =
              part.first + owner_.storage_.read(part.first, data, part.end - part.first);
          if (stop < part.end) outlook.end_of_file = std::min(outlook.end_of_file, stop);
        });
      });
      co_await agree(scope, outlook, fault);
      if (fault) break;
      end = view_.position_of(outlook.end_of_file, position_, end);
      attempt(fault, [&] { transfer(end, scope.communicator.rank()); });
    }
  }

  std::int64_t moved() const { return position_ - batch_.position; }

 private:
  std::int64_t marks_distance() const { return 2 * domains_.buffer_bytes(); }

  /// The offset at which a chunk starts, or no_offset if that is beyond all data.
  std::int64_t start_of(std::int64_t chunk) const {
    return chunk > span_.end / domains_.chunk_bytes ? no_offset : chunk * domains_.chunk_bytes;
  }

  /// Where a chunk of this round lies in its aggregator's window.
  std::int64_t displacement_of(std::int64_t chunk) const {
    return buffer_ * domains_.buffer_bytes() +
           (chunk - first_chunk_) / domains_.aggregator_count() * domains_.chunk_bytes;
  }

  /// Returns the position where this rank's part of the round ends, and says what follows it.
  std::int64_t begin_round(Outlook &outlook) {
    buffer_ ^= 1;
    first_offset_ = outlook.next_offset;
    first_chunk_ = first_offset_ / domains_.chunk_bytes;
    const std::int64_t end =
        view_.position_of(start_of(first_chunk_ + domains_.chunks_per_round()), position_, end_);
    outlook.next_offset = end < end_ ? view_.offset_of(end) : no_offset;
    return end;
  }

  /// Ranks begin at different chunks, so that they seldom want the same cache line or link.
  void transfer(std::int64_t end, int rank) {
    const std::int64_t lead =
        owner_.place_ >= 0 ? own_first_chunk() : first_chunk_ + rank % domains_.chunks_per_round();
    const std::int64_t middle = view_.position_of(start_of(lead), position_, end);
    transfer_between(middle, end);
    transfer_between(position_, middle);
    owner_.window_.flush();
    types_in_use_.clear();
    position_ = end;
  }

  void transfer_between(std::int64_t first, std::int64_t end) {
    while (first < end) {
      const std::int64_t chunk = view_.offset_of(first) / domains_.chunk_bytes;
      const std::int64_t bytes = view_.position_of(start_of(chunk + 1), first, end) - first;
      const auto &place = *types_in_use_.emplace_back(view_.excerpt(first, bytes, start_of(chunk)));
      const Buffer data = memory_at(first - batch_.position, bytes);
      const int rank = domains_.aggregator_of(chunk);
      if (direction_ == Direction::read) {
        owner_.window_.get(data, rank, displacement_of(chunk), place);
      } else {
        owner_.window_.put(data, rank, displacement_of(chunk), place);
      }
      if (has_holes_) {
        marks_.resize(std::min(domains_.chunk_bytes, batch_.data.bytes()), std::byte{mark});
        owner_.window_.put({marks_.data(), bytes}, rank, displacement_of(chunk) + marks_distance(),
                           place);
      }
      first += bytes;
    }
  }

  Buffer memory_at(std::int64_t offset, std::int64_t bytes) {
    const Buffer &all = batch_.data;
    if (all.type->is_dense()) return {all.address + offset, bytes};
    return {all.address, 1,
            *types_in_use_.emplace_back(datatype::excerpt(*all.type, offset, bytes))};
  }

  std::int64_t own_first_chunk() const {
    const std::int64_t count = domains_.aggregator_count();
    return first_chunk_ + (owner_.place_ - first_chunk_ % count + count) % count;
  }

  /// Visits the offsets that each of this rank's chunks has in the round, and their place in
  /// memory.
  void for_each_own_chunk(FunctionRef<void(Span, std::byte *)> visit) const {
    if (owner_.place_ < 0) return;
    for (std::int64_t index = 0; index < domains_.chunks_per_buffer; ++index) {
      const std::int64_t chunk = own_first_chunk() + index * domains_.aggregator_count();
      const Span part{std::max(start_of(chunk), first_offset_),
                      std::min(start_of(chunk + 1), span_.end)};
      if (part.first >= part.end) return;
      const Storage::Lock lock(owner_.storage_, direction_, part);
      visit(part, owner_.window_.data() + displacement_of(chunk) + (part.first - start_of(chunk)));
    }
  }

  void store(Span part, std::byte *data) const {
    const std::int64_t length = part.end - part.first;
    if (!has_holes_) return owner_.storage_.write(part.first, data, length);
    std::byte *marks = data + marks_distance();
    const auto find = [&](int value, std::int64_t from) {
      const void *found = std::memchr(marks + from, value, length - from);
      return found != nullptr ? static_cast<const std::byte *>(found) - marks : length;
    };
    Scatter scatter(owner_.storage_);
    for (std::int64_t first = find(mark, 0); first < length;) {
      const std::int64_t end = find(0, first);
      scatter.add(part.first + first, data + first, end - first);
      std::memset(marks + first, 0, end - first);
      first = find(mark, end);
    }
    scatter.finish();
  }

  TwoPhase &owner_;
  const Domains &domains_;
  const View &view_;
  Batch batch_;
  /// Of all the ranks' data.
  Span span_;
  /// What this rank has yet to transfer.
  std::int64_t position_;
  std::int64_t end_;
  Direction direction_ = Direction::read;
  bool has_holes_ = false;

  int buffer_ = 1;
  std::int64_t first_offset_ = 0;
  std::int64_t first_chunk_ = 0;
  std::vector<datatype::DatatypePtr> types_in_use_;
  std::vector<std::byte> marks_;
};

TwoPhase::TwoPhase(comm::Communicator &communicator, Storage &storage, Domains domains)
    : storage_(storage),
      domains_(std::move(domains)),
      place_(place_among(domains_.aggregators, communicator.rank())),
      window_(communicator, place_ >= 0 ? 4 * domains_.buffer_bytes() : 0,
              "collective buffers of " + storage.description()) {}

comm::Routine TwoPhase::move(comm::Scope scope, const View &view, const Access &access,
                             Hints::Choice choice, Moved &moved, Fault &fault) {
  Batches batches(access);
  for (bool has_more = true; has_more;) {
    // A rank whose batch cannot be gathered moves it alone, and takes part with an empty one.
    Batch batch;
    Batch gathered;
    datatype::DatatypePtr footprint;
    Survey survey;
    const bool has_batch = batches.has_more();
    attempt(fault, [&] {
      if (!has_batch) return;
      batch = batches.next();
      if (can_be_gathered(view, batch)) {
        gathered = batch;
        footprint = view.excerpt(batch.position, batch.data.bytes());
        survey = Survey::of(*footprint);
      }
      survey.has_more = !batches.is_last();
    });
    co_await agree(scope, survey, fault);
    if (fault) break;
    has_more = survey.has_more;

    const bool gathers = survey.bytes > 0 && (choice == Hints::Choice::enable ||
                                              survey.repays_gathering(domains_.coarse_bytes));
    Exchange exchange(*this, view, gathered, survey.span);
    if (gathers && access.direction == Direction::read) {
      co_await exchange.read(scope, fault);
    } else if (gathers) {
      Fingerprint covered;
      if (survey.bytes == survey.span.end - survey.span.first) {
        if (footprint) covered = Fingerprint::of(*footprint);
        co_await agree(scope, covered, fault);
      }
      const bool has_holes = covered.value == 0 || covered != Fingerprint::of(survey.span);
      co_await exchange.write(scope, has_holes, fault);
    }
    attempt(fault, [&] {
      if (!has_batch) return;
      batches.finish(gathers && footprint ? exchange.moved()
                                          : move_batch(storage_, view, access.direction, batch));
    });
  }
  moved = batches.moved();
}

}  // namespace transom::io
