#include <array>

#include "api/communicators.hpp"
#include "api/sessions.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/environment/job.hpp"
#include "c/environment/thread_levels.hpp"
#include "c/errors/errhandler_object.hpp"
#include "c/info/info_object.hpp"
#include "c/sessions/session_object.hpp"
#include "c/string_results.hpp"
#include "comm/send_buffer.hpp"

namespace transom::shim {
namespace {

constexpr std::array<std::string_view, 2> process_sets{"mpi://WORLD", "mpi://SELF"};

/// The predefined communicator that has the same members.
CommObject &members_of(const char *pset_name) {
  const std::string name = normalised(pset_name);
  if (name == normalised(process_sets[0])) return lookup(MPI_COMM_WORLD, "MPI_COMM_WORLD");
  if (name == normalised(process_sets[1])) return lookup(MPI_COMM_SELF, "MPI_COMM_SELF");
  fail(ErrorClass::argument, "there is no process set '", pset_name, "', only ", process_sets[0],
       " and ", process_sets[1]);
}

int requested_thread_level(const InfoObject &info) {
  const auto request = info.get("thread_level");
  if (!request) return MPI_THREAD_MULTIPLE;
  for (const ThreadLevel level : thread_levels) {
    if (normalised(*request) == normalised(level.name)) return level.value;
  }
  fail(ErrorClass::info_value, "thread_level is '", *request,
       "', but must name a level, such as MPI_THREAD_MULTIPLE");
}

}  // namespace

void session_init(const InfoObject &info, ErrhandlerObject &errhandler, MPI_Session *session) {
  const auto object = std::make_shared<SessionObject>();
  object->errhandler = errhandler_for(MPI_SESSION_NULL, errhandler);
  object->thread_level = requested_thread_level(info);
  object->send_buffer = std::make_shared<comm::SendBuffer>();
  begin_session_use();
  *session = publish<MPI_Session>(object);
}

void session_finalize(MPI_Session *session) {
  SessionObject &object = lookup(*session, "session");
  object.send_buffer->flush();
  retire(session);
  end_use();
}

void session_get_info(SessionObject &session, MPI_Info *info_used) {
  InfoObject info;
  info.set("thread_level", granted_thread_level(session.thread_level).name);
  info.set("mpi_memory_alloc_kinds", memory_kinds);
  *info_used = publish_info(std::move(info));
}

void session_get_num_psets(SessionObject & /*session*/, const InfoObject & /*info*/,
                           int *npset_names) {
  *npset_names = process_sets.size();
}

void session_get_nth_pset(SessionObject & /*session*/, const InfoObject & /*info*/, int n,
                          int *pset_len, char *pset_name) {
  if (n < 0 || n >= std::ssize(process_sets)) {
    fail(ErrorClass::argument, "n is ", n, ", but there are ", process_sets.size(),
         " process sets");
  }
  require_non_negative(*pset_len, "pset_len", ErrorClass::argument);
  if (*pset_len > 0) require_pointer(pset_name, "pset_name");
  offer_string(process_sets.at(n), pset_name, pset_len);
}

void session_get_pset_info(SessionObject & /*session*/, const char *pset_name, MPI_Info *info) {
  int size = 0;
  comm_size(members_of(pset_name), &size);
  InfoObject description;
  description.set("mpi_size", text(size));
  *info = publish_info(std::move(description));
}

void group_from_session_pset(SessionObject &session, const char *pset_name, MPI_Group *newgroup) {
  *newgroup = publish_group(members_of(pset_name).communicator->group(), session.send_buffer);
}

}  // namespace transom::shim
