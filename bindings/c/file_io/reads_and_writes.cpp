// Each of the standard's reads and writes is one of three forms of one io::Call.
#include "api/file_io.hpp"
#include "c/file_io/access_forms.hpp"

namespace transom::shim {
namespace {

using io::Pointer;

constexpr io::Direction reading = io::Direction::read;
constexpr io::Direction writing = io::Direction::write;
constexpr bool alone = false;
constexpr bool together = true;

}  // namespace

void file_read(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
               MPI_Status *status) {
  perform(fh, {reading, alone, Pointer::individual}, {buf, count, datatype}, status);
}

void file_iread(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
                MPI_Request *request) {
  *request = launch(fh, {reading, alone, Pointer::individual}, {buf, count, datatype});
}

void file_read_at(FileObject &fh, MPI_Offset offset, void *buf, MPI_Count count,
                  DatatypeObject &datatype, MPI_Status *status) {
  perform(fh, {reading, alone, Pointer::explicit_offset, offset}, {buf, count, datatype}, status);
}

void file_iread_at(FileObject &fh, MPI_Offset offset, void *buf, MPI_Count count,
                   DatatypeObject &datatype, MPI_Request *request) {
  *request = launch(fh, {reading, alone, Pointer::explicit_offset, offset}, {buf, count, datatype});
}

void file_read_shared(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
                      MPI_Status *status) {
  perform(fh, {reading, alone, Pointer::shared}, {buf, count, datatype}, status);
}

void file_iread_shared(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
                       MPI_Request *request) {
  *request = launch(fh, {reading, alone, Pointer::shared}, {buf, count, datatype});
}

void file_read_all(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
                   MPI_Status *status) {
  perform(fh, {reading, together, Pointer::individual}, {buf, count, datatype}, status);
}

void file_iread_all(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
                    MPI_Request *request) {
  *request = launch(fh, {reading, together, Pointer::individual}, {buf, count, datatype});
}

void file_read_all_begin(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype) {
  begin_split(fh, {reading, together, Pointer::individual}, {buf, count, datatype});
}

void file_read_all_end(FileObject &fh, void * /*buf*/, MPI_Status *status) {
  end_split(fh, reading, Pointer::individual, status);
}

void file_read_at_all(FileObject &fh, MPI_Offset offset, void *buf, MPI_Count count,
                      DatatypeObject &datatype, MPI_Status *status) {
  perform(fh, {reading, together, Pointer::explicit_offset, offset}, {buf, count, datatype},
          status);
}

void file_iread_at_all(FileObject &fh, MPI_Offset offset, void *buf, MPI_Count count,
                       DatatypeObject &datatype, MPI_Request *request) {
  *request =
      launch(fh, {reading, together, Pointer::explicit_offset, offset}, {buf, count, datatype});
}

void file_read_at_all_begin(FileObject &fh, MPI_Offset offset, void *buf, MPI_Count count,
                            DatatypeObject &datatype) {
  begin_split(fh, {reading, together, Pointer::explicit_offset, offset}, {buf, count, datatype});
}

void file_read_at_all_end(FileObject &fh, void * /*buf*/, MPI_Status *status) {
  end_split(fh, reading, Pointer::explicit_offset, status);
}

void file_read_ordered(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype,
                       MPI_Status *status) {
  perform(fh, {reading, together, Pointer::ordered}, {buf, count, datatype}, status);
}

void file_read_ordered_begin(FileObject &fh, void *buf, MPI_Count count, DatatypeObject &datatype) {
  begin_split(fh, {reading, together, Pointer::ordered}, {buf, count, datatype});
}

void file_read_ordered_end(FileObject &fh, void * /*buf*/, MPI_Status *status) {
  end_split(fh, reading, Pointer::ordered, status);
}

void file_write(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                MPI_Status *status) {
  perform(fh, {writing, alone, Pointer::individual}, {buf, count, datatype}, status);
}

void file_iwrite(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                 MPI_Request *request) {
  *request = launch(fh, {writing, alone, Pointer::individual}, {buf, count, datatype});
}

void file_write_at(FileObject &fh, MPI_Offset offset, const void *buf, MPI_Count count,
                   DatatypeObject &datatype, MPI_Status *status) {
  perform(fh, {writing, alone, Pointer::explicit_offset, offset}, {buf, count, datatype}, status);
}

void file_iwrite_at(FileObject &fh, MPI_Offset offset, const void *buf, MPI_Count count,
                    DatatypeObject &datatype, MPI_Request *request) {
  *request = launch(fh, {writing, alone, Pointer::explicit_offset, offset}, {buf, count, datatype});
}

void file_write_shared(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                       MPI_Status *status) {
  perform(fh, {writing, alone, Pointer::shared}, {buf, count, datatype}, status);
}

void file_iwrite_shared(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                        MPI_Request *request) {
  *request = launch(fh, {writing, alone, Pointer::shared}, {buf, count, datatype});
}

void file_write_all(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                    MPI_Status *status) {
  perform(fh, {writing, together, Pointer::individual}, {buf, count, datatype}, status);
}

void file_iwrite_all(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                     MPI_Request *request) {
  *request = launch(fh, {writing, together, Pointer::individual}, {buf, count, datatype});
}

void file_write_all_begin(FileObject &fh, const void *buf, MPI_Count count,
                          DatatypeObject &datatype) {
  begin_split(fh, {writing, together, Pointer::individual}, {buf, count, datatype});
}

void file_write_all_end(FileObject &fh, const void * /*buf*/, MPI_Status *status) {
  end_split(fh, writing, Pointer::individual, status);
}

void file_write_at_all(FileObject &fh, MPI_Offset offset, const void *buf, MPI_Count count,
                       DatatypeObject &datatype, MPI_Status *status) {
  perform(fh, {writing, together, Pointer::explicit_offset, offset}, {buf, count, datatype},
          status);
}

void file_iwrite_at_all(FileObject &fh, MPI_Offset offset, const void *buf, MPI_Count count,
                        DatatypeObject &datatype, MPI_Request *request) {
  *request =
      launch(fh, {writing, together, Pointer::explicit_offset, offset}, {buf, count, datatype});
}

void file_write_at_all_begin(FileObject &fh, MPI_Offset offset, const void *buf, MPI_Count count,
                             DatatypeObject &datatype) {
  begin_split(fh, {writing, together, Pointer::explicit_offset, offset}, {buf, count, datatype});
}

void file_write_at_all_end(FileObject &fh, const void * /*buf*/, MPI_Status *status) {
  end_split(fh, writing, Pointer::explicit_offset, status);
}

void file_write_ordered(FileObject &fh, const void *buf, MPI_Count count, DatatypeObject &datatype,
                        MPI_Status *status) {
  perform(fh, {writing, together, Pointer::ordered}, {buf, count, datatype}, status);
}

void file_write_ordered_begin(FileObject &fh, const void *buf, MPI_Count count,
                              DatatypeObject &datatype) {
  begin_split(fh, {writing, together, Pointer::ordered}, {buf, count, datatype});
}

void file_write_ordered_end(FileObject &fh, const void * /*buf*/, MPI_Status *status) {
  end_split(fh, writing, Pointer::ordered, status);
}

}  // namespace transom::shim
