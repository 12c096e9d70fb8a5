#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/access_request.hpp"
#include "io/shared_pointer.hpp"
#include "io/two_phase.hpp"

namespace transom::io {

/// The bits of an access mode, numbered as in the standard ABI.
namespace mode {
inline constexpr int append = 1;
inline constexpr int create = 2;
inline constexpr int delete_on_close = 4;
inline constexpr int exclusive = 8;
inline constexpr int read_only = 16;
inline constexpr int read_write = 32;
inline constexpr int sequential = 64;
inline constexpr int unique_open = 128;
inline constexpr int write_only = 256;
}  // namespace mode

enum class Whence { start, current, end };

/// What says where an access goes.
enum class Pointer { explicit_offset, individual, shared, ordered };

/// A read or a write as the program asked for it.
struct Call {
  Access access;
  Pointer pointer = Pointer::explicit_offset;
  bool is_collective = false;
  /// In etypes, for an explicit offset.
  std::int64_t offset = 0;
  /// What is wrong with the arguments. The other ranks of a collective must hear of it.
  Fault fault{};
};

/// One rank's side of an open file. A collective call fails on all ranks if it fails on any, and
/// takes as `fault` what the caller has found wrong with this rank's arguments.
class File {
 public:
  // file.cpp
  /// Collective.
  File(comm::Communicator &parent, std::string_view name, int mode, HintSource hints);
  /// Collective. The file is closed even if it fails.
  void close();
  /// For a job that ends with the file open. It needs other ranks only to finish the operations
  /// that have started. The object must then never be destroyed.
  void abandon();

  int mode() const { return mode_; }
  const comm::GroupPtr &group() const { return communicator_->group(); }
  const std::string &description() const { return storage_->description(); }
  bool is_atomic() const { return is_atomic_; }
  std::int64_t size() { return storage_->size(); }
  std::vector<std::pair<std::string, std::string>> hints_in_force() const;

  // These are collective.
  void set_hints(HintSource hints);
  void set_atomic(bool is_atomic);
  void resize(std::int64_t size);
  void preallocate(std::int64_t size);
  void sync();
  /// The types are as the file holds them. Without a displacement, the view starts at the shared
  /// pointer.
  void set_view(std::optional<std::int64_t> displacement, const datatype::DatatypePtr &etype,
                const datatype::DatatypePtr &filetype, HintSource hints, Fault fault);

  // file_pointers.cpp. Positions count etypes.
  std::int64_t displacement() const { return view_.displacement(); }
  std::int64_t position() const;
  std::int64_t shared_position();
  std::int64_t byte_offset(std::int64_t position) const;
  void seek(std::int64_t offset, Whence whence);
  /// Collective.
  void seek_shared(std::int64_t offset, Whence whence, Fault fault);

  // file_access.cpp
  /// Returns how many bytes of memory were moved.
  std::int64_t perform(Call call);
  AccessRequestPtr start(Call call);

 private:
  // file.cpp
  void open(const Hints &hints);
  void apply(const Hints &hints);
  Domains plan_domains() const;
  Hints::Choice buffering_of(Direction direction) const {
    return direction == Direction::read ? hints_.buffers_reads : hints_.buffers_writes;
  }
  bool wants_gathering(Direction direction) const;
  void change_size(std::int64_t size, void (Storage::*change)(std::int64_t));
  void end_storage();
  void require_writable() const;
  void require_random_access() const;

  // file_pointers.cpp
  std::int64_t to_bytes(std::int64_t etypes) const;
  std::int64_t destination(std::int64_t offset, Whence whence, std::int64_t current);
  std::int64_t take_ordered_position(std::int64_t bytes);

  // file_access.cpp
  void check(Call &call) const;
  void place(Call &call);
  bool gathers(Direction direction) const;
  comm::Routine move_together(comm::Collective &collective, const Access &access, Moved &moved,
                              Fault &fault);

  comm::CommunicatorPtr communicator_;
  std::string name_;
  int mode_;
  std::optional<Storage> storage_;
  StorageTraits traits_;
  Hints hints_;
  bool is_atomic_ = false;
  View view_;
  /// On any rank.
  bool has_holes_ = false;
  /// In bytes of the view's stream, as the shared pointer is.
  std::atomic<std::int64_t> position_{0};
  std::optional<SharedPointer> shared_pointer_;
  /// Made when a view or a hint first calls for it, and absent if there is no memory for it.
  std::optional<TwoPhase> two_phase_;
  AccessRequests requests_;
};

}  // namespace transom::io
