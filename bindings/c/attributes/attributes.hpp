#pragma once

#include <mpi.h>

#include <memory>
#include <string>
#include <vector>

namespace transom::shim {

struct Keyval;

struct Attribute {
  std::shared_ptr<Keyval> keyval;
  void *value;
};

/// What a user can hang on a communicator, a datatype or a window.
struct Labels {
  std::string name;
  /// In the order they were set.
  std::vector<Attribute> attributes;
};

/// Run the user's callbacks. If one fails, they delete what was copied, end `to`, and fail too.
void copy_attributes(MPI_Comm from, MPI_Comm to);
void copy_attributes(MPI_Datatype from, MPI_Datatype to);

/// Run the user's callbacks, and fail if one does.
void delete_attributes(MPI_Comm comm);
void delete_attributes(MPI_Datatype datatype);
void delete_attributes(MPI_Win win);

}  // namespace transom::shim
