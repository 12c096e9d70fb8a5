#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace transom {

inline std::uint64_t page_size() {
  static const auto size = static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
  return size;
}

/// The unit is a power of two.
constexpr std::uint64_t round_down(std::uint64_t value, std::uint64_t unit) {
  return value & ~(unit - 1);
}
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t unit) {
  return round_down(value + unit - 1, unit);
}

inline std::uint64_t address_of(const void *pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}
inline std::byte *pointer_to(std::uint64_t address) {
  return reinterpret_cast<std::byte *>(address);
}

/// Owns a range of pages, and unmaps it at the end.
class Mapping {
 public:
  Mapping() = default;
  Mapping(Mapping &&other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Mapping &operator=(Mapping &&other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping() {
    if (size_ != 0) munmap(data_, size_);
  }

  /// Private zero pages. The kernel refuses a size that its overcommit policy does not allow.
  static Mapping anonymous(std::uint64_t size, std::uint64_t alignment = 1);
  /// Addresses alone, which count against no limit but `ulimit -v`.
  static Mapping reserved(std::uint64_t size, std::uint64_t alignment);
  static Mapping of_file(int file, std::uint64_t offset, std::uint64_t size);

  /// Replaces the pages with those of a file, at the same address.
  void share(int file, std::uint64_t offset);

  std::byte *data() const { return data_; }
  std::uint64_t size() const { return size_; }

 private:
  static Mapping aligned(std::uint64_t size, std::uint64_t alignment, int protection);
  Mapping(void *data, std::uint64_t size) : data_(static_cast<std::byte *>(data)), size_(size) {}

  std::byte *data_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace transom
