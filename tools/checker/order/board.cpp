#include "tools/checker/order/board.hpp"

#include <cstring>
#include <vector>

namespace transom::checker::board {
namespace {

struct Boards {
  MPI_Win win = MPI_WIN_NULL;
  /// The longest clock seen so far.
  std::size_t length = 0;
  std::vector<Tick> marks;
  std::vector<Tick> clocks;
  /// A rank, and how far its own lanes count.
  std::vector<std::pair<int, Tick>> news;
};
Lasting<Boards> boards;

void fetch(int rank, std::size_t word, std::size_t count, Tick *into) {
  if (rank == own_rank) return void(std::memcpy(into, words + word, count * sizeof(Tick)));
  const int items = static_cast<int>(count);
  PMPI_Get(into, items, MPI_UINT64_T, rank, static_cast<MPI_Aint>(word), items, MPI_UINT64_T,
           boards->win);
}

/// Joins the clocks of the ranks with news.
void take_news(Clock &known) {
  std::size_t stride = 0;
  while (stride != boards->length + 1) {
    stride = boards->length + 1;
    boards->clocks.resize(boards->news.size() * stride);
    Tick *into = boards->clocks.data();
    for (const auto &[rank, limit] : boards->news)
      fetch(rank, length_word, stride, std::exchange(into, into + stride));
    PMPI_Win_flush_local_all(boards->win);
    for (std::size_t at = 0; at < boards->clocks.size(); at += stride)
      boards->length = std::max<std::size_t>(boards->length, boards->clocks[at]);
  }
  Tick *from = boards->clocks.data();
  for (const auto &[rank, limit] : boards->news) {
    const std::span ticks(std::exchange(from, from + stride) + 1, boards->length);
    for (std::size_t lane = rank; lane < ticks.size(); lane += job_size)
      ticks[lane] = std::min(ticks[lane], limit);
    known.join(ticks);
  }
}

bool is_worth_asking(int rank) { return rank != own_rank || has_many_strands; }

}  // namespace

void open(MPI_Comm comm) {
  const std::size_t bytes =
      (first_tick_word + std::size_t{most_lanes_of_rank} * job_size) * sizeof(Tick);
  PMPI_Win_allocate(static_cast<MPI_Aint>(bytes), sizeof(Tick), MPI_INFO_NULL, comm, &words,
                    &boards->win);
  PMPI_Win_set_name(boards->win, "the checker's boards");
  std::memset(words, 0, bytes);
  words[length_word] = boards->length = job_size;
  PMPI_Win_lock_all(MPI_MODE_NOCHECK, boards->win);
  PMPI_Barrier(comm);
}

void publish(const Clock &clock) {
  Lane lane = 0;
  for (const Tick tick : clock.ticks()) publish(Stamp{lane++, tick});
}

void pull(std::span<const Slot> slots, Clock &known) {
  boards->marks.assign(slots.size() * job_size, 0);
  for (int rank = 0; rank < job_size; ++rank) {
    for (std::size_t index = 0; index < slots.size() && is_worth_asking(rank); ++index)
      fetch(rank, slots[index], 1, &boards->marks[rank * slots.size() + index]);
  }
  PMPI_Win_flush_local_all(boards->win);

  boards->news.clear();
  for (int rank = 0; rank < job_size; ++rank) {
    Tick latest = 0;
    for (const Tick mark : std::span(boards->marks).subspan(rank * slots.size(), slots.size())) {
      const Tick tick = mark >> flag_bits;
      if (tick <= known[rank] && (mark & from_many_strands) == 0) continue;
      if ((mark & lacks_reads) != 0) return pull_all(known);
      latest = std::max(latest, tick);
    }
    if (latest != 0) boards->news.emplace_back(rank, latest);
  }
  if (!boards->news.empty()) take_news(known);
}

void pull_from(int rank, Clock &known) {
  boards->news = {{rank, UINT64_MAX}};
  take_news(known);
}

void pull_all(Clock &known) {
  boards->news.clear();
  for (int rank = 0; rank < job_size; ++rank) {
    if (is_worth_asking(rank)) boards->news.emplace_back(rank, UINT64_MAX);
  }
  take_news(known);
}

}  // namespace transom::checker::board
