#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>

#include "base/error.hpp"
#include "c/handle_table.hpp"

namespace transom::shim {

struct HandleKind {
  const char *noun;
  const char *null_name;
  ErrorClass error_class;
};

template <class Handle>
struct HandleTraits;

struct CommObject;
template <>
struct HandleTraits<MPI_Comm> {
  using Object = CommObject;
  static constexpr HandleKind kind{"communicator", "MPI_COMM_NULL", ErrorClass::communicator};
  static MPI_Comm null() { return MPI_COMM_NULL; }
};

struct DatatypeObject;
template <>
struct HandleTraits<MPI_Datatype> {
  using Object = DatatypeObject;
  static constexpr HandleKind kind{"datatype", "MPI_DATATYPE_NULL", ErrorClass::type};
  static MPI_Datatype null() { return MPI_DATATYPE_NULL; }
};

struct ErrhandlerObject;
template <>
struct HandleTraits<MPI_Errhandler> {
  using Object = ErrhandlerObject;
  static constexpr HandleKind kind{"error handler", "MPI_ERRHANDLER_NULL", ErrorClass::errhandler};
  static MPI_Errhandler null() { return MPI_ERRHANDLER_NULL; }
};

struct FileObject;
template <>
struct HandleTraits<MPI_File> {
  using Object = FileObject;
  static constexpr HandleKind kind{"file", "MPI_FILE_NULL", ErrorClass::file};
  static MPI_File null() { return MPI_FILE_NULL; }
};

struct GroupObject;
template <>
struct HandleTraits<MPI_Group> {
  using Object = GroupObject;
  static constexpr HandleKind kind{"group", "MPI_GROUP_NULL", ErrorClass::group};
  static MPI_Group null() { return MPI_GROUP_NULL; }
};

struct InfoObject;
template <>
struct HandleTraits<MPI_Info> {
  using Object = InfoObject;
  static constexpr HandleKind kind{"info object", "MPI_INFO_NULL", ErrorClass::info};
  static MPI_Info null() { return MPI_INFO_NULL; }
};

struct MessageObject;
template <>
struct HandleTraits<MPI_Message> {
  using Object = MessageObject;
  static constexpr HandleKind kind{"message", "MPI_MESSAGE_NULL", ErrorClass::request};
  static MPI_Message null() { return MPI_MESSAGE_NULL; }
};

struct OpObject;
template <>
struct HandleTraits<MPI_Op> {
  using Object = OpObject;
  static constexpr HandleKind kind{"operation", "MPI_OP_NULL", ErrorClass::operation};
  static MPI_Op null() { return MPI_OP_NULL; }
};

struct RequestObject;
template <>
struct HandleTraits<MPI_Request> {
  using Object = RequestObject;
  static constexpr HandleKind kind{"request", "MPI_REQUEST_NULL", ErrorClass::request};
  static MPI_Request null() { return MPI_REQUEST_NULL; }
};

struct SessionObject;
template <>
struct HandleTraits<MPI_Session> {
  using Object = SessionObject;
  static constexpr HandleKind kind{"session", "MPI_SESSION_NULL", ErrorClass::session};
  static MPI_Session null() { return MPI_SESSION_NULL; }
};

struct WinObject;
template <>
struct HandleTraits<MPI_Win> {
  using Object = WinObject;
  static constexpr HandleKind kind{"window", "MPI_WIN_NULL", ErrorClass::window};
  static MPI_Win null() { return MPI_WIN_NULL; }
};

template <class Handle>
using ObjectOf = typename HandleTraits<Handle>::Object;

template <class Handle>
[[gnu::visibility("hidden")]] inline constinit HandleTable handle_table;

template <class Handle>
std::uintptr_t number_of(Handle handle) {
  return reinterpret_cast<std::uintptr_t>(handle);
}

[[noreturn, gnu::cold]] void fail_handle(const HandleKind &kind, const char *parameter,
                                         std::uintptr_t number, bool is_null);

/// Null if the handle is not live.
template <class Handle>
ObjectOf<Handle> *find(Handle handle) {
  return static_cast<ObjectOf<Handle> *>(handle_table<Handle>.find(number_of(handle)));
}

/// The same with no lock, so it may also miss a live handle.
template <class Handle>
ObjectOf<Handle> *find_quickly(Handle handle) {
  return static_cast<ObjectOf<Handle> *>(handle_table<Handle>.find_quickly(number_of(handle)));
}

/// Fails, naming the parameter, if the handle is not live.
template <class Handle>
[[gnu::always_inline]] inline ObjectOf<Handle> &lookup(Handle handle, const char *parameter) {
  ObjectOf<Handle> *object = find(handle);
  if (object == nullptr) [[unlikely]] {
    fail_handle(HandleTraits<Handle>::kind, parameter, number_of(handle),
                handle == HandleTraits<Handle>::null());
  }
  return *object;
}

/// Gives the object a new handle.
template <class Handle>
Handle publish(std::shared_ptr<ObjectOf<Handle>> object) {
  return reinterpret_cast<Handle>(handle_table<Handle>.insert(std::move(object)));
}

template <class Handle>
void publish_predefined(Handle handle, std::shared_ptr<ObjectOf<Handle>> object) {
  handle_table<Handle>.insert_predefined(number_of(handle), std::move(object));
}

/// Keeps the object of a live handle past the end of that handle.
template <class Handle>
std::shared_ptr<ObjectOf<Handle>> share(Handle handle) {
  return std::static_pointer_cast<ObjectOf<Handle>>(handle_table<Handle>.share(number_of(handle)));
}

/// Ends a handle, and sets the variable to the null handle.
template <class Handle>
void retire(Handle *handle) {
  handle_table<Handle>.erase(number_of(*handle));
  *handle = HandleTraits<Handle>::null();
}

}  // namespace transom::shim
