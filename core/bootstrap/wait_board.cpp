#include "bootstrap/wait_board.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "base/sites/wait_note.hpp"

namespace transom::bootstrap {
namespace {

constexpr int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;
constexpr int attempts_to_read = 100;

}  // namespace

struct WaitBoard::Note {
  std::atomic<pid_t> thread;
  /// Odd while the text changes.
  std::atomic<std::uint32_t> version;
  std::atomic<std::uint32_t> length;
  std::array<std::atomic<char>, longest_note> letters;

  bool claim(pid_t claimant) {
    pid_t nobody = 0;
    return thread.compare_exchange_strong(nobody, claimant);
  }

  void store(std::string_view description) {
    description = description.substr(0, longest_note);
    ++version;
    for (std::size_t at = 0; at < description.size(); ++at) {
      letters[at].store(description[at], std::memory_order_release);
    }
    length = static_cast<std::uint32_t>(description.size());
    ++version;
  }

  /// Gives up rather than wait for a writer, which may be stopped.
  std::string load() const {
    for (int attempt = 0; attempt < attempts_to_read; ++attempt) {
      const std::uint32_t before = version;
      std::string copy(std::min<std::size_t>(length, longest_note), '\0');
      for (std::size_t at = 0; at < copy.size(); ++at) copy[at] = letters[at];
      if (before % 2 == 0 && version == before) return copy;
    }
    return {};
  }
};

std::size_t WaitBoard::bytes_for(int ranks) { return sizeof(Note) * notes_per_rank * ranks; }

WaitBoard::Note *WaitBoard::notes_of(int rank) const {
  return notes_ + std::ptrdiff_t{rank} * notes_per_rank;
}

FileDescriptor WaitBoard::create_file(int ranks) {
  FileDescriptor file(memfd_create("transom-waits", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), static_cast<off_t>(bytes_for(ranks))) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, seals) != 0) {
    return {};
  }
  return file;
}

std::unique_ptr<WaitBoard> WaitBoard::map(int descriptor, int ranks) {
  // A script between mpiexec and the program may have reused the number for a file of its own.
  const std::size_t bytes = bytes_for(ranks);
  const int found_seals = fcntl(descriptor, F_GET_SEALS);
  struct stat status {};
  if (found_seals < 0 || (found_seals & seals) != seals || fstat(descriptor, &status) != 0 ||
      status.st_size != static_cast<off_t>(bytes)) {
    return nullptr;
  }
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) return nullptr;
  return std::unique_ptr<WaitBoard>(new WaitBoard(static_cast<Note *>(memory), bytes));
}

WaitBoard::~WaitBoard() { munmap(notes_, bytes_); }

void WaitBoard::write(int rank, std::string_view description) {
  const std::span notes(notes_of(rank), notes_per_rank);
  const pid_t self = gettid();
  auto mine = std::ranges::find_if(notes, [&](const Note &note) { return note.thread == self; });
  if (mine == notes.end() && !description.empty()) {
    mine = std::ranges::find_if(notes, [&](Note &note) { return note.claim(self); });
  }
  if (mine == notes.end()) return;
  mine->store(description);
  if (description.empty()) mine->thread = 0;
}

std::vector<std::string> WaitBoard::read(int rank) const {
  std::vector<std::string> descriptions;
  for (const Note &note : std::span(notes_of(rank), notes_per_rank)) {
    std::string description = sites::read_wait_note(note.load());
    if (!description.empty()) descriptions.push_back(std::move(description));
  }
  return descriptions;
}

}  // namespace transom::bootstrap
