#include "api/collectives.hpp"
#include "c/collectives/call.hpp"
#include "c/operations/op_object.hpp"

namespace transom::shim {
namespace {

using comm::Blocks;
using comm::Scope;
using datatype::Buffer;

/// The checked arguments of a reduction.
class Reduction final : public comm::Reducer {
 public:
  /// For a rank that takes no part.
  Reduction() = default;
  Reduction(CollectiveCall &call, const void *sendbuf, MPI_Count sendcount, void *recvbuf,
            MPI_Count recvcount, MPI_Datatype datatype, const OpObject &op)
      : op_(op), handle_(datatype) {
    const DatatypeObject &object = lookup(datatype, "datatype");
    const bool is_in_place = call.is_in_place(sendbuf);
    mine = call.buffer(is_in_place ? recvbuf : sendbuf, sendcount, object,
                       is_in_place ? "recvbuf" : "sendbuf");
    result = checked_buffer(recvbuf, recvcount, object, "recvbuf");
    if (!is_in_place) require_distinct(mine, result);

    const datatype::Datatype &type = object.type();
    op.require_reduces(type);
    is_commutative = op.is_commutative;
    if (op.is_predefined && type.is_predefined() && type.is_dense())
      kernel = datatype::dense_kernel(type.element(), op.operation);
    if (!op.is_predefined && !call.is_blocking()) kept_type_ = share(datatype);
  }

  void apply(const Buffer &inout, const Buffer &in) const override {
    if (!kept_type_ || find(handle_) != nullptr) return op_.apply(inout, in, handle_);
    // The program has freed the type, and its function may still ask about the handle it gets.
    MPI_Datatype lent = publish<MPI_Datatype>(kept_type_);
    op_.apply(inout, in, lent);
    retire(&lent);
  }

  Buffer mine;
  Buffer result;

 private:
  OpObject op_;
  MPI_Datatype handle_ = MPI_DATATYPE_NULL;
  std::shared_ptr<DatatypeObject> kept_type_;
};

void scatter_reduction(CollectiveCall &call, const Reduction &reduction, const Blocks &parts) {
  call.run([=](Scope scope) {
    return comm::reduce_scatter(scope, reduction.mine, parts, reduction.result, reduction);
  });
}

}  // namespace

[[gnu::flatten]] void reduce(Form form, const void *sendbuf, void *recvbuf, MPI_Count count,
                             MPI_Datatype datatype, MPI_Op op, int root, CommObject &comm) {
  CollectiveCall call(form, comm);
  const auto [is_root, is_member] = call.role(root);
  if (!is_root && is_member && sendbuf == MPI_IN_PLACE)
    fail(ErrorClass::buffer, "sendbuf is MPI_IN_PLACE, but this rank is not the root");
  call.run([root, r = is_root || is_member
                          ? Reduction(call, is_member ? sendbuf : nullptr, is_member ? count : 0,
                                      is_root ? recvbuf : nullptr, is_root ? count : 0, datatype,
                                      lookup(op, "op"))
                          : Reduction()](Scope scope) {
    return comm::reduce(scope, r.mine, r.result, r, root);
  });
}

[[gnu::flatten]] void allreduce(Form form, const void *sendbuf, void *recvbuf, MPI_Count count,
                                MPI_Datatype datatype, OpObject &op, CommObject &comm) {
  CollectiveCall call(form, comm);
  call.run([r = Reduction(call, sendbuf, count, recvbuf, count, datatype, op)](Scope scope) {
    return comm::allreduce(scope, r.mine, r.result, r);
  });
}

void reduce_scatter_block(Form form, const void *sendbuf, void *recvbuf, MPI_Count recvcount,
                          MPI_Datatype datatype, OpObject &op, CommObject &comm) {
  CollectiveCall call(form, comm);
  const MPI_Count total = checked_total(recvcount, call.communicator().size());
  const Reduction reduction(call, sendbuf, total, recvbuf, recvcount, datatype, op);
  scatter_reduction(call, reduction, Blocks::adjacent(comm::slice(reduction.mine, 0, recvcount)));
}

void reduce_scatter(Form form, const void *sendbuf, void *recvbuf, Integers recvcounts,
                    MPI_Datatype datatype, OpObject &op, CommObject &comm) {
  CollectiveCall call(form, comm);
  const int size = call.communicator().size();
  MPI_Count total = 0;
  for (int rank = 0; rank < size; ++rank) {
    if (__builtin_add_overflow(total, checked_count(recvcounts, rank, "recvcounts"), &total))
      fail(ErrorClass::count, "the sum of recvcounts exceeds 64 bits");
  }
  const Reduction reduction(call, sendbuf, total, recvbuf, recvcounts[call.rank()], datatype, op);
  const std::span parts = call.new_list(size);
  MPI_Count first = 0;
  for (int rank = 0; rank < size; first += recvcounts[rank++]) {
    parts[rank] = comm::slice(reduction.mine, first, recvcounts[rank]);
  }
  scatter_reduction(call, reduction, Blocks(parts));
}

void scan(Form form, const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
          OpObject &op, CommObject &comm) {
  require_intra(comm);
  CollectiveCall call(form, comm);
  call.run([r = Reduction(call, sendbuf, count, recvbuf, count, datatype, op)](Scope scope) {
    return comm::scan(scope, r.mine, r.result, r);
  });
}

void exscan(Form form, const void *sendbuf, void *recvbuf, MPI_Count count, MPI_Datatype datatype,
            OpObject &op, CommObject &comm) {
  // Rank 0 gets no result, so it needs no buffer for one.
  const bool lacks_buffer = require_intra(comm).rank() == 0 && recvbuf == nullptr;
  CollectiveCall call(form, comm);
  call.run([r = Reduction(call, sendbuf, count, recvbuf, lacks_buffer ? 0 : count, datatype, op)](
               Scope scope) { return comm::exclusive_scan(scope, r.mine, r.result, r); });
}

}  // namespace transom::shim
