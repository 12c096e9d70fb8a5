#include "loans.hpp"

#include <unistd.h>

#include <algorithm>

#include "arguments.hpp"
#include "support/views.hpp"

namespace transom::python {

Loans &Loans::attach(py::handle self) {
  Object &object = object_of(self);
  const py::object alias = wrap(object.family->type, *object.family, object.handle);
  std::swap(object.kept, object_of(alias).kept);
  if (object.kept == nullptr) object.kept = own(new Loans).release().ptr();
  object.is_shared = false;
  share(object);
  object.loans = static_cast<Loans *>(PyCapsule_GetPointer(object.kept, nullptr));
  return *object.loans;
}

Loans &Loans::of_process() {
  static auto &loans = *new Loans;
  return loans;
}

void Loans::lend(const Bytes &bytes, py::handle given) {
  lent_.emplace(bytes.address, py::make_tuple(given, bytes.owner ? bytes.owner : py::none()));
}

py::object Loans::detached(void *address, std::int64_t size) {
  if (const auto loan = lent_.extract(address)) return loan.mapped()[0];
  return address == nullptr ? py::none() : new_buffer(address, size, {});
}

void Loans::keep(int rank, py::handle owner) {
  if (!owner || rank < 0) return;
  if (rank >= std::ssize(queues_)) queues_.resize(rank + 1);
  Queue &queue = queues_[rank];
  if (!std::exchange(queue.is_listed, true)) listed_.push_back(rank);
  // A loop over the same few buffers needs no more memory however long it runs.
  constexpr std::size_t recent = 4;
  for (Entry &entry : std::span(queue.entries).last(std::min(recent, queue.entries.size()))) {
    if (!entry.owner.is(owner)) continue;
    entry.time = ++clock_;
    return;
  }
  queue.entries.push_back({py::reinterpret_borrow<py::object>(owner), ++clock_});
}

void Loans::release(int rank, std::uint64_t until) {
  if (rank < 0 || rank >= std::ssize(queues_)) return;
  // Dropping the last reference to a buffer runs Python code, which may come back here.
  std::vector<py::object> last_references;
  std::vector<Entry> &entries = queues_[rank].entries;
  // From the back, since most often all go, and then nothing has to move.
  for (size_t i = entries.size(); i-- > 0;) {
    if (entries[i].time > until) continue;
    if (entries[i].owner.ref_count() == 1) last_references.push_back(entries[i].owner);
    if (i + 1 < entries.size()) std::swap(entries[i], entries.back());
    entries.pop_back();
  }
}

void Loans::release_all(std::uint64_t until) {
  for (size_t i = 0; i < listed_.size(); ++i) release(listed_[i], until);
  std::erase_if(listed_, [this](int rank) {
    queues_[rank].is_listed = !queues_[rank].entries.empty();
    return !queues_[rank].is_listed;
  });
}

py::object view_of_window(py::handle window, std::uintptr_t address, std::int64_t size) {
  auto *const start = reinterpret_cast<void *>(address);
  const auto release = [process = getpid()](support::View *view) {
    if (getpid() == process) support::release_view(view);  // a forked child shares the memory
  };
  const auto after_free = support::AfterFree::contents;
  auto *view = support::hold_view(to<MPI_Win>(window, "self"), start, size, after_free);
  const py::object hold = own(new std::shared_ptr<support::View>(view, release));
  Loans::of(window);
  return new_buffer(start, size, py::make_tuple(hold, py::handle(object_of(window).kept)));
}

}  // namespace transom::python
