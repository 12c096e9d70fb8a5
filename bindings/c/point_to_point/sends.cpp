#include "api/point_to_point.hpp"
#include "c/point_to_point/transfer_requests.hpp"

namespace transom::shim {
namespace {

/// The general case, in which the send may have to wait.
[[gnu::noinline]] void send_and_track(Form form, const comm::Address &to,
                                      const datatype::Buffer &data, bool is_synchronous,
                                      const DatatypeObject &datatype, CommObject &comm) {
  if (form.is_blocking()) {
    comm::Send send(comm.communicator.get(), to, data, is_synchronous);
    start_transfers(send);
    return send.wait();
  }
  auto request = make_pooled<SendRequest>(comm, to, data, is_synchronous);
  comm::Send &send = request->transfer;
  publish_transfer(form, std::move(request), comm, datatype);
  if (!form.is_persistent) start_transfers(send);
}

}  // namespace

void send(Form form, const void *buf, MPI_Count count, DatatypeObject &datatype, int dest, int tag,
          CommObject &comm) {
  const comm::Address to = checked_destination(comm, dest, tag);
  const datatype::Buffer data = checked_buffer(buf, count, datatype, "buf");
  if (form.is_persistent || !comm::send_at_once(to, data))
    return send_and_track(form, to, data, false, datatype, comm);
  if (!form.is_blocking()) *form.request = completed_request();
}

void ssend(Form form, const void *buf, MPI_Count count, DatatypeObject &datatype, int dest, int tag,
           CommObject &comm) {
  const comm::Address to = checked_destination(comm, dest, tag);
  send_and_track(form, to, checked_buffer(buf, count, datatype, "buf"), true, datatype, comm);
}

void rsend(Form form, const void *buf, MPI_Count count, DatatypeObject &datatype, int dest, int tag,
           CommObject &comm) {
  send(form, buf, count, datatype, dest, tag, comm);
}

}  // namespace transom::shim
