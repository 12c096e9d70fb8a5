#include "api/abi.hpp"

// A handle is already a small number, so the conversions need no table.
namespace transom::shim {
namespace {

template <class Handle>
Handle from_integer(int number) {
  return reinterpret_cast<Handle>(static_cast<std::intptr_t>(number));
}

template <class Handle>
int to_integer(Handle handle) {
  return static_cast<int>(number_of(handle));
}

}  // namespace

MPI_Comm comm_fromint(int number) { return from_integer<MPI_Comm>(number); }
int comm_toint(MPI_Comm handle) { return to_integer(handle); }

MPI_Errhandler errhandler_fromint(int number) { return from_integer<MPI_Errhandler>(number); }
int errhandler_toint(MPI_Errhandler handle) { return to_integer(handle); }

MPI_File file_fromint(int number) { return from_integer<MPI_File>(number); }
int file_toint(MPI_File handle) { return to_integer(handle); }

MPI_Group group_fromint(int number) { return from_integer<MPI_Group>(number); }
int group_toint(MPI_Group handle) { return to_integer(handle); }

MPI_Info info_fromint(int number) { return from_integer<MPI_Info>(number); }
int info_toint(MPI_Info handle) { return to_integer(handle); }

MPI_Message message_fromint(int number) { return from_integer<MPI_Message>(number); }
int message_toint(MPI_Message handle) { return to_integer(handle); }

MPI_Op op_fromint(int number) { return from_integer<MPI_Op>(number); }
int op_toint(MPI_Op handle) { return to_integer(handle); }

MPI_Request request_fromint(int number) { return from_integer<MPI_Request>(number); }
int request_toint(MPI_Request handle) { return to_integer(handle); }

MPI_Session session_fromint(int number) { return from_integer<MPI_Session>(number); }
int session_toint(MPI_Session handle) { return to_integer(handle); }

MPI_Datatype type_fromint(int number) { return from_integer<MPI_Datatype>(number); }
int type_toint(MPI_Datatype handle) { return to_integer(handle); }

MPI_Win win_fromint(int number) { return from_integer<MPI_Win>(number); }
int win_toint(MPI_Win handle) { return to_integer(handle); }

}  // namespace transom::shim
