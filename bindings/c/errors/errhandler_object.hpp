#pragma once

#include <mpi.h>

#include <memory>
#include <variant>

#include "c/handles.hpp"

namespace transom::shim {

/// The object on which an error is raised.
using ErrorOwner = std::variant<MPI_Comm, MPI_Win, MPI_Session, MPI_File>;

struct ErrhandlerObject {
  enum class Action { end_job, return_code };
  using Behaviour =
      std::variant<Action, MPI_Comm_errhandler_function *, MPI_Win_errhandler_function *,
                   MPI_Session_errhandler_function *, MPI_File_errhandler_function *>;

  Behaviour behaviour = Action::end_job;
  MPI_Errhandler handle = MPI_ERRHANDLER_NULL;
  /// How often the program must still call MPI_Errhandler_free. Only then does the handle end; the
  /// object lasts while a communicator, window or session uses it.
  int handles_given = 0;
  /// 0 until MPIX_Errhandler_get_id asks.
  MPI_Aint id = 0;
};

/// The handler as an object of the owner's kind keeps it. Fails if it was made for another kind.
/// Only the owner's type matters, so a null handle will do.
std::shared_ptr<ErrhandlerObject> errhandler_for(ErrorOwner owner, ErrhandlerObject &errhandler);

/// Null if the program has set none, or the owner is not live.
std::shared_ptr<ErrhandlerObject> errhandler_of(ErrorOwner owner);

/// Safe while another thread asks for the id.
MPI_Aint read_id(const ErrhandlerObject &errhandler);

/// Safe while another thread sets the handler of the object that `member` belongs to.
std::shared_ptr<ErrhandlerObject> read_errhandler(const std::shared_ptr<ErrhandlerObject> &member);

}  // namespace transom::shim
