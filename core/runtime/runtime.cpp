#include "runtime/runtime.hpp"

#include <unistd.h>

#include <atomic>

#include "base/settings.hpp"
#include "comm/lifecycle.hpp"
#include "memory/lifecycle.hpp"
#include "processes/lifecycle.hpp"
#include "rma/lifecycle.hpp"
#include "transport/lifecycle.hpp"

namespace transom::runtime {
namespace {

// Never destroyed, since a program may call MPI from its own exit handlers.
bootstrap::Bootstrap *connection = nullptr;
std::atomic<bool> started{false};

}  // namespace

void start() {
  if (started) return;
  memory::start();
  if (connection == nullptr) connection = bootstrap::connect().release();
  settings::read_environment();
  transport::start(*connection);
  comm::start();
  rma::start();
  transport::start_progress_thread();
  started = true;
  processes::start(*connection);
}

void stop() {
  processes::stop();
  // Other ranks may use this one's windows until they too have got here.
  transport::begin_leaving();
  transport::leave_other_jobs();
  comm::last_barrier();
  comm::stop();
  transport::stop();
  rma::stop();
  memory::stop();
  connection->finalize();
}

bool is_started() { return started; }

bootstrap::Bootstrap &launcher() { return *connection; }

void abort(int status) {
  if (connection != nullptr) connection->abort(status);
  _exit(status);
}

}  // namespace transom::runtime
