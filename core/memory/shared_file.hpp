#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "base/file_descriptor.hpp"
#include "base/mapping.hpp"
#include "base/waiting.hpp"

namespace transom::memory {

/// The first bytes of a job's file.
struct FileHeader {
  struct alignas(2 * cache_line) Reader {
    /// Odd inside a read-side section, and zero while no thread has this entry.
    std::atomic<std::uint64_t> sections;
    /// What a Hazard guards, or zero.
    std::atomic<std::uint64_t> hazard;
  };

  /// In a file without mirrors, how much the ranks have claimed.
  std::atomic<std::uint64_t> claimed_bytes;
  /// No later entry of `readers` has been used.
  std::atomic<std::uint32_t> used_readers;
  /// Threads whose sections another process cannot wait for.
  std::atomic<std::uint32_t> unlisted_readers;
  std::array<Reader, 2000> readers;
};

/// The memfd that holds all that one job's ranks share on this host. An offset names the same
/// bytes in every process. Any thread may use it.
class SharedFile {
 public:
  /// The descriptor comes from host_file::create(), in this process or another.
  explicit SharedFile(FileDescriptor file);
  /// Views outlive the file.
  ~SharedFile();
  SharedFile(const SharedFile &) = delete;
  SharedFile &operator=(const SharedFile &) = delete;

  int descriptor() const { return file_.get(); }
  FileHeader &header() const { return *reinterpret_cast<FileHeader *>(header_.data()); }

  /// Maps a range, or fails. Mappings are wide and cached, so most calls make no system call.
  std::shared_ptr<std::byte> view(std::uint64_t offset, std::uint64_t size);
  /// For data that messages can reach too. Null if the mapping fails, or would take address space
  /// or mappings that the program may need.
  std::shared_ptr<std::byte> try_view(std::uint64_t offset, std::uint64_t size);

 private:
  std::shared_ptr<std::byte> find_or_map(std::uint64_t offset, std::uint64_t size,
                                         bool is_optional);
  void trim();

  FileDescriptor file_;
  Mapping header_;
  std::mutex mutex_;
  std::map<std::uint64_t, std::shared_ptr<Mapping>> views_;
  std::size_t trim_at_ = 0;
};

}  // namespace transom::memory
