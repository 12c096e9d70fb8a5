// The partitions travel as one message, once all of them are ready.

#include <mutex>
#include <vector>

#include "api/point_to_point.hpp"
#include "c/point_to_point/transfer_requests.hpp"

namespace transom::shim {
namespace {

template <class Transfer>
struct Partitioned : TransferRequest<Transfer> {
  Partitioned(const CommObject &comm, const comm::Address &address, const datatype::Buffer &buffer,
              int partitions)
      : TransferRequest<Transfer>(comm, address, buffer), partitions(partitions) {}
  Partitioned(const Partitioned &) = delete;
  Partitioned &operator=(const Partitioned &) = delete;
  ~Partitioned() override {
    const transport::EngineLock lock;
    comm::forget_if_idle(this->transfer.address().context);
  }

  void cancel() override { fail(ErrorClass::request, "a partitioned request cannot be cancelled"); }

  void require_partition(int partition) const {
    if (partition < 0 || partition >= partitions)
      fail(ErrorClass::argument, "there is no partition ", partition, " among ", partitions);
  }

  int partitions;
};

using PartitionedReceive = Partitioned<comm::Receive>;

class PartitionedSend final : public Partitioned<comm::Send> {
 public:
  using Partitioned::Partitioned;

  bool is_complete() const override {
    return has_left_.load(std::memory_order_acquire) && transfer.is_complete();
  }

  std::string subject() const override {
    return has_left_ ? transfer.subject() : "MPI_Pready for the rest of a send's partitions";
  }

  void start() override {
    const transport::EngineLock lock;
    has_left_ = false;
    is_ready_.assign(partitions, false);
    unready_ = partitions;
    send_if_all_ready();
  }

  /// Marks `count` partitions, or none if it fails.
  template <class Numbering>
  void mark_ready(int count, Numbering partition_at) {
    if (!is_active) fail(ErrorClass::request, "the request has not been started");
    for (int index = 0; index < count; ++index) require_partition(partition_at(index));
    if (count == 0) return;
    const transport::EngineLock lock;
    for (int index = 0; index < count; ++index) {
      const int partition = partition_at(index);
      if (is_ready_[partition]) {
        while (index-- > 0) is_ready_[partition_at(index)] = false;
        fail(ErrorClass::argument, "partition ", partition, " is ready already");
      }
      is_ready_[partition] = true;
    }
    unready_ -= count;
    send_if_all_ready();
  }

 private:
  void send_if_all_ready() NEEDS_ENGINE_LOCK {
    if (unready_ > 0) return;
    transfer.start();
    has_left_.store(true, std::memory_order_release);
  }

  // Under the engine lock.
  std::vector<bool> is_ready_;
  int unready_ = 0;
  std::atomic<bool> has_left_{false};
};

template <class Request>
void initialise(const void *buf, int partitions, MPI_Count count, const DatatypeObject &datatype,
                int peer, int tag, CommObject &comm, MPI_Request *request) {
  constexpr bool is_send = std::is_same_v<Request, PartitionedSend>;
  comm::Address address = checked_destination(comm, peer, tag, is_send ? "dest" : "source");
  require_non_negative(partitions, "partitions", ErrorClass::argument);
  require_non_negative(count, "count", ErrorClass::count);
  MPI_Count total = 0;
  if (__builtin_mul_overflow(count, partitions, &total))
    fail(ErrorClass::count, partitions, " partitions of ", count, " elements exceed 64 bits");
  const datatype::Buffer buffer = checked_buffer(buf, total, datatype, "buf");
  {
    // Requests pair up in the order they were made, whatever the order they start in.
    const std::lock_guard guard(comm.lock);
    const int earlier = comm.partitioned_requests[{is_send, peer, tag}]++;
    address.context = comm::derive_context(address.context, std::span(&earlier, 1));
  }
  publish_transfer({request, true}, make_pooled<Request>(comm, address, buffer, partitions), comm,
                   datatype);
}

template <class Request, class Action>
void act_on(RequestObject &request, const char *constructor, Action action) {
  on_behalf_of(request.comm.get(), [&] {
    auto *partitioned = dynamic_cast<Request *>(&request);
    if (partitioned == nullptr)
      fail(ErrorClass::request, "the request does not come from ", constructor);
    action(*partitioned);
  });
}

}  // namespace

void psend_init(const void *buf, int partitions, MPI_Count count, DatatypeObject &datatype,
                int dest, int tag, CommObject &comm, const InfoObject & /*info*/,
                MPI_Request *request) {
  initialise<PartitionedSend>(buf, partitions, count, datatype, dest, tag, comm, request);
}

void precv_init(void *buf, int partitions, MPI_Count count, DatatypeObject &datatype, int source,
                int tag, CommObject &comm, const InfoObject & /*info*/, MPI_Request *request) {
  initialise<PartitionedReceive>(buf, partitions, count, datatype, source, tag, comm, request);
}

void pready(int partition, RequestObject &request) { pready_list(1, &partition, request); }

void pready_list(int length, const int array_of_partitions[], RequestObject &request) {
  act_on<PartitionedSend>(request, "MPI_Psend_init", [&](PartitionedSend &send) {
    send.mark_ready(length, [&](int index) { return array_of_partitions[index]; });
  });
}

void pready_range(int partition_low, int partition_high, RequestObject &request) {
  act_on<PartitionedSend>(request, "MPI_Psend_init", [&](PartitionedSend &send) {
    send.require_partition(partition_low);
    send.require_partition(partition_high);
    if (partition_high < partition_low)
      fail(ErrorClass::argument, "the range ", partition_low, "..", partition_high, " is reversed");
    send.mark_ready(partition_high - partition_low + 1,
                    [=](int index) { return partition_low + index; });
  });
}

void parrived(MPI_Request request, int partition, int *flag) {
  if (request == MPI_REQUEST_NULL) {
    *flag = 1;
    return;
  }
  RequestObject &object = lookup(request, "request");
  act_on<PartitionedReceive>(object, "MPI_Precv_init", [&](const PartitionedReceive &receive) {
    receive.require_partition(partition);
    if (receive.is_active && !receive.is_complete()) transport::poll();
    *flag = !receive.is_active || receive.is_complete() ? 1 : 0;
  });
}

}  // namespace transom::shim
