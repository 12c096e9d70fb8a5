// A thread fills a window while rank 0 gets from it. With an argument, a condition variable orders
// the two.
#include <mpi.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>

int main(int argc, char **argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  std::vector<int> cells(100);
  MPI_Win win = MPI_WIN_NULL;
  MPI_Win_create(cells.data(), 400, 4, MPI_INFO_NULL, MPI_COMM_WORLD, &win);

  std::mutex mutex;
  std::condition_variable filled;
  bool is_full = false;
  std::thread filler([&] {
    std::fill(cells.begin(), cells.end(), 7);  // first
    const std::lock_guard guard(mutex);
    is_full = true;
    filled.notify_one();
  });
  if (argc > 1) {
    std::unique_lock lock(mutex);
    filled.wait(lock, [&] { return is_full; });
  }
  int value = 0;
  MPI_Win_fence(0, win);
  MPI_Get(&value, 1, MPI_INT, 0, 50, 1, MPI_INT, win);  // second
  MPI_Win_fence(0, win);
  filler.join();
  MPI_Win_free(&win);
  return MPI_Finalize();
}
