#include "pending_buffers.hpp"

#include <algorithm>
#include <unordered_map>

namespace transom::python {
namespace {

// Capsules by handle. A window that is never freed keeps its buffers for good.
std::unordered_map<void *, PyObject *> windows;

}  // namespace

PendingBuffers &PendingBuffers::attach(PyObject *window) {
  HandleObject &object = object_of(window);
  PyObject *&capsule = windows[object.handle];
  if (capsule == nullptr) capsule = own(new PendingBuffers).release();
  object.pending = static_cast<PendingBuffers *>(PyCapsule_GetPointer(capsule, nullptr));
  Py_XSETREF(object.kept, Py_NewRef(capsule));
  return *object.pending;
}

void PendingBuffers::forget(void *handle) {
  const auto node = windows.extract(handle);
  if (node.empty()) return;
  auto *pending = static_cast<PendingBuffers *>(PyCapsule_GetPointer(node.mapped(), nullptr));
  pending->release_all(now());
  Py_DECREF(node.mapped());
}

void PendingBuffers::keep(int rank, PyObject *owner) {
  if (owner == nullptr || rank < 0) return;
  if (rank >= std::ssize(queues_)) [[unlikely]] {
    queues_.resize(rank + 1);
  }
  Queue &queue = queues_[rank];
  if (!queue.is_listed) {
    listed_.push_back(rank);
    queue.is_listed = true;
  }
  // A loop over the same few buffers needs no more memory however long it runs.
  constexpr std::ptrdiff_t recent = 4;
  const auto end = queue.entries.end();
  for (auto entry = end - std::min(recent, std::ssize(queue.entries)); entry != end; ++entry) {
    if (entry->owner == owner) {
      entry->time = ++clock_;
      return;
    }
  }
  queue.entries.push_back({owner, ++clock_});
  Py_INCREF(owner);
}

void PendingBuffers::release(int rank, std::uint64_t until) {
  if (rank < 0 || rank >= std::ssize(queues_)) return;
  // Dropping the last reference to a buffer runs Python code, which may come back here.
  std::vector<PyObject *> last_references;
  std::vector<Entry> &entries = queues_[rank].entries;
  size_t left = 0;
  for (const Entry &entry : entries) {
    if (entry.time > until) {
      entries[left++] = entry;
    } else if (Py_REFCNT(entry.owner) > 1) {
      Py_DECREF(entry.owner);
    } else {
      last_references.push_back(entry.owner);
    }
  }
  entries.erase(entries.begin() + static_cast<std::ptrdiff_t>(left), entries.end());
  for (PyObject *owner : last_references) Py_DECREF(owner);
}

void PendingBuffers::release_all(std::uint64_t until) {
  for (size_t i = 0; i < listed_.size(); ++i) release(listed_[i], until);
  std::erase_if(listed_, [this](int rank) {
    queues_[rank].is_listed = !queues_[rank].entries.empty();
    return !queues_[rank].is_listed;
  });
}

}  // namespace transom::python
