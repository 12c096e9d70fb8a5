#include <mutex>

#include "api/point_to_point.hpp"
#include "c/point_to_point/transfer_requests.hpp"
#include "c/sessions/session_object.hpp"
#include "comm/send_buffer.hpp"

namespace transom::shim {
namespace {

using comm::SendBuffer;

SendBuffer &process_buffer() {
  // Never destroyed, since a program may call MPI from its own exit handlers.
  static const auto &buffer = *new std::shared_ptr<SendBuffer>(std::make_shared<SendBuffer>());
  return *buffer;
}

SendBuffer &own_buffer(CommObject &comm) {
  const std::lock_guard guard(comm.lock);
  if (!comm.send_buffer) comm.send_buffer = std::make_shared<SendBuffer>();
  return *comm.send_buffer;
}

SendBuffer &buffer_in_use(CommObject &comm) {
  if (SendBuffer &own = own_buffer(comm); own.is_attached()) return own;
  if (comm.session_buffer && comm.session_buffer->is_attached()) return *comm.session_buffer;
  return process_buffer();
}

void attach(SendBuffer &to, void *buffer, MPI_Count size) {
  if (buffer == MPI_BUFFER_AUTOMATIC) return to.attach({buffer, 0, true});
  if (buffer == nullptr && size > 0)
    fail(ErrorClass::buffer, "buffer is a null pointer, but size is ", size);
  to.attach({buffer, size});
}

void detach(SendBuffer &from, void *buffer_addr, IntegersOut size) {
  const SendBuffer::Space space = from.detach();
  std::memcpy(buffer_addr, &space.address, sizeof space.address);
  size.set(space.bytes);
}

struct PersistentBufferedSend final : RequestObject {
  PersistentBufferedSend(const comm::Address &to, const datatype::Buffer &data)
      : to(to), data(data) {}

  bool is_complete() const override { return true; }
  std::string subject() const override { return "a buffered send"; }
  void start() override { buffer_in_use(*comm).send(to, data); }
  void report(MPI_Status *status) override { set_blank_status(status); }

  comm::Address to;
  datatype::Buffer data;
  datatype::DatatypePtr type;
};

}  // namespace

void bsend(Form form, const void *buf, MPI_Count count, DatatypeObject &datatype, int dest, int tag,
           CommObject &comm) {
  const comm::Address to = checked_destination(comm, dest, tag);
  const datatype::Buffer data = checked_buffer(buf, count, datatype, "buf");
  if (form.is_persistent)
    return publish_transfer(form, make_pooled<PersistentBufferedSend>(to, data), comm, datatype);
  buffer_in_use(comm).send(to, data);
  if (!form.is_blocking()) *form.request = completed_request();
}

void buffer_attach(void *buffer, MPI_Count size) { attach(process_buffer(), buffer, size); }

void buffer_detach(void *buffer_addr, IntegersOut size) {
  detach(process_buffer(), buffer_addr, size);
}

void buffer_flush() { process_buffer().flush(); }

void buffer_iflush(MPI_Request *request) {
  *request = publish_request(process_buffer().start_flush());
}

void comm_attach_buffer(CommObject &comm, void *buffer, MPI_Count size) {
  attach(own_buffer(comm), buffer, size);
}

void comm_detach_buffer(CommObject &comm, void *buffer_addr, IntegersOut size) {
  detach(own_buffer(comm), buffer_addr, size);
}

void comm_flush_buffer(CommObject &comm) { own_buffer(comm).flush(); }

void comm_iflush_buffer(CommObject &comm, MPI_Request *request) {
  *request = publish_request(own_buffer(comm).start_flush());
}

void session_attach_buffer(SessionObject &session, void *buffer, MPI_Count size) {
  attach(*session.send_buffer, buffer, size);
}

void session_detach_buffer(SessionObject &session, void *buffer_addr, IntegersOut size) {
  detach(*session.send_buffer, buffer_addr, size);
}

void session_flush_buffer(SessionObject &session) { session.send_buffer->flush(); }

void session_iflush_buffer(SessionObject &session, MPI_Request *request) {
  *request = publish_request(session.send_buffer->start_flush());
}

}  // namespace transom::shim
