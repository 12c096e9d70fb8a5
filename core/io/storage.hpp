#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"
#include "datatype/span.hpp"

namespace transom::io {

using datatype::Span;

enum class Direction { read, write };

enum class FileSystem {
  /// One kernel's page cache holds the file, so a call is cheap and a mapping is coherent.
  local,
  /// Its clients' caches agree only around record locks.
  nfs,
  /// Lustre, GPFS and all that is not known: coherent, but best used in large aligned pieces.
  parallel,
};

/// One process's descriptor of a file. Each call moves all of its bytes or fails with the path and
/// the cause, and any thread may make it.
class Storage {
 public:
  /// `name` may begin with a file system's prefix, as in "ufs:data". The flags are those of open.
  Storage(std::string_view name, int flags, mode_t permissions);

  static void remove(std::string_view name);
  /// Removes this file, wherever the working directory now is.
  void remove() const;

  /// For messages, in quotes.
  const std::string &description() const { return description_; }
  FileSystem file_system() const { return file_system_; }
  /// The file system's block, or its stripe on Lustre.
  std::int64_t block_size() const { return block_size_; }
  /// How much an independent access may hold in a temporary buffer.
  std::int64_t buffer_bytes(Direction direction) const;
  /// Zero leaves the choice to the file system's kind.
  void set_buffer_bytes(std::int64_t for_reads, std::int64_t for_writes);
  int descriptor() const { return descriptor_.get(); }
  /// Whether a shared mapping of the file may be written.
  bool is_mappable() const { return is_mappable_; }

  /// Returns fewer bytes only at the end of the file.
  std::int64_t read(std::int64_t offset, std::byte *to, std::int64_t bytes) const;
  void write(std::int64_t offset, const std::byte *from, std::int64_t bytes);
  /// Call it after the bytes are written, or a sync on another thread could forget them.
  void note_write() { is_dirty_.store(true, std::memory_order_release); }

  std::int64_t size();
  void resize(std::int64_t size);
  void preallocate(std::int64_t size);
  /// Puts what this process has written on the storage device.
  void sync();
  void close();

  /// Holds a record lock on some bytes, if the caller or the file system needs one. An empty span
  /// means all from its start on. The holder must not wait for another rank.
  class Lock {
   public:
    Lock(Storage &storage, Direction direction, Span span, bool is_wanted = false);
    ~Lock();
    Lock(const Lock &) = delete;
    Lock &operator=(const Lock &) = delete;

   private:
    Storage &storage_;
    /// A process's threads share its record locks, so they take turns.
    std::unique_lock<std::mutex> turn_;
  };

 private:
  bool set_lock(short type, Span span) const;

  std::string description_;
  std::string absolute_path_;
  FileDescriptor descriptor_;
  FileSystem file_system_ = FileSystem::parallel;
  std::int64_t block_size_ = 1;
  std::int64_t read_buffer_bytes_ = 0;
  std::int64_t write_buffer_bytes_ = 0;
  bool is_regular_ = false;
  bool is_readable_ = false;
  bool is_mappable_ = false;
  std::atomic<bool> is_dirty_{false};
  /// Linux drops the pages that it could not store, and lets the next sync succeed. Ours does not.
  std::atomic<int> sync_failure_{0};
  std::mutex lock_mutex_;
};

}  // namespace transom::io
