#pragma once

#include "c/arguments.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "c/requests/request_object.hpp"
#include "c/requests/status.hpp"
#include "comm/point_to_point.hpp"
#include "transport/engine.hpp"

// What the sending and receiving calls share.
namespace transom::shim {

static_assert(comm::any_source == MPI_ANY_SOURCE && comm::any_tag == MPI_ANY_TAG &&
              comm::no_process == MPI_PROC_NULL && comm::this_root == MPI_ROOT);

inline comm::Address checked_destination(const CommObject &comm, int rank, int tag,
                                         const char *parameter = "dest") {
  if (rank != MPI_PROC_NULL) require_peer(*comm.communicator, rank, parameter);
  require_non_negative(tag, "the tag", ErrorClass::tag);
  return comm::address_of(*comm.communicator, rank, tag);
}

inline comm::Address checked_source(const CommObject &comm, int rank, int tag) {
  if (rank != MPI_PROC_NULL && rank != MPI_ANY_SOURCE)
    require_peer(*comm.communicator, rank, "source");
  if (tag != MPI_ANY_TAG) require_non_negative(tag, "the tag", ErrorClass::tag);
  return comm::address_of(*comm.communicator, rank, tag);
}

/// Keeps a type past MPI_Type_free. Null for one that cannot end.
inline datatype::DatatypePtr retain(const DatatypeObject &object) {
  return object.type().is_predefined() ? nullptr : object.shared_type;
}

template <class... Transfers>
void start_transfers(Transfers &...transfers) {
  const transport::EngineLock lock;
  (transfers.start(), ...);
}

template <class Transfer>
void cancel_transfer(Transfer &transfer) {
  const transport::EngineLock lock;
  transfer.cancel();
}

/// Fills in the status of a complete receive, then throws if it failed.
inline void report_receive(const comm::Receive &receive, const CommObject &comm,
                           MPI_Status *status) {
  if (status != MPI_STATUS_IGNORE) {
    set_status(status, comm::rank_of(*comm.communicator, receive.matched()), receive.matched().tag,
               receive.stored_bytes(), receive.is_cancelled());
  }
  if (!receive.is_exact()) receive.check();
}

/// A request for one comm::Send or comm::Receive.
template <class Transfer>
struct TransferRequest : RequestObject {
  template <class... Arguments>
  explicit TransferRequest(const CommObject &comm, const Arguments &...arguments)
      : transfer(comm.communicator.get(), arguments...) {}

  bool is_complete() const override { return transfer.is_complete(); }
  std::string subject() const override { return transfer.subject(); }
  std::vector<int> needed_ranks() const override { return transfer.needed_ranks(); }
  void start() override { start_transfers(transfer); }
  void cancel() override { cancel_transfer(transfer); }
  void report(MPI_Status *status) override {
    if constexpr (std::is_same_v<Transfer, comm::Receive>) {
      report_receive(transfer, *comm, status);
    } else {
      set_blank_status(status, transfer.is_cancelled());
    }
  }

  Transfer transfer;
  datatype::DatatypePtr type;
};

using SendRequest = TransferRequest<comm::Send>;
using ReceiveRequest = TransferRequest<comm::Receive>;

/// Gives a request with a `type` its handle, and has it keep what the program may free.
template <class Request>
void publish_transfer(Form form, std::shared_ptr<Request> request, CommObject &comm,
                      const DatatypeObject &datatype) {
  request->comm = comm.retain();
  request->type = retain(datatype);
  request->is_persistent = form.is_persistent;
  request->is_active = !form.is_persistent;
  *form.request = publish<MPI_Request>(std::move(request));
}

}  // namespace transom::shim
