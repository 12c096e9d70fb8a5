#include "tools/checker/courier.hpp"

#include <sched.h>
#include <unistd.h>

namespace transom::checker {

void Courier::open(bool wants_receipts) {
  wants_receipts_ = wants_receipts;
  PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm_);
  PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
}

void Courier::send(int rank, Words words) {
  Parcel &parcel = under_way_.emplace_back(Parcel{MPI_REQUEST_NULL, std::move(words)});
  (wants_receipts_ ? PMPI_Issend_c : PMPI_Isend_c)(parcel.words.data(), std::ssize(parcel.words),
                                                   MPI_UINT64_T, rank, 0, comm_, &parcel.request);
  count_under_way();
}

std::size_t Courier::count_under_way() {
  for (int is_over = 1; is_over != 0 && !under_way_.empty();) {
    PMPI_Test(&under_way_.front().request, &is_over, MPI_STATUS_IGNORE);
    if (is_over != 0) under_way_.pop_front();
  }
  return under_way_.size();
}

bool Courier::receive(FunctionRef<void(int, const Words &)> take) {
  for (bool has_taken = false;; has_taken = true) {
    int has_arrived = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    PMPI_Improbe(MPI_ANY_SOURCE, 0, comm_, &has_arrived, &message, &status);
    if (has_arrived == 0) return has_taken;
    MPI_Count count = 0;
    PMPI_Get_count_c(&status, MPI_UINT64_T, &count);
    arrived_.resize(count);
    PMPI_Mrecv_c(arrived_.data(), count, MPI_UINT64_T, &message, MPI_STATUS_IGNORE);
    take(status.MPI_SOURCE, arrived_);
  }
}

void wait_for(FunctionRef<bool()> condition) {
  constexpr int yields = 2000;
  constexpr useconds_t nap = 200;
  for (int attempt = 0; !condition(); attempt += attempt < yields ? 1 : 0) {
    if (attempt < yields) {
      sched_yield();
    } else {
      usleep(nap);
    }
  }
}

}  // namespace transom::checker
