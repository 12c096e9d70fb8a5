#include "api/collectives.hpp"
#include "c/collectives/call.hpp"

namespace transom::shim {
namespace {

using comm::Blocks;

class NeighbourCall {
 public:
  NeighbourCall(Form form, CommObject &comm)
      : call_(form, comm), topology_(comm.communicator->topology.get()) {
    if (topology_ == nullptr)
      fail(ErrorClass::topology, comm.communicator->description(), " has no topology");
    call_.allow_short_messages();
  }

  NeighbourCall &send_to_all(const void *sendbuf, MPI_Count count, MPI_Datatype type) {
    if (!topology_->destinations.empty())
      outgoing_ = Blocks::repeated(call_.buffer(sending, sendbuf, count, type));
    return *this;
  }

  template <class... Layout>
  NeighbourCall &send(const Layout &...layout) {
    outgoing_ = call_.blocks(sending, static_cast<int>(topology_->destinations.size()), layout...);
    return *this;
  }

  template <class... Layout>
  void receive(const Layout &...layout) {
    const Blocks incoming =
        call_.blocks(receiving, static_cast<int>(topology_->sources.size()), layout...);
    call_.run([outgoing = outgoing_, incoming](comm::Scope scope) {
      return comm::exchange_with_neighbours(scope, outgoing, incoming);
    });
  }

 private:
  CollectiveCall call_;
  const comm::Neighbourhood *topology_;
  Blocks outgoing_;
};

}  // namespace

void neighbor_allgather(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                        void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                        CommObject &comm) {
  NeighbourCall(form, comm)
      .send_to_all(sendbuf, sendcount, sendtype)
      .receive(recvbuf, recvcount, recvtype);
}

void neighbor_allgatherv(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                         void *recvbuf, Integers recvcounts, Integers displs, MPI_Datatype recvtype,
                         CommObject &comm) {
  NeighbourCall(form, comm)
      .send_to_all(sendbuf, sendcount, sendtype)
      .receive(recvbuf, recvcounts, displs, recvtype);
}

void neighbor_alltoall(Form form, const void *sendbuf, MPI_Count sendcount, MPI_Datatype sendtype,
                       void *recvbuf, MPI_Count recvcount, MPI_Datatype recvtype,
                       CommObject &comm) {
  NeighbourCall(form, comm)
      .send(sendbuf, sendcount, sendtype)
      .receive(recvbuf, recvcount, recvtype);
}

void neighbor_alltoallv(Form form, const void *sendbuf, Integers sendcounts, Integers sdispls,
                        MPI_Datatype sendtype, void *recvbuf, Integers recvcounts, Integers rdispls,
                        MPI_Datatype recvtype, CommObject &comm) {
  NeighbourCall(form, comm)
      .send(sendbuf, sendcounts, sdispls, sendtype)
      .receive(recvbuf, recvcounts, rdispls, recvtype);
}

void neighbor_alltoallw(Form form, const void *sendbuf, Integers sendcounts,
                        const MPI_Aint sdispls[], const MPI_Datatype sendtypes[], void *recvbuf,
                        Integers recvcounts, const MPI_Aint rdispls[],
                        const MPI_Datatype recvtypes[], CommObject &comm) {
  NeighbourCall(form, comm)
      .send(sendbuf, sendcounts, Integers(sdispls), sendtypes)
      .receive(recvbuf, recvcounts, Integers(rdispls), recvtypes);
}

}  // namespace transom::shim
