#pragma once

#include "arguments.hpp"

namespace transom::python {

inline constexpr MPI_Status empty_status{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, {}};

// Keeps the objects alive until the request is complete or, if it is persistent, freed.
void keep_until_complete(const Ref &request, std::initializer_list<PyObject *> objects);

// Takes over a request that the program has dropped, with its buffers, until MPI is done with them.
void abandon_request(HandleObject &request) noexcept;

// Lets go of the abandoned requests that are complete.
void collect_abandoned_requests();

// Before MPI_Finalize. The buffers stay for good, so this needs no interpreter.
void free_abandoned_requests();

// A sequence of requests, which get their new handles even if the call fails.
class Requests {
 public:
  Requests(PyObject *sequence, const char *name);
  Requests(const Requests &) = delete;
  ~Requests();

  MPI_Request *data() { return handles_.data(); }
  std::int64_t size() const { return std::ssize(items_of(objects_)); }

 private:
  Ref objects_;
  std::vector<MPI_Request> handles_;
};

// None, or a sequence of statuses. A list grows as needed.
class Statuses {
 public:
  Statuses(PyObject *sequence, std::int64_t capacity);

  MPI_Status *data() { return sequence_ == Py_None ? MPI_STATUSES_IGNORE : statuses_.data(); }

  // Also after MPI_ERR_IN_STATUS, when the statuses say what went wrong.
  void store(std::int64_t count);

 private:
  PyObject *sequence_;
  std::vector<MPI_Status> statuses_;
};

}  // namespace transom::python
