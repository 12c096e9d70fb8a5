#include "requests.hpp"

#include <algorithm>

#include "blocking.hpp"

namespace transom::python {
namespace {

struct Abandoned {
  MPI_Request request;
  PyObject *kept;
};

std::vector<Abandoned> abandoned;

// Collecting only when the list has doubled keeps the cost for each request constant.
size_t next_collection = 1;

bool finish(MPI_Request &request) {
  const ReleasedGil released(is_slow());
  int is_complete = 0;
  const bool has_failed = MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE) != MPI_SUCCESS;
  if (is_complete == 0 && !has_failed) return false;
  if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  return true;
}

}  // namespace

void keep_until_complete(const Ref &request, std::initializer_list<PyObject *> objects) {
  Ref kept = objects.size() == 1 ? Ref::share(*objects.begin()) : tuple_of(objects);
  object_of(request.get()).kept = kept.release();
  if (abandoned.size() >= next_collection) collect_abandoned_requests();
}

void abandon_request(HandleObject &request) noexcept {
  if (request.handle == MPI_REQUEST_NULL) return;
  abandoned.push_back({static_cast<MPI_Request>(request.handle), request.kept});
  request.handle = MPI_REQUEST_NULL;
  request.kept = nullptr;
}

void collect_abandoned_requests() {
  // Dropping a buffer runs Python code, which may abandon more.
  for (Abandoned entry : std::exchange(abandoned, {})) {
    if (finish(entry.request)) {
      Py_XDECREF(entry.kept);
    } else {
      abandoned.push_back(entry);
    }
  }
  next_collection = 2 * abandoned.size() + 1;
}

void free_abandoned_requests() {
  for (Abandoned entry : std::exchange(abandoned, {})) MPI_Request_free(&entry.request);
}

Requests::Requests(PyObject *sequence, const char *name) : objects_(to_tuple(sequence, name)) {
  handles_.reserve(items_of(objects_).size() + 1);  // never null
  for (PyObject *object : items_of(objects_)) {
    handles_.push_back(handle_of<MPI_Request>(expect(object, request_class, name)));
  }
}

Requests::~Requests() {
  for (size_t i = 0; i < handles_.size(); ++i) {
    update_handle(items_of(objects_)[i], handles_[i], request_class);
  }
}

Statuses::Statuses(PyObject *sequence, std::int64_t capacity) : sequence_(sequence) {
  if (sequence == Py_None) return;
  const Ref given = to_tuple(sequence, "statuses");
  for (PyObject *status : items_of(given)) expect(status, status_class, "statuses");
  statuses_.assign(capacity + 1, empty_status);
}

void Statuses::store(std::int64_t count) {
  if (sequence_ == Py_None) return;
  count = std::min<std::int64_t>(count, std::ssize(statuses_) - 1);
  while (PyList_Check(sequence_) && PyList_GET_SIZE(sequence_) < count) {
    if (PyList_Append(sequence_, new_status(status_class.type).get()) != 0) throw PythonError{};
  }
  const Ref objects = to_tuple(sequence_, "statuses");
  for (std::int64_t i = 0; i < std::min(count, std::ssize(items_of(objects))); ++i) {
    *status_of(expect(items_of(objects)[i], status_class, "statuses")) = statuses_[i];
  }
}

}  // namespace transom::python
