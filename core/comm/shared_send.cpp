#include "comm/shared_send.hpp"

#include "base/mapping.hpp"
#include "comm/resent_buffers.hpp"
#include "memory/adoption/ledger.hpp"
#include "memory/shared_memory.hpp"

namespace transom::comm {
namespace {

/// Less is quicker to copy twice.
constexpr std::int64_t least_bytes = 32 << 10;

}  // namespace

SharedSend::SharedSend(const datatype::Buffer &data)
    : record_(sizeof(memory::ExportRecord)),
      export_(*record_.as<memory::ExportRecord>(), 1, transom::address_of(data.address),
              {0, data.bytes()}) {}

bool SharedSend::try_offer() {
  using memory::Export;
  if (export_.offer_if_shared(true, Export::Term::brief) == Export::Source::none) return false;
  // Another thread may have taken the offer back already, as for a fork.
  const auto [version, mappable] = record_.as<memory::ExportRecord>()->read();
  version_ = version;
  data_offset_ = mappable.file_origin;
  return mappable.count != 0;
}

std::shared_ptr<SharedSend> SharedSend::of(const datatype::Buffer &data) {
  if (!data.type->is_dense() || data.bytes() < least_bytes || !resent_buffers::note_send(data))
    return nullptr;
  const auto pages = memory::Pages::under(transom::address_of(data.address), data.bytes());
  if (memory::may_have_pieces(pages) ||
      memory::SharedMemory::offset_of(data.address, data.bytes())) {
    try {
      auto send = make_pooled<SharedSend>(data);
      if (send->try_offer()) return send;
    } catch (const Error &) {
      // The host's file has no room for a record.
      return nullptr;
    }
  }
  resent_buffers::note_missed_pull(data);
  return nullptr;
}

}  // namespace transom::comm
