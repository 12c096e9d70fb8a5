// The collectives that move data without reducing it.

#include "api/collectives.hpp"
#include "c/collectives/call.hpp"

namespace transom::shim {
namespace {

using comm::Blocks;
using comm::Scope;
using datatype::Buffer;

/// This rank's own block. `all` is null unless the rank also has the blocks of all, in which case
/// MPI_IN_PLACE stands for its own among them.
Buffer own_block(CollectiveCall &call, const Blocks *all, const SideNames &names,
                 const void *address, MPI_Count count, MPI_Datatype type) {
  if (all != nullptr && call.is_in_place(address)) return (*all)[call.rank()];
  const Buffer mine = call.buffer(names, address, count, type);
  if (all != nullptr && !call.is_inter()) require_distinct(mine, (*all)[call.rank()]);
  return mine;
}

/// `layout` is the arguments that describe the root's blocks.
template <class... Layout>
void gather_with(CollectiveCall &call, const void *sendbuf, MPI_Count sendcount,
                 MPI_Datatype sendtype, int root, const Layout &...layout) {
  const auto [is_root, is_member] = call.role(root);
  const Blocks all = is_root ? call.blocks(receiving, call.peers(), layout...) : Blocks();
  const Buffer mine =
      is_member ? own_block(call, is_root ? &all : nullptr, sending, sendbuf, sendcount, sendtype)
                : Buffer();
  call.run([=](Scope scope) { return comm::gather(scope, mine, all, root); });
}

template <class... Layout>
void scatter_with(CollectiveCall &call, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                  int root, const Layout &...layout) {
  const auto [is_root, is_member] = call.role(root);
  const Blocks all = is_root ? call.blocks(sending, call.peers(), layout...) : Blocks();
  const Buffer mine =
      is_member ? own_block(call, is_root ? &all : nullptr, receiving, recvbuf, recvcount, recvtype)
                : Buffer();
  call.run([=](Scope scope) { return comm::scatter(scope, all, mine, root); });
}

void allgather_into(CollectiveCall &call, const Blocks &all, const void *sendbuf,
                    MPI_Count sendcount, MPI_Datatype sendtype) {
  const Buffer mine = own_block(call, &all, sending, sendbuf, sendcount, sendtype);
  call.run([=](Scope scope) { return comm::allgather(scope, mine, all); });
}

/// `layout` is the arguments that describe the outgoing blocks.
template <class... Layout>
void alltoall_into(CollectiveCall &call, const Blocks &incoming, const void *sendbuf,
                   const Layout &...layout) {
  std::optional<Blocks> outgoing;
  if (!call.is_in_place(sendbuf)) {
    outgoing = call.blocks(sending, call.peers(), sendbuf, layout...);
    if (!call.is_inter()) require_distinct((*outgoing)[call.rank()], incoming[call.rank()]);
  }
  call.run([=](Scope scope) { return comm::alltoall(scope, outgoing, incoming); });
}

}  // namespace

void barrier(Form form, CommObject &comm) {
  CollectiveCall(form, comm).run([](Scope scope) { return comm::barrier(scope); });
}

[[gnu::flatten]] void bcast(Form form, void *buffer, MPI_Count count, MPI_Datatype datatype,
                            int root, CommObject &comm) {
  CollectiveCall call(form, comm);
  const auto [is_root, is_member] = call.role(root);
  const Buffer data = is_root || is_member
                          ? call.buffer(buffer, count, lookup(datatype, "datatype"), "buffer")
                          : Buffer();
  call.run([=](Scope scope) { return comm::broadcast(scope, data, root); });
}

void gather(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
            void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root, CommObject &comm) {
  CollectiveCall call(form, comm);
  gather_with(call, sendbuf, sendcount, sendtype, root, recvbuf, recvcount, recvtype);
}

void gatherv(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
             void *recvbuf, Integers recvcounts, Integers displs, MPI_Datatype recvtype, int root,
             CommObject &comm) {
  CollectiveCall call(form, comm);
  call.allow_short_messages();
  gather_with(call, sendbuf, sendcount, sendtype, root, recvbuf, recvcounts, displs, recvtype);
}

void scatter(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
             void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, int root,
             CommObject &comm) {
  CollectiveCall call(form, comm);
  scatter_with(call, recvbuf, recvcount, recvtype, root, sendbuf, sendcount, sendtype);
}

void scatterv(Form form, const void *sendbuf, Integers sendcounts, Integers displs,
              MPI_Datatype sendtype, void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
              int root, CommObject &comm) {
  CollectiveCall call(form, comm);
  call.allow_short_messages();
  scatter_with(call, recvbuf, recvcount, recvtype, root, sendbuf, sendcounts, displs, sendtype);
}

void allgather(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
               void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, CommObject &comm) {
  CollectiveCall call(form, comm);
  allgather_into(call, call.blocks(receiving, call.peers(), recvbuf, recvcount, recvtype), sendbuf,
                 sendcount, sendtype);
}

void allgatherv(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                void *recvbuf, Integers recvcounts, Integers displs, MPI_Datatype recvtype,
                CommObject &comm) {
  CollectiveCall call(form, comm);
  call.allow_short_messages();
  allgather_into(call, call.blocks(receiving, call.peers(), recvbuf, recvcounts, displs, recvtype),
                 sendbuf, sendcount, sendtype);
}

void alltoall(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
              void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype, CommObject &comm) {
  CollectiveCall call(form, comm);
  alltoall_into(call, call.blocks(receiving, call.peers(), recvbuf, recvcount, recvtype), sendbuf,
                sendcount, sendtype);
}

void alltoallv(Form form, const void *sendbuf, Integers sendcounts, Integers sdispls,
               MPI_Datatype sendtype, void *recvbuf, Integers recvcounts, Integers rdispls,
               MPI_Datatype recvtype, CommObject &comm) {
  CollectiveCall call(form, comm);
  call.allow_short_messages();
  alltoall_into(call, call.blocks(receiving, call.peers(), recvbuf, recvcounts, rdispls, recvtype),
                sendbuf, sendcounts, sdispls, sendtype);
}

void alltoallw(Form form, const void *sendbuf, Integers sendcounts, Integers sdispls,
               const MPI_Datatype sendtypes[], void *recvbuf, Integers recvcounts, Integers rdispls,
               const MPI_Datatype recvtypes[], CommObject &comm) {
  CollectiveCall call(form, comm);
  call.allow_short_messages();
  alltoall_into(call, call.blocks(receiving, call.peers(), recvbuf, recvcounts, rdispls, recvtypes),
                sendbuf, sendcounts, sdispls, sendtypes);
}

}  // namespace transom::shim
