#pragma once

#include <cstdint>
#include <optional>

#include "base/mapping.hpp"
#include "memory/shared_file.hpp"

namespace transom::memory {

/// Pages of the host's file, mapped for as long as this object lives.
class SharedMemory {
 public:
  SharedMemory() = default;
  SharedMemory(SharedMemory &&other) noexcept = default;
  SharedMemory &operator=(SharedMemory &&other) noexcept;
  ~SharedMemory() {
    if (size() != 0) unmap();
  }

  /// New zero pages, which go back to the system at the end.
  static SharedMemory allocate(std::uint64_t size, std::uint64_t alignment = 1);
  /// Pages that something else owns. The offset is that of a page.
  static SharedMemory alias(const SharedFile &file, std::uint64_t offset, std::uint64_t size,
                            std::uint64_t alignment = 1);

  /// Where a range of addresses lies in this job's file, if one of these objects holds all of it.
  static std::optional<std::uint64_t> offset_of(const void *address, std::uint64_t size);

  std::byte *data() const { return pages_.data(); }
  std::uint64_t size() const { return pages_.size(); }
  std::uint64_t offset() const { return offset_; }
  bool is_owner() const { return is_owner_; }
  /// Undoes whatever the program has done to the mapping, and maps the pages that the file has.
  void map_afresh();

 private:
  SharedMemory(Mapping pages, std::uint64_t offset, bool is_owner);
  void map(const SharedFile &file);
  void unmap();

  Mapping pages_;
  std::uint64_t offset_ = 0;
  bool is_owner_ = false;
};

}  // namespace transom::memory
