#pragma once

#include <optional>

#include "arguments.hpp"

namespace transom::python {

// Keeps them alive until the request is complete or, if it is persistent, freed.
void keep_until_complete(py::handle request, std::initializer_list<py::handle> buffers);

// Takes over a request that the program has dropped, with its buffers, until MPI is done with them.
void abandon_request(Object &request) noexcept;

// Lets go of the abandoned requests that are complete.
void collect_abandoned_requests();

// Before MPI_Finalize. The buffers stay for good, so this needs no interpreter.
void free_abandoned_requests();

// A sequence of requests, which get their new handles even if the call fails.
struct Requests : std::vector<MPI_Request> {
  Requests(py::handle sequence, const char *name);
  ~Requests();

  const py::tuple objects;

 private:
  std::vector<std::optional<Updated>> updates_;
};

// None, or a sequence of statuses. A list grows as needed.
struct Statuses : std::vector<MPI_Status> {
  Statuses(py::handle sequence, std::int64_t capacity);

  // Also after MPI_ERR_IN_STATUS, when the statuses say what went wrong.
  void store(std::int64_t count);

 private:
  py::handle sequence_;
};

// The objects that a request, or a tuple of them, will give. One that gives an object keeps a
// function that makes it of a status, and lets go of that when it completes.
class Outcomes {
 public:
  explicit Outcomes(py::handle requests);

  // An index or a count of MPI_UNDEFINED gives None. Null indices mean all.
  py::object of(int index, const MPI_Status &status) const;
  py::object of(std::int64_t count, const int *indices, const MPI_Status *statuses) const;

 private:
  std::vector<py::object> kept_;
};

}  // namespace transom::python
