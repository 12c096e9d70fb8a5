// A send and a receive in one call.

#include "api/point_to_point.hpp"
#include "c/point_to_point/transfer_requests.hpp"
#include "comm/blocks.hpp"

namespace transom::shim {
namespace {

struct Side {
  comm::Address address;
  datatype::Buffer buffer;
};

struct Exchange final : RequestObject {
  /// To replace a buffer's data, it sends a copy.
  Exchange(const CommObject &comm, const Side &out, const Side &in, bool replaces)
      : copy(replaces ? comm::Scratch(out.buffer.bytes()) : comm::Scratch()),
        send(comm.communicator.get(), out.address, replaces ? copy.buffer() : out.buffer),
        receive(comm.communicator.get(), in.address, in.buffer) {
    if (replaces) comm::copy(copy.buffer(), out.buffer);
    start_transfers(send, receive);
  }

  bool is_complete() const override { return receive.is_complete() && send.is_complete(); }
  std::string subject() const override {
    return receive.is_complete() ? send.subject() : receive.subject();
  }
  /// One flag cannot report two outcomes, so the send always goes through.
  void cancel() override { cancel_transfer(receive); }
  void report(MPI_Status *status) override { report_receive(receive, *comm, status); }

  comm::Scratch copy;
  comm::Send send;
  comm::Receive receive;
  datatype::DatatypePtr type;
  datatype::DatatypePtr send_type;
};

/// Blocks if `request` is null.
void exchange(const void *sendbuf, MPI_Count sendcount, const DatatypeObject &sendtype, int dest,
              int sendtag, void *recvbuf, MPI_Count recvcount, const DatatypeObject &recvtype,
              int source, int recvtag, CommObject &comm, MPI_Status *status, MPI_Request *request) {
  const Side out{checked_destination(comm, dest, sendtag),
                 checked_buffer(sendbuf, sendcount, sendtype, "the send buffer")};
  const Side in{checked_source(comm, source, recvtag),
                checked_buffer(recvbuf, recvcount, recvtype, "the receive buffer")};
  const bool replaces = sendbuf == recvbuf && &sendtype == &recvtype && dest != MPI_PROC_NULL &&
                        source != MPI_PROC_NULL;
  if (request == nullptr) {
    const Exchange both(comm, out, in, replaces);
    both.receive.wait();
    both.send.wait();
    return report_receive(both.receive, comm, status);
  }
  auto both = make_pooled<Exchange>(comm, out, in, replaces);
  both->send_type = retain(sendtype);
  publish_transfer({request}, std::move(both), comm, recvtype);
}

}  // namespace

void sendrecv(const void *sendbuf, MPI_Count sendcount, DatatypeObject &sendtype, int dest,
              int sendtag, void *recvbuf, MPI_Count recvcount, DatatypeObject &recvtype, int source,
              int recvtag, CommObject &comm, MPI_Status *status) {
  exchange(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source,
           recvtag, comm, status, nullptr);
}

void isendrecv(const void *sendbuf, MPI_Count sendcount, DatatypeObject &sendtype, int dest,
               int sendtag, void *recvbuf, MPI_Count recvcount, DatatypeObject &recvtype,
               int source, int recvtag, CommObject &comm, MPI_Request *request) {
  exchange(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf, recvcount, recvtype, source,
           recvtag, comm, MPI_STATUS_IGNORE, request);
}

void sendrecv_replace(void *buf, MPI_Count count, DatatypeObject &datatype, int dest, int sendtag,
                      int source, int recvtag, CommObject &comm, MPI_Status *status) {
  sendrecv(buf, count, datatype, dest, sendtag, buf, count, datatype, source, recvtag, comm,
           status);
}

void isendrecv_replace(void *buf, MPI_Count count, DatatypeObject &datatype, int dest, int sendtag,
                       int source, int recvtag, CommObject &comm, MPI_Request *request) {
  isendrecv(buf, count, datatype, dest, sendtag, buf, count, datatype, source, recvtag, comm,
            request);
}

}  // namespace transom::shim
