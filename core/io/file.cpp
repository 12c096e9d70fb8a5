// Opening and closing a file, and the collective calls that change its state.
#include "io/file.hpp"

#include <fcntl.h>

#include <bit>

#include "comm/constructors.hpp"
#include "transport/engine.hpp"

namespace transom::io {
namespace {

void check_mode(int bits) {
  const auto refuse = [&](const char *reason) {
    fail(ErrorClass::amode, "amode is ", bits, ", but ", reason);
  };
  if (bits < 0 || bits >= 2 * mode::write_only)
    refuse("only the MPI_MODE_ flags of files make one");
  if (!std::has_single_bit<unsigned>(bits &
                                     (mode::read_only | mode::read_write | mode::write_only))) {
    refuse("must have exactly one of MPI_MODE_RDONLY, MPI_MODE_RDWR and MPI_MODE_WRONLY");
  }
  if ((bits & mode::read_only) != 0 && (bits & (mode::create | mode::exclusive)) != 0) {
    refuse("MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL");
  }
  if ((bits & mode::read_write) != 0 && (bits & mode::sequential) != 0) {
    refuse("MPI_MODE_RDWR cannot go with MPI_MODE_SEQUENTIAL");
  }
}

}  // namespace

struct Opening {
  void merge(const Opening &other) {
    mode.merge(other.mode);
    hints.merge(other.hints);
  }

  Spread mode;
  Hints hints;
};

struct Opened {
  void merge(const Opened &other) {
    traits.merge(other.traits);
    size.merge(other.size);
  }

  StorageTraits traits;
  Spread size;
};

struct Viewing {
  void merge(const Viewing &other) {
    hints.merge(other.hints);
    has_holes = has_holes || other.has_holes;
  }

  Hints hints;
  bool has_holes = false;
};

File::File(comm::Communicator &parent, std::string_view name, int mode, HintSource hints)
    : communicator_(comm::duplicate(parent)), name_(name), mode_(mode) {
  Opening opening{mode, {}};
  opening.hints.update(hints);
  opening = agree_now(*communicator_, fault_of([&] { check_mode(mode); }), opening);
  require_same(opening.mode, "amode");
  open(opening.hints);
  apply(opening.hints);
}

void File::open(const Hints &hints) {
  const int access = (mode_ & mode::read_only) != 0    ? O_RDONLY
                     : (mode_ & mode::write_only) != 0 ? O_WRONLY
                                                       : O_RDWR;
  // One rank creates the file, so that MPI_MODE_EXCL works and the directory is locked once.
  if ((mode_ & mode::create) != 0) {
    const int flags = access | O_CREAT | ((mode_ & mode::exclusive) != 0 ? O_EXCL : 0);
    const auto permissions = static_cast<mode_t>(hints.file_perm != 0 ? hints.file_perm : 0666);
    agree_now(*communicator_, fault_of([&] {
      if (communicator_->rank() == 0) storage_.emplace(name_, flags, permissions);
    }));
  }
  Opened opened;
  const Fault fault = fault_of([&] {
    if (!storage_) storage_.emplace(name_, access, 0);
    opened.traits = {storage_->block_size(), std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L),
                     storage_->file_system() == FileSystem::local};
    if ((mode_ & mode::append) != 0) opened.size = storage_->size();
  });
  opened = agree_now(*communicator_, fault, opened);
  traits_ = opened.traits;
  communicator_->set_name("file " + name_);

  shared_pointer_.emplace(*communicator_, description());
  if (opened.size.largest() == 0) return;
  position_ = opened.size.largest();
  if (communicator_->rank() == 0) shared_pointer_->set(opened.size.largest());
  agree_now(*communicator_, {});
}

Domains File::plan_domains() const {
  std::vector<int> hosts(communicator_->size());
  for (int rank = 0; rank < communicator_->size(); ++rank) {
    hosts[rank] = transport::host_of(group()->job_rank(rank));
  }
  return Domains::plan(hints_, traits_, hosts);
}

/// Collective, with hints that the ranks have agreed on. The buffers are made here, since a
/// non-blocking call could not make them.
void File::apply(const Hints &hints) {
  const bool has_changed = std::exchange(hints_, hints) != hints;
  storage_->set_buffer_bytes(hints.ind_rd_buffer_size, hints.ind_wr_buffer_size);
  if (two_phase_ && has_changed && two_phase_->domains() != plan_domains()) {
    two_phase_->window().close();
    two_phase_.reset();
  }
  if (two_phase_ || !(wants_gathering(Direction::read) || wants_gathering(Direction::write)))
    return;
  // Without buffers, each rank moves its own bytes.
  fault_of([&] { two_phase_.emplace(*communicator_, *storage_, plan_domains()); });
}

bool File::wants_gathering(Direction direction) const {
  const Hints::Choice choice = buffering_of(direction);
  return communicator_->size() > 1 &&
         (choice == Hints::Choice::enable || (choice == Hints::Choice::automatic && has_holes_));
}

void File::end_storage() {
  requests_.stop_background();
  Fault fault;
  if (hints_.syncs_on_close && (mode_ & mode::delete_on_close) == 0) {
    attempt(fault, [&] { storage_->sync(); });
  }
  const Fault closing = fault_of([&] { storage_->close(); });
  if (fault || closing) throw Error(fault ? *fault : *closing);
}

