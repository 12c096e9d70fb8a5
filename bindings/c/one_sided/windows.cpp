// Windows and their memory.
#include <climits>

#include "api/one_sided.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/one_sided/hints.hpp"
#include "memory/user_memory.hpp"
#include "rma/lifecycle.hpp"

namespace transom::shim {
namespace {

using rma::Flavour;

int flavour_constant(Flavour flavour) {
  switch (flavour) {
    case Flavour::created:
      return MPI_WIN_FLAVOR_CREATE;
    case Flavour::allocated:
      return MPI_WIN_FLAVOR_ALLOCATE;
    case Flavour::dynamic:
      return MPI_WIN_FLAVOR_DYNAMIC;
    default:
      return MPI_WIN_FLAVOR_SHARED;
  }
}

void check_memory(const void *base, MPI_Aint size) {
  require_non_negative(size, "size", ErrorClass::size);
  if (base == nullptr && size != 0) fail(ErrorClass::base, "base is null, but size is ", size);
}

void *make_window(rma::WindowSpec spec, const InfoObject &info, CommObject &comm, MPI_Win *win) {
  comm::Communicator &communicator = require_intra(comm);
  attempt(spec.fault, [&] {
    require_non_negative(spec.size, "size", ErrorClass::size);
    if (spec.flavour == Flavour::created) check_memory(spec.base, spec.size);
    if (spec.unit <= 0)
      fail(ErrorClass::disp, "disp_unit is ", spec.unit, ", but must be positive");
    spec.alignment = alignment_in(info);
  });
  spec.may_be_scattered = info.get_boolean("alloc_shared_noncontig").value_or(false);
  spec.may_adopt = info.get_boolean("transom_adoption").value_or(true);
  spec.wants_adapter_atomics = asks_for_adapter_atomics(info);
  spec.is_marked = info.get_boolean("transom_other_byte_order").value_or(false);

  auto object = std::make_shared<WinObject>(communicator, spec);
  object->session_buffer = comm.session_buffer;
  set_initial_hints(*object, info);
  void *base = object->window.base();
  *win = publish<MPI_Win>(std::move(object));
  return base;
}

rma::Window &require_dynamic(WinObject &win) {
  if (win.window.flavour() != Flavour::dynamic) {
    fail(ErrorClass::rma_flavor, "the window was not made by MPI_Win_create_dynamic");
  }
  return win.window;
}

void store_address(void *baseptr, void *address) { std::memcpy(baseptr, &address, sizeof address); }

}  // namespace

WinObject::WinObject(comm::Communicator &communicator, const rma::WindowSpec &spec)
    : window(communicator, spec),
      size_(spec.size),
      unit_(spec.unit <= INT_MAX ? static_cast<int>(spec.unit) : MPI_UNDEFINED),
      flavour_(flavour_constant(spec.flavour)) {}

bool WinObject::get_predefined_attribute(int keyval, void **value) {
  switch (keyval) {
    case MPI_WIN_BASE:
      *value = window.base();
      return true;
    case MPI_WIN_SIZE:
      *value = &size_;
      return true;
    case MPI_WIN_DISP_UNIT:
      *value = &unit_;
      return true;
    case MPI_WIN_CREATE_FLAVOR:
      *value = &flavour_;
      return true;
    case MPI_WIN_MODEL:
      *value = &model_;
      return true;
    default:
      return false;
  }
}

void win_create(void *base, MPI_Aint size, MPI_Count disp_unit, const InfoObject &info,
                CommObject &comm, MPI_Win *win) {
  make_window({Flavour::created, base, size, disp_unit}, info, comm, win);
}

void win_allocate(MPI_Aint size, MPI_Count disp_unit, const InfoObject &info, CommObject &comm,
                  void *baseptr, MPI_Win *win) {
  store_address(baseptr,
                make_window({Flavour::allocated, nullptr, size, disp_unit}, info, comm, win));
}

void win_allocate_shared(MPI_Aint size, MPI_Count disp_unit, const InfoObject &info,
                         CommObject &comm, void *baseptr, MPI_Win *win) {
  store_address(baseptr, make_window({Flavour::shared, nullptr, size, disp_unit}, info, comm, win));
}

void win_create_dynamic(const InfoObject &info, CommObject &comm, MPI_Win *win) {
  make_window({}, info, comm, win);
}

void win_free(MPI_Win *win) {
  rma::Window &window = lookup(*win, "win").window;
  window.require_no_epoch();
  delete_attributes(*win);
  window.close();
  retire(win);
}

void abandon_windows() {
  for (const auto handle : handle_table<MPI_Win>.live_handles()) {
    const auto object = std::static_pointer_cast<WinObject>(handle_table<MPI_Win>.erase(handle));
    rma::abandon({object, &object->window});
  }
}

void win_attach(WinObject &win, void *base, MPI_Aint size) {
  rma::Window &window = require_dynamic(win);
  check_memory(base, size);
  window.attach(base, size);
}

void win_detach(WinObject &win, const void *base) { require_dynamic(win).detach(base); }

void win_shared_query(WinObject &win, int rank, MPI_Aint *size, IntegersOut disp_unit,
                      void *baseptr) {
  if (win.window.flavour() == Flavour::dynamic) {
    fail(ErrorClass::rma_flavor, "a dynamic window has no segments to query");
  }
  const rma::Segment segment = win.window.shared_segment(rank);
  *size = segment.size;
  disp_unit.set(segment.unit);
  store_address(baseptr, segment.base);
}

void win_get_group(WinObject &win, MPI_Group *group) {
  *group = publish_group(win.window.group(), win.session_buffer);
}

void alloc_mem(MPI_Aint size, const InfoObject &info, void *baseptr) {
  require_non_negative(size, "size", ErrorClass::size);
  store_address(baseptr, memory::allocate_user_memory(size, alignment_in(info)));
}

void free_mem(void *base) { memory::free_user_memory(base); }

void win_hold_memory(WinObject &win, void *hold) {
  store_address(hold, new std::shared_ptr<void>(win.window.hold_memory()));
}

void release_memory(void *hold) { delete static_cast<std::shared_ptr<void> *>(hold); }

}  // namespace transom::shim
