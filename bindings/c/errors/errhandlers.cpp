#include <array>
#include <map>
#include <mutex>

#include "api/errors.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/errors/errhandler_object.hpp"
#include "c/file_io/file_object.hpp"
#include "c/one_sided/win_object.hpp"
#include "c/sessions/session_object.hpp"

namespace transom::shim {
namespace {

using ErrhandlerPtr = std::shared_ptr<ErrhandlerObject>;
using Action = ErrhandlerObject::Action;

/// In the order of ErrorOwner's alternatives, which is also that of the functions in Behaviour.
constexpr std::array owner_nouns{"communicators", "windows", "sessions", "files"};

/// Guards every object's `errhandler` member, and each handler's handle, count and id.
std::mutex errhandler_mutex;

/// The handlers that have an id, each until a caller has learnt of its end.
auto &identified() {
  static auto *const by_id = new std::map<MPI_Aint, std::weak_ptr<ErrhandlerObject>>;
  return *by_id;
}

/// Handlers may be used before MPI_Init.
[[gnu::constructor]] void publish_predefined_errhandlers() {
  for (const MPI_Errhandler handle : {MPI_ERRORS_ARE_FATAL, MPI_ERRORS_ABORT, MPI_ERRORS_RETURN}) {
    const Action action = handle == MPI_ERRORS_RETURN ? Action::return_code : Action::end_job;
    publish_predefined(handle,
                       std::make_shared<ErrhandlerObject>(ErrhandlerObject{action, handle}));
  }
}

bool is_predefined(const ErrhandlerObject &errhandler) {
  return std::holds_alternative<Action>(errhandler.behaviour);
}

/// MPI_FILE_NULL has a handler too, which files inherit. Null until the program sets one.
ErrhandlerPtr &file_errhandler(MPI_File file) {
  static auto *const of_null = new ErrhandlerPtr;
  return file == MPI_FILE_NULL ? *of_null : lookup(file, "file").errhandler;
}

template <class Function>
void create(Function *function, MPI_Errhandler *errhandler) {
  require_pointer(function, "the handler function");
  const auto object = std::make_shared<ErrhandlerObject>();
  object->behaviour = function;
  object->handles_given = 1;
  *errhandler = object->handle = publish<MPI_Errhandler>(object);
}

void set(ErrhandlerPtr &member, ErrorOwner kind, ErrhandlerObject &errhandler) {
  ErrhandlerPtr replacement = errhandler_for(kind, errhandler);
  const std::lock_guard guard(errhandler_mutex);
  member.swap(replacement);
}

MPI_Errhandler give_handle(const ErrhandlerPtr &member, MPI_Errhandler initial) {
  const std::lock_guard guard(errhandler_mutex);
  if (!member) return initial;
  if (is_predefined(*member)) return member->handle;
  if (member->handles_given == 0) member->handle = publish<MPI_Errhandler>(member);
  ++member->handles_given;
  return member->handle;
}

template <class Handle>
ErrhandlerPtr errhandler_behind(Handle handle) {
  const auto object = share(handle);
  return object ? read_errhandler(object->errhandler) : nullptr;
}

ErrhandlerPtr errhandler_behind(MPI_File file) {
  return file == MPI_FILE_NULL ? read_errhandler(file_errhandler(file))
                               : errhandler_behind<MPI_File>(file);
}

}  // namespace

ErrhandlerPtr errhandler_for(ErrorOwner owner, ErrhandlerObject &errhandler) {
  if (!is_predefined(errhandler) && errhandler.behaviour.index() - 1 != owner.index()) {
    fail(ErrorClass::errhandler, "the error handler was made for ",
         owner_nouns.at(errhandler.behaviour.index() - 1), ", not for ",
         owner_nouns.at(owner.index()));
  }
  const std::lock_guard guard(errhandler_mutex);
  return share(errhandler.handle);
}

ErrhandlerPtr errhandler_of(ErrorOwner owner) {
  return std::visit([](auto handle) { return errhandler_behind(handle); }, owner);
}

MPI_Aint read_id(const ErrhandlerObject &errhandler) {
  const std::lock_guard guard(errhandler_mutex);
  return errhandler.id;
}

ErrhandlerPtr read_errhandler(const ErrhandlerPtr &member) {
  const std::lock_guard guard(errhandler_mutex);
  return member;
}

void errhandler_free(MPI_Errhandler *errhandler) {
  const std::lock_guard guard(errhandler_mutex);
  ErrhandlerObject &object = lookup(*errhandler, "errhandler");
  if (!is_predefined(object) && --object.handles_given == 0) retire(errhandler);
  *errhandler = MPI_ERRHANDLER_NULL;
}

void errhandler_get_id(ErrhandlerObject &errhandler, MPI_Aint *id) {
  static MPI_Aint last_id = 0;
  const std::lock_guard guard(errhandler_mutex);
  if (errhandler.id == 0) identified()[errhandler.id = ++last_id] = share(errhandler.handle);
  *id = errhandler.id;
}

void errhandler_is_alive(MPI_Aint id, int *flag) {
  const std::lock_guard guard(errhandler_mutex);
  const auto found = identified().find(id);
  *flag = found != identified().end() && !found->second.expired() ? 1 : 0;
  if (*flag == 0) identified().erase(id);
}

void comm_create_errhandler(MPI_Comm_errhandler_function *function, MPI_Errhandler *errhandler) {
  create(function, errhandler);
}

void comm_set_errhandler(CommObject &comm, ErrhandlerObject &errhandler) {
  set(comm.errhandler, MPI_COMM_NULL, errhandler);
}

void comm_get_errhandler(CommObject &comm, MPI_Errhandler *errhandler) {
  *errhandler = give_handle(comm.errhandler, MPI_ERRORS_ARE_FATAL);
}

void win_create_errhandler(MPI_Win_errhandler_function *function, MPI_Errhandler *errhandler) {
  create(function, errhandler);
}

void win_set_errhandler(WinObject &win, ErrhandlerObject &errhandler) {
  set(win.errhandler, MPI_WIN_NULL, errhandler);
}

void win_get_errhandler(WinObject &win, MPI_Errhandler *errhandler) {
  *errhandler = give_handle(win.errhandler, MPI_ERRORS_ARE_FATAL);
}

void session_create_errhandler(MPI_Session_errhandler_function *function,
                               MPI_Errhandler *errhandler) {
  create(function, errhandler);
}

void session_set_errhandler(SessionObject &session, ErrhandlerObject &errhandler) {
  set(session.errhandler, MPI_SESSION_NULL, errhandler);
}

void session_get_errhandler(SessionObject &session, MPI_Errhandler *errhandler) {
  *errhandler = give_handle(session.errhandler, MPI_ERRORS_ARE_FATAL);
}

void file_create_errhandler(MPI_File_errhandler_function *function, MPI_Errhandler *errhandler) {
  create(function, errhandler);
}

void file_set_errhandler(MPI_File file, ErrhandlerObject &errhandler) {
  set(file_errhandler(file), file, errhandler);
}

void file_get_errhandler(MPI_File file, MPI_Errhandler *errhandler) {
  *errhandler = give_handle(file_errhandler(file), MPI_ERRORS_RETURN);
}

}  // namespace transom::shim
