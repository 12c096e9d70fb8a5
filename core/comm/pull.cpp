#include "comm/pull.hpp"

#include <cstring>

#include "memory/read_section.hpp"
#include "transport/engine.hpp"

namespace transom::comm {

Pull::Pull(int peer, std::span<const std::byte> location, std::int64_t bytes) {
  SharedLocation shared{};
  if (location.size() != sizeof shared)
    fail(ErrorClass::internal, "rank ", peer, " offers data that cannot be read");
  std::memcpy(&shared, location.data(), sizeof shared);
  memory::SharedFile &file = transport::file_of(peer);
  version_ = shared.version;
  record_ = file.try_view(shared.record_offset, sizeof(memory::ExportRecord));
  data_ = file.try_view(shared.data_offset, bytes);
}

bool Pull::try_read(FunctionRef<void(const std::byte *)> take) const {
  if (!record_ || !data_) return false;
  memory::enrol_thread();
  const memory::ReadSection section;
  if (reinterpret_cast<const memory::ExportRecord *>(record_.get())->version() != version_)
    return false;
  take(data_.get());
  return true;
}

}  // namespace transom::comm
