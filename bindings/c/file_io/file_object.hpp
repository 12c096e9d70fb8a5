#pragma once

#include <memory>
#include <optional>

#include "c/datatypes/contents.hpp"
#include "c/groups/group_object.hpp"
#include "io/file.hpp"

namespace transom::shim {

struct Representation;

/// A datatype that stays valid when the program frees its handle.
using KeptType = Contents::Ingredient;

struct FileObject {
  FileObject(comm::Communicator &communicator, const char *name, int mode, io::HintSource hints);

  io::File file;
  MPI_File handle = MPI_FILE_NULL;
  /// Null means MPI_ERRORS_RETURN, and that the program has not chosen it.
  std::shared_ptr<ErrhandlerObject> errhandler;
  SessionBuffer session_buffer;

  /// The view as the program gave it.
  KeptType etype;
  KeptType filetype;
  const Representation *representation;

  /// A split collective does its work as it begins, and keeps the outcome for its end.
  struct Split {
    io::Direction direction;
    io::Pointer pointer;
    MPI_Count bytes = 0;
    io::Fault fault{};
  };
  std::optional<Split> split;
};

/// Throws to the file's handler, whichever handles the call names and even if the file's has ended.
[[noreturn, gnu::cold]] void raise_on_file(const FileObject &file, const Error &error);

/// Part of MPI_Finalize: closes the files that the program left open, and ends the job if one of
/// their writes has failed unseen.
void abandon_files();

}  // namespace transom::shim
