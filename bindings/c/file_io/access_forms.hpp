#pragma once

#include "c/file_io/file_object.hpp"

// The blocking, non-blocking and split forms of a read or a write.
namespace transom::shim {

struct AccessKind {
  io::Direction direction;
  bool is_collective;
  io::Pointer pointer;
  MPI_Offset offset = 0;
};

struct AccessBuffer {
  const void *address;
  MPI_Count count;
  const DatatypeObject &type;
};

void perform(FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer,
             MPI_Status *status);
MPI_Request launch(FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer);
void begin_split(FileObject &fh, const AccessKind &kind, const AccessBuffer &buffer);
void end_split(FileObject &fh, io::Direction direction, io::Pointer pointer, MPI_Status *status);

/// Ends the job if a read or a write has failed, and its request can no longer say so.
void check_forgotten_requests();

}  // namespace transom::shim
