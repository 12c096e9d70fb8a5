#include <mutex>

#include "api/attributes.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "c/one_sided/win_object.hpp"
#include "c/string_results.hpp"

namespace transom::shim {
namespace {

std::mutex names_mutex;

/// The standard cuts a long name short, and drops trailing spaces as Fortran must.
std::string stored_form(std::string_view name) {
  name = name.substr(0, MPI_MAX_OBJECT_NAME - 1);
  return std::string(name.substr(0, name.find_last_not_of(' ') + 1));
}

template <class Handle>
int get_name(Handle handle, const char *parameter, char *name) {
  if (handle == HandleTraits<Handle>::null()) {
    return copy_string(HandleTraits<Handle>::kind.null_name, name, MPI_MAX_OBJECT_NAME);
  }
  const Labels &labels = lookup(handle, parameter).labels;
  const std::lock_guard guard(names_mutex);
  return copy_string(labels.name, name, MPI_MAX_OBJECT_NAME);
}

}  // namespace

void comm_set_name(CommObject &comm, const char *name) {
  const std::lock_guard guard(names_mutex);
  comm.labels.name = stored_form(name);
  comm.on_renamed();
}

void type_set_name(DatatypeObject &datatype, const char *name) {
  const std::lock_guard guard(names_mutex);
  datatype.labels.name = stored_form(name);
}

void win_set_name(WinObject &win, const char *name) {
  const std::lock_guard guard(names_mutex);
  win.labels.name = stored_form(name);
  win.on_renamed();
}

void comm_get_name(MPI_Comm comm, char *name, int *resultlen) {
  *resultlen = get_name(comm, "comm", name);
}

void type_get_name(MPI_Datatype datatype, char *name, int *resultlen) {
  *resultlen = get_name(datatype, "datatype", name);
}

void win_get_name(MPI_Win win, char *name, int *resultlen) {
  *resultlen = get_name(win, "win", name);
}

}  // namespace transom::shim
