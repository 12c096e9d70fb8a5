#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_descriptor.hpp"

namespace transom::bootstrap {

/// Shared memory in which the threads of each rank note what they wait for. mpiexec reads it
/// without a rank's help, so a report covers ranks that are stopped or stuck.
class WaitBoard {
 public:
  /// Holds the number of the descriptor that ranks inherit.
  static constexpr const char *variable = "MPIEXEC_WAIT_BOARD_FD";
  static constexpr int notes_per_rank = 32;
  static constexpr std::size_t longest_note = 500;

  /// The file of a new board, or none if the system refuses it.
  static FileDescriptor create_file(int ranks);
  /// Null if the descriptor is not a board for this many ranks.
  static std::unique_ptr<WaitBoard> map(int descriptor, int ranks);

  WaitBoard(const WaitBoard &) = delete;
  WaitBoard &operator=(const WaitBoard &) = delete;
  ~WaitBoard();

  /// Replaces the calling thread's note, or removes it if the description is empty.
  void write(int rank, std::string_view description);
  std::vector<std::string> read(int rank) const;

 private:
  struct Note;

  WaitBoard(Note *notes, std::size_t bytes) : notes_(notes), bytes_(bytes) {}
  static std::size_t bytes_for(int ranks);
  Note *notes_of(int rank) const;

  Note *notes_;
  std::size_t bytes_;
};

}  // namespace transom::bootstrap
