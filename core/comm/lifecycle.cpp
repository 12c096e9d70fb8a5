#include "comm/lifecycle.hpp"

#include "comm/collectives.hpp"
#include "comm/protocol.hpp"
#include "comm/resent_buffers.hpp"
#include "memory/export.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

// Never destroyed: handles that the program did not free still point to them.
Communicator *the_world = nullptr;
Communicator *the_self = nullptr;

}  // namespace

void start() {
  start_protocol();
  start_collectives();
  the_world = new Communicator(std::make_shared<Group>(0, transport::size()), world_context);
  the_world->set_name("MPI_COMM_WORLD");
  the_self = new Communicator(std::make_shared<Group>(transport::rank(), 1), self_context);
  the_self->set_name("MPI_COMM_SELF");
}

// In a context of its own, or it would pass for a barrier that other ranks are still in.
void last_barrier() {
  Collective collective(the_world, derive_context(the_world->context(Traffic::collective), {}), 0);
  collective.run(barrier({collective, *the_world}));
}

void stop() {
  {
    const transport::EngineLock lock;
    close_context(the_world->context(Traffic::point_to_point));
    close_context(the_self->context(Traffic::point_to_point));
    resent_buffers::forget_all();
  }
  memory::return_unused_pages();
}

Communicator &world() { return *the_world; }
Communicator &self() { return *the_self; }

}  // namespace transom::comm
