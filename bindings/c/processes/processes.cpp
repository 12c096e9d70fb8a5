#include "api/processes.hpp"

#include "api/collectives.hpp"
#include "api/communicators.hpp"
#include "c/communicators/comm_object.hpp"

namespace transom::shim {

void comm_get_parent(MPI_Comm *parent) { *parent = MPI_COMM_NULL; }

void comm_disconnect(MPI_Comm *comm) {
  CommObject &object = lookup(*comm, "comm");
  if (object.is_predefined()) {
    fail(ErrorClass::communicator, "a predefined communicator cannot be disconnected");
  }
  // Past this, every rank has completed its own communication on it.
  barrier({}, object);
  comm_free(comm);
}

}  // namespace transom::shim
