#include "requests.hpp"

#include <algorithm>

#include "blocking.hpp"

namespace transom::python {
namespace {

// With what each keeps.
std::vector<std::pair<MPI_Request, PyObject *>> abandoned;

// Collecting only when the list has doubled keeps the cost for each request constant.
size_t next_collection = 1;

bool finish(MPI_Request &request) {
  const ReleasedGil released(has_company());
  int is_complete = 0;
  const bool has_failed = MPI_Test(&request, &is_complete, MPI_STATUS_IGNORE) != MPI_SUCCESS;
  if (is_complete == 0 && !has_failed) return false;
  if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  return true;
}

}  // namespace

void keep_until_complete(py::handle request, std::initializer_list<py::handle> buffers) {
  PyObject *&kept = object_of(request).kept;
  if (buffers.size() == 1) {
    kept = buffers.begin()->inc_ref().ptr();
  } else {
    py::list all;
    for (const py::handle object : buffers) all.append(object ? object : Py_None);
    kept = all.release().ptr();
  }
  if (abandoned.size() >= next_collection) collect_abandoned_requests();
}

void abandon_request(Object &request) noexcept {
  if (request.handle == MPI_REQUEST_NULL) return;
  abandoned.emplace_back(static_cast<MPI_Request>(request.handle), Py_XNewRef(request.kept));
  Updated updated(&request.header);
  updated.handle = MPI_REQUEST_NULL;
}

void collect_abandoned_requests() {
  // Dropping a buffer runs Python code, which may abandon more.
  for (auto [request, kept] : std::exchange(abandoned, {})) {
    if (finish(request)) {
      Py_XDECREF(kept);
    } else {
      abandoned.emplace_back(request, kept);
    }
  }
  next_collection = 2 * abandoned.size() + 1;
}

void free_abandoned_requests() {
  for (auto [request, kept] : std::exchange(abandoned, {})) MPI_Request_free(&request);
}

Requests::Requests(py::handle sequence, const char *name)
    : objects(to_tuple(sequence, name)), updates_(objects.size()) {
  reserve(objects.size() + 1);  // never null
  for (const py::handle object : objects) push_back(to<MPI_Request>(object, name));
  for (size_t i = 0; i < size(); ++i) updates_[i].emplace(PyTuple_GET_ITEM(objects.ptr(), i));
}

Requests::~Requests() {
  for (size_t i = 0; i < size(); ++i) updates_[i]->handle = (*this)[i];
}

// While it is empty, its data is MPI_STATUSES_IGNORE.
Statuses::Statuses(py::handle sequence, std::int64_t capacity) : sequence_(sequence) {
  if (sequence.is_none()) return;
  to_vector<MPI_Status *>(sequence, "statuses");
  assign(capacity, empty_status);
}

void Statuses::store(std::int64_t count) {
  if (sequence_.is_none()) return;
  count = std::min(count, std::ssize(*this));
  while (PyList_Check(sequence_.ptr()) && PyList_GET_SIZE(sequence_.ptr()) < count) {
    py::reinterpret_borrow<py::list>(sequence_).append(new_status(empty_status));
  }
  const py::tuple given = to_tuple(sequence_, "statuses");
  const auto statuses = to_vector<MPI_Status *>(given, "statuses");
  for (int i = 0; i < std::min(count, std::ssize(statuses)); ++i) *statuses[i] = (*this)[i];
}

Outcomes::Outcomes(py::handle requests) {
  const bool is_one = !PyTuple_Check(requests.ptr());
  for (Py_ssize_t i = 0; i < (is_one ? 1 : Py_SIZE(requests.ptr())); ++i) {
    const Object &request = object_of(is_one ? requests : PyTuple_GET_ITEM(requests.ptr(), i));
    kept_.push_back(py::reinterpret_borrow<py::object>(request.kept));
  }
}

py::object Outcomes::of(int index, const MPI_Status &status) const {
  const bool has_one = index >= 0 && kept_[index] && PyFunction_Check(kept_[index].ptr());
  return has_one ? kept_[index](new_status(status)) : py::none();
}

py::object Outcomes::of(std::int64_t count, const int *indices, const MPI_Status *statuses) const {
  if (count == MPI_UNDEFINED) return py::none();
  py::list objects;
  for (int i = 0; i < count; ++i) objects.append(of(indices ? indices[i] : i, statuses[i]));
  return objects;
}

}  // namespace transom::python
