#include "c/errors/raising.hpp"

#include <array>
#include <new>

#include "api/errors.hpp"
#include "base/counters.hpp"
#include "base/sites/call_site.hpp"
#include "base/sites/source_lines.hpp"
#include "c/environment/job.hpp"
#include "c/error_reporting.hpp"
#include "c/errors/error_codes.hpp"
#include "c/file_io/returned_errors.hpp"
#include "c/one_sided/win_object.hpp"

namespace transom::shim {
namespace {

/// Whom an error is reported to. No handler means that the program has set none.
struct Recipient {
  ErrorOwner owner;
  std::shared_ptr<ErrhandlerObject> errhandler;
};

Recipient recipient_of(ErrorOwner owner) { return {owner, errhandler_of(owner)}; }

/// MPI 4 moved errors that belong to no object from MPI_COMM_WORLD to MPI_COMM_SELF. Older programs
/// set only the handler of the first, so it serves until the second is given one.
Recipient default_recipient() {
  const Recipient self = recipient_of(MPI_COMM_SELF);
  return self.errhandler ? self : recipient_of(MPI_COMM_WORLD);
}

template <class Handle>
Recipient recipient_if_live(Handle handle) {
  return find(handle) != nullptr ? recipient_of(handle) : default_recipient();
}

std::string failure(const char *function, int code, std::string_view cause) {
  return text(function, " failed with ", name_of_code(code), ": ", cause);
}

/// A second line for a fatal error, with the window and the call site.
std::string circumstances(ErrorOwner owner) {
  const MPI_Win *win = std::get_if<MPI_Win>(&owner);
  const WinObject *object = win != nullptr ? find(*win) : nullptr;
  const std::string site = sites::describe(sites::location_of(sites::current_site()));
  const std::string name = object != nullptr ? object->labels.name : "";
  if (name.empty() && site.empty()) return {};
  return text("\n  called", name.empty() ? "" : text(" on window '", name, "'"),
              site.empty() ? "" : " at ", site);
}

/// The id tells apart handlers that share a function. The owner cannot: it may be null or closed.
template <class Handle>
void call_function(void (*function)(Handle *, int *, ...), const Recipient &recipient, int *code) {
  Handle handle = std::get<Handle>(recipient.owner);
  function(&handle, code, read_id(*recipient.errhandler));
}

/// Returns the code, which the program's handler may have changed.
int deliver(const Recipient &recipient, const char *function, int code, std::string_view cause) {
  using Action = ErrhandlerObject::Action;
  forget_returned_file_error();
  const MPI_File *file = std::get_if<MPI_File>(&recipient.owner);
  if (file != nullptr &&
      (!recipient.errhandler || recipient.errhandler->handle == MPI_ERRORS_RETURN)) {
    note_returned_file_error(*file, function, code, failure(function, code, cause),
                             !recipient.errhandler);
    return code;
  }
  std::visit(
      [&]<class Behaviour>(Behaviour behaviour) {
        if constexpr (std::is_pointer_v<Behaviour>) {
          call_function(behaviour, recipient, &code);
        } else if (behaviour == Action::end_job) {
          end_job(failure(function, code, cause) + circumstances(recipient.owner),
                  code == MPI_SUCCESS ? MPI_ERR_OTHER : code);
        }
      },
      recipient.errhandler ? recipient.errhandler->behaviour : Action::end_job);
  return code;
}

int report(const char *function, Recipient recipient) noexcept {
  int code = MPI_ERR_INTERN;
  // The caller's catch block keeps the exception, and so this text, alive.
  const char *cause = "a callback threw an exception";
  try {
    throw;
  } catch (const OwnedError &error) {
    code = static_cast<int>(error.error_class());
    cause = error.what();
    recipient = {error.owner, error.errhandler};
  } catch (const Error &error) {
    code = static_cast<int>(error.error_class());
    cause = error.what();
  } catch (const std::bad_alloc &) {
    code = MPI_ERR_NO_MEM;
    cause = "the library could not allocate memory";
  } catch (const std::length_error &) {
    code = MPI_ERR_NO_MEM;
    cause = "the call needs more memory than can be addressed";
  } catch (const std::exception &error) {
    cause = error.what();
  } catch (...) {
    code = MPI_ERR_UNKNOWN;
  }
  counters::errors.add();
  remember_error(code, function, cause);
  return deliver(recipient, function, code, cause);
}

void raise_for_program(ErrorOwner owner, int code) {
  const std::string meaning = meaning_of_code(code);
  deliver(recipient_of(owner), current_call, code,
          meaning.empty() ? "the program raised it" : meaning);
}

}  // namespace

int report_error(const char *function, MPI_Comm comm) noexcept {
  return report(function, recipient_if_live(comm));
}

int report_error(const char *function, MPI_Win win) noexcept {
  return report(function, recipient_if_live(win));
}

int report_error(const char *function, MPI_Session session) noexcept {
  return report(function, recipient_if_live(session));
}

int report_error(const char *function, MPI_File file) noexcept {
  return report(function, recipient_of(find(file) != nullptr ? file : MPI_FILE_NULL));
}

int report_error(const char *function, MPI_Errhandler errhandler) noexcept {
  const auto object = share(errhandler);
  if (!object) return report(function, default_recipient());
  // The object was never made, so the handler gets the null handle of its own kind.
  const std::array<ErrorOwner, 5> null_owners{MPI_COMM_NULL, MPI_COMM_NULL, MPI_WIN_NULL,
                                              MPI_SESSION_NULL, MPI_FILE_NULL};
  return report(function, {null_owners.at(object->behaviour.index()), object});
}

int record_error(const Error &error) {
  const int code = static_cast<int>(error.error_class());
  remember_error(code, current_call, error.what());
  return code;
}

void fail_unsupported() {
  fail(ErrorClass::unsupported_operation, "Transom does not implement this function");
}

void comm_call_errhandler(MPI_Comm comm, int errorcode) { raise_for_program(comm, errorcode); }

void win_call_errhandler(MPI_Win win, int errorcode) { raise_for_program(win, errorcode); }

void session_call_errhandler(MPI_Session session, int errorcode) {
  raise_for_program(session, errorcode);
}

void file_call_errhandler(MPI_File fh, int errorcode) {
  if (fh != MPI_FILE_NULL) lookup(fh, "fh");
  raise_for_program(fh, errorcode);
}

}  // namespace transom::shim
