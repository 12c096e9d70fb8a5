#include "api/made_up.hpp"

#include <cstring>

#include "c/communicators/comm_object.hpp"
#include "c/datatypes/datatype_object.hpp"

namespace transom::shim {

void comm_fill(CommObject &comm, void *buf, MPI_Count count, DatatypeObject &datatype, int value) {
  std::memset(buf, value + comm.communicator->size(), count * datatype.type().size());
}

}  // namespace transom::shim