void File::close() {
  requests_.wait_for_all();
  const Fault own = fault_of([&] { end_storage(); });
  const Fault any = fault_of([&] { agree_now(*communicator_, own); });
  if (two_phase_) two_phase_->window().close();
  if (OpenWindow *window = shared_pointer_->window()) window->close();
  if ((mode_ & mode::delete_on_close) != 0) {
    agree_now(*communicator_, fault_of([&] {
      if (communicator_->rank() == 0) storage_->remove();
    }));
  }
  if (any) throw Error(*any);
}

void File::abandon() {
  // A collective whose request was forgotten still needs the windows and the descriptor.
  requests_.wait_for_all();
  if (two_phase_) two_phase_->window().abandon();
  if (OpenWindow *window = shared_pointer_->window()) window->abandon();
  end_storage();
}

std::vector<std::pair<std::string, std::string>> File::hints_in_force() const {
  const Domains domains = plan_domains();
  const std::int64_t buffers =
      hints_.cb_buffer_size > 0 ? hints_.cb_buffer_size : 2 * domains.buffer_bytes();
  const bool is_disabled =
      std::min(hints_.buffers_reads, hints_.buffers_writes) == Hints::Choice::disable;
  std::vector<std::pair<std::string, std::string>> entries{
      {"filename", name_},
      {"cb_buffer_size", text(buffers)},
      {"cb_nodes", text(domains.aggregator_count())},
      {"ind_rd_buffer_size", text(storage_->buffer_bytes(Direction::read))},
      {"ind_wr_buffer_size", text(storage_->buffer_bytes(Direction::write))},
      {"romio_no_indep_rw", hints_.is_only_collective ? "true" : "false"},
      {"romio_cb_read", name(hints_.buffers_reads)},
      {"romio_cb_write", name(hints_.buffers_writes)},
      {"transom_sync_on_close", hints_.syncs_on_close ? "true" : "false"}};
  if (is_disabled) entries.emplace_back("collective_buffering", "false");
  if (hints_.striping_unit > 0) entries.emplace_back("striping_unit", text(hints_.striping_unit));
  if (hints_.striping_factor > 0) {
    entries.emplace_back("striping_factor", text(hints_.striping_factor));
  }
  return entries;
}

void File::set_hints(HintSource hints) {
  requests_.wait_for_all();
  Hints updated = hints_;
  updated.update(hints);
  apply(agree_now(*communicator_, {}, updated));
}

void File::set_view(std::optional<std::int64_t> displacement, const datatype::DatatypePtr &etype,
                    const datatype::DatatypePtr &filetype, HintSource hints, Fault fault) {
  requests_.wait_for_all();
  const bool is_sequential = (mode_ & mode::sequential) != 0;
  // The shared pointer stands still once all ranks are here.
  if (is_sequential) agree_now(*communicator_, {});
  View view;
  attempt(fault, [&] {
    if (is_sequential && displacement) {
      fail(ErrorClass::argument, "disp is ", *displacement,
           ", but must be MPI_DISPLACEMENT_CURRENT with MPI_MODE_SEQUENTIAL");
    }
    if (!is_sequential && !displacement) {
      fail(ErrorClass::argument,
           "disp is -1, or MPI_DISPLACEMENT_CURRENT, which needs MPI_MODE_SEQUENTIAL");
    }
    view = View(displacement ? *displacement : view_.offset_of(shared_pointer_->get()), *etype,
                filetype, (mode_ & mode::read_only) == 0);
    shared_pointer_->prepare_reset();
  });
  Viewing viewing{hints_, view.has_holes()};
  viewing.hints.update(hints);
  viewing = agree_now(*communicator_, fault, viewing);
  view_ = std::move(view);
  has_holes_ = viewing.has_holes;
  position_ = 0;
  shared_pointer_->reset();
  apply(viewing.hints);
}

void File::set_atomic(bool is_atomic) {
  requests_.wait_for_all();
  // A file system without locks is refused now, and not at the first access.
  const Fault fault = fault_of([&] {
    if (is_atomic) const Storage::Lock trial(*storage_, Direction::read, {0, 1}, true);
  });
  require_same(agree_now(*communicator_, fault, Spread(is_atomic ? 1 : 0)), "flag");
  is_atomic_ = is_atomic;
}

void File::change_size(std::int64_t size, void (Storage::*change)(std::int64_t)) {
  requests_.wait_for_all();
  const Fault fault = fault_of([&] {
    if (size < 0) fail(ErrorClass::argument, "size is ", size, ", which is negative");
    require_writable();
    require_random_access();
  });
  require_same(agree_now(*communicator_, fault, Spread(size)), "size");
  agree_now(*communicator_, fault_of([&] {
    if (communicator_->rank() == 0) (*storage_.*change)(size);
  }));
}

void File::resize(std::int64_t size) { change_size(size, &Storage::resize); }

void File::preallocate(std::int64_t size) { change_size(size, &Storage::preallocate); }

void File::sync() {
  requests_.wait_for_all();
  agree_now(*communicator_, fault_of([&] { storage_->sync(); }));
}

void File::require_writable() const {
  if ((mode_ & mode::read_only) == 0) return;
  fail(ErrorClass::read_only, description(), " was opened with MPI_MODE_RDONLY");
}

void File::require_random_access() const {
  if ((mode_ & mode::sequential) == 0) return;
  fail(ErrorClass::unsupported_operation, description(),
       " was opened with MPI_MODE_SEQUENTIAL, so only reads and writes at the shared pointer work");
}

}  // namespace transom::io
