// Receives and probes.

#include "api/point_to_point.hpp"
#include "c/point_to_point/transfer_requests.hpp"

namespace transom::shim {

struct MessageObject {
  std::shared_ptr<CommObject> comm;
  comm::Probed probed;
};

namespace {

std::shared_ptr<ReceiveRequest> make_receive(void *buf, MPI_Count count,
                                             const DatatypeObject &datatype, int source, int tag,
                                             const CommObject &comm) {
  const comm::Address from = checked_source(comm, source, tag);
  return make_pooled<ReceiveRequest>(comm, from, checked_buffer(buf, count, datatype, "buf"));
}

/// `message` is null unless the probe matches.
void report_probe(const comm::Probed &probed, CommObject &comm, MPI_Message *message,
                  MPI_Status *status) {
  set_status(status, comm::rank_of(*comm.communicator, probed.from), probed.from.tag, probed.bytes);
  if (message == nullptr) return;
  *message = probed.arrival == nullptr ? MPI_MESSAGE_NO_PROC
                                       : publish<MPI_Message>(std::make_shared<MessageObject>(
                                             MessageObject{comm.retain(), probed}));
}

comm::Probing probing_for(const MPI_Message *message) {
  return message != nullptr ? comm::Probing::match : comm::Probing::peek;
}

/// Starts the receive, and ends the message's handle.
std::shared_ptr<ReceiveRequest> receive_message(void *buf, MPI_Count count,
                                                const DatatypeObject &datatype,
                                                MPI_Message *handle) {
  const MessageObject message = *handle == MPI_MESSAGE_NO_PROC
                                    ? MessageObject{lookup(MPI_COMM_SELF, "comm").retain(), {}}
                                    : lookup(*handle, "message");
  datatype::Buffer buffer;
  on_behalf_of(message.comm.get(), [&] { buffer = checked_buffer(buf, count, datatype, "buf"); });
  auto request = make_pooled<ReceiveRequest>(*message.comm, message.probed.from, buffer);
  request->comm = message.comm;
  request->type = retain(datatype);
  retire(handle);
  const transport::EngineLock lock;
  if (message.probed.arrival != nullptr) {
    request->transfer.start(message.probed.arrival);
  } else {
    request->transfer.start();
  }
  return request;
}

}  // namespace

void recv(void *buf, MPI_Count count, DatatypeObject &datatype, int source, int tag,
          CommObject &comm, MPI_Status *status) {
  const comm::Address from = checked_source(comm, source, tag);
  comm::Receive receive(comm.communicator.get(), from, checked_buffer(buf, count, datatype, "buf"));
  start_transfers(receive);
  receive.wait();
  report_receive(receive, comm, status);
}

[[gnu::flatten]] void irecv(void *buf, MPI_Count count, DatatypeObject &datatype, int source,
                            int tag, CommObject &comm, MPI_Request *request) {
  auto object = make_receive(buf, count, datatype, source, tag, comm);
  comm::Receive &receive = object->transfer;
  publish_transfer({request}, std::move(object), comm, datatype);
  start_transfers(receive);
}

void recv_init(void *buf, MPI_Count count, DatatypeObject &datatype, int source, int tag,
               CommObject &comm, MPI_Request *request) {
  publish_transfer({request, true}, make_receive(buf, count, datatype, source, tag, comm), comm,
                   datatype);
}

void mprobe(int source, int tag, CommObject &comm, MPI_Message *message, MPI_Status *status) {
  const comm::Address from = checked_source(comm, source, tag);
  report_probe(comm::probe(*comm.communicator, from, probing_for(message)), comm, message, status);
}

void improbe(int source, int tag, CommObject &comm, int *flag, MPI_Message *message,
             MPI_Status *status) {
  const auto probed = comm::try_probe(checked_source(comm, source, tag), probing_for(message));
  *flag = probed ? 1 : 0;
  if (probed) {
    report_probe(*probed, comm, message, status);
  } else if (message != nullptr) {
    *message = MPI_MESSAGE_NULL;
  }
}

void probe(int source, int tag, CommObject &comm, MPI_Status *status) {
  mprobe(source, tag, comm, nullptr, status);
}

[[gnu::flatten]] void iprobe(int source, int tag, CommObject &comm, int *flag, MPI_Status *status) {
  improbe(source, tag, comm, flag, nullptr, status);
}

void mrecv(void *buf, MPI_Count count, DatatypeObject &datatype, MPI_Message *message,
           MPI_Status *status) {
  const auto request = receive_message(buf, count, datatype, message);
  request->transfer.wait();
  on_behalf_of(request->comm.get(), [&] { request->report(status); });
}

void imrecv(void *buf, MPI_Count count, DatatypeObject &datatype, MPI_Message *message,
            MPI_Request *request) {
  *request = publish<MPI_Request>(receive_message(buf, count, datatype, message));
}

}  // namespace transom::shim
