#include "blocking.hpp"
#include "exit.hpp"
#include "indices.hpp"
#include "loans.hpp"
#include "requests.hpp"

using namespace transom::python;

// The GIL guards what handles keep, so a free-threaded interpreter must turn it on.
#ifdef Py_GIL_DISABLED
PYBIND11_MODULE(_native, module, py::mod_gil_used()) {
#else
PYBIND11_MODULE(_native, module) {
#endif
  module.doc() = "The part of transom.MPI that is generated from the API description.";
  py::options options;
  options.disable_function_signatures();
  add_buffer_class(module);
  add_generated(module);
  GilUntilWait::install_hook();

  // What the package's Python code needs besides MPI's own functions.
  py::list numbers;
  for (const auto &[code, kind, size, datatype] : known_elements) {
    const Family &of = family<MPI_Datatype>;
    if (datatype) numbers.append(py::make_tuple(code, kind, size, wrap(of.type, of, datatype)));
  }
  module.attr("numbers") = numbers;
  module.def("set_exception_class", [](const py::type &type) { exception_class = type.inc_ref(); });
  module.def("call_back", [](const py::function &body) { return call_back([&] { body(); }); });
  module.def("pin", [](py::handle object) { object.inc_ref(); });
  module.def("unpin", [](py::handle object) { object.dec_ref(); });
  module.def("view_of_status", [](const py::object &status) {
    return new_buffer(to<MPI_Status *>(status, "self"), sizeof(MPI_Status), status);
  });
  module.def("abandon_request", [](py::handle request) {
    abandon_request(object_of(expect(request, family<MPI_Request>, "self")));
    collect_abandoned_requests();
  });
  module.def("free_abandoned_requests", free_abandoned_requests);
  module.def("view_of_window", view_of_window);
  module.def("view_tensor", view_tensor);
  module.def("merge_repeats", merge_repeats);
  module.def("watch_exit", watch_exit);
  module.def("count_python_operators", [](int change) { python_operator_count += change; });
  module.def("end_blocked_calls_on_interrupt", end_blocked_calls_on_interrupt);
}
