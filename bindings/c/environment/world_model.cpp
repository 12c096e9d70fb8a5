#include <atomic>
#include <thread>

#include "api/environment.hpp"
#include "c/attributes/attributes.hpp"
#include "c/environment/job.hpp"
#include "c/environment/thread_levels.hpp"
#include "c/info/environment_info.hpp"

namespace transom::shim {
namespace {

enum class World { uninitialized, initialized, finalized };

std::atomic<World> world{World::uninitialized};
std::atomic<std::thread::id> main_thread;
/// A program that has only sessions never lowers it.
std::atomic<int> thread_level{MPI_THREAD_MULTIPLE};

}  // namespace

void init(int *argc, char ***argv) {
  int provided = 0;
  init_thread(argc, argv, MPI_THREAD_SINGLE, &provided);
}

void init_thread(int * /*argc*/, char *** /*argv*/, int required, int *provided) {
  if (world == World::initialized) fail(ErrorClass::other, "MPI_Init was already called");
  if (world == World::finalized) fail(ErrorClass::other, "it was called after MPI_Finalize");
  begin_world_use();
  const ThreadLevel level = granted_thread_level(required);
  add_to_environment_info("thread_level", level.name);
  main_thread = std::this_thread::get_id();
  *provided = thread_level = level.value;
  world = World::initialized;
}

void finalize() {
  if (world == World::uninitialized) fail(ErrorClass::other, "MPI_Init was never called");
  if (world == World::finalized) fail(ErrorClass::other, "MPI_Finalize was already called");
  const char *const this_call = current_call;
  delete_attributes(MPI_COMM_SELF);
  delete_attributes(MPI_COMM_WORLD);
  current_call = this_call;
  end_use();
  world = World::finalized;
}

void initialized(int *flag) { *flag = world != World::uninitialized; }

void finalized(int *flag) { *flag = world == World::finalized; }

void query_thread(int *provided) { *provided = thread_level; }

void is_thread_main(int *flag) { *flag = main_thread == std::this_thread::get_id(); }

void abort(MPI_Comm /*comm*/, int errorcode) {
  end_job(text("MPI_Abort was called with the error code ", errorcode), errorcode);
}

}  // namespace transom::shim
