#include "rma/routes/bounds.hpp"

#include "rma/coverage.hpp"

namespace transom::rma {

Directory &Bounds::directory_of(Target &target) {
  std::unique_ptr<Directory> &directory = target.state().directory;
  if (directory) return *directory;
  directory = std::make_unique<Directory>(
      target.span, members_.peer_of(target.rank),
      target.rank == members_.rank ? std::optional(address_of(members_.base)) : std::nullopt);
  if (members_.flavour != Flavour::dynamic) {
    directory->learn({{0, members_.shapes[target.rank].size},
                      target.control != nullptr ? &target.control->record : nullptr});
  }
  return *directory;
}

/// The attached region that holds a byte, or an empty range.
Range Bounds::find_region(Target &target, std::int64_t offset, bool trusts_directory) {
  Link::Query query;
  {
    const transport::EngineLock lock;
    const Directory::Entry *entry = directory_of(target).find(offset);
    if (entry != nullptr && (trusts_directory || entry->record != nullptr)) return entry->range;
    if (target.rank == members_.rank) {
      query.answer = own_.describe_region_at(offset);
      query.is_answered = true;
    } else {
      outstanding_.link_to(target).find_region(offset, query);
    }
  }
  transport::wait_until([&] { return query.is_answered.load(); },
                        [&] {
                          return text("on ", members_.description(), ", for an answer from target ",
                                      target.rank);
                        });
  const RegionAnswer &answer = query.answer;
  if (answer.range.first > offset || answer.range.end <= offset) return {};

  Directory::Entry entry{.range = answer.range, .serial = answer.serial};
  if (target.control != nullptr) {
    // Without the record, the region is known as one on another host is.
    entry.record_view = transport::file_of(members_.peer_of(target.rank))
                            .try_view(answer.record_offset, sizeof(RegionRecord));
    entry.record = reinterpret_cast<RegionRecord *>(entry.record_view.get());
  }
  const transport::EngineLock lock;
  directory_of(target).learn(std::move(entry));
  return answer.range;
}

void Bounds::check_regions(Target &target, const Transfer &transfer, const Place &place) {
  if (members_.flavour == Flavour::dynamic) {
    if (find_region(target, place.touched.first, true).contains(place.touched)) return;
    // What is known of another host may be out of date, so ask it afresh before refusing.
    for (const bool trusts_directory : {true, false}) {
      if (is_covered(
              place.offset, transfer.target_count, *transfer.target_type,
              [&](std::int64_t byte) { return find_region(target, byte, trusts_directory); })) {
        return;
      }
    }
  }
  fail(ErrorClass::rma_range, members_.describe_excess(target.rank, place.touched));
}

}  // namespace transom::rma
