#include "messages.hpp"

#include <algorithm>

#include "blocking.hpp"
#include "support/extents.hpp"
#include "support/ranks.hpp"

namespace transom::python {
namespace {

bool is_sequence(py::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

// Every NumPy array claims to be an index, but only one without axes is.
bool is_integer(py::handle object) {
  if (PyIndex_Check(object.ptr()) == 0) return false;
  return PySequence_Check(object.ptr()) == 0 || !py::bool_(py::getattr(object, "ndim", Py_True));
}

MPI_Datatype to_datatype(py::handle object, const char *name) {
  if (!PyUnicode_Check(object.ptr())) return to<MPI_Datatype>(object, name);
  PyObject *type = family<MPI_Datatype>.type.ptr();
  return to<MPI_Datatype>(take(PyObject_CallMethod(type, "fromcode", "O", object.ptr()), name),
                          name);
}

// A specification taken apart. What it leaves out is None.
struct Parts {
  py::handle buffer, count = Py_None, displacement = Py_None, type = Py_None;
  py::object items, pair;

  // Where counts are sequences themselves, only a tuple is a pair of counts and displacements.
  Parts(py::handle spec, const char *name, bool list_is_pair, bool needs_type) : buffer(spec) {
    if (!is_sequence(spec)) return;
    items = to_tuple(spec, name);
    const std::span<PyObject *> item(PySequence_Fast_ITEMS(items.ptr()), Py_SIZE(items.ptr()));
    if (item.size() < 2 || item.size() > 4) {
      fail(PyExc_ValueError, "%s: expected 2 to 4 items, not %zu", name, item.size());
    }
    buffer = item[0];
    const bool is_type =
        is_instance(item[1], family<MPI_Datatype>.type) || PyUnicode_Check(item[1]);
    if (item.size() > 2 || needs_type || is_type) type = item.back();
    if (item.size() > 2 || type.is_none()) count = item[1];
    if (item.size() == 4) {
      displacement = item[2];
    } else if (PyTuple_Check(count.ptr()) || (list_is_pair && PyList_Check(count.ptr()))) {
      pair = to_tuple(count, name);
      if (py::len(pair) != 2) {
        fail(PyExc_ValueError, "%s: expected a count and a displacement, not %R", name,
             count.ptr());
      }
      count = PyTuple_GET_ITEM(pair.ptr(), 0);
      displacement = PyTuple_GET_ITEM(pair.ptr(), 1);
    }
  }
};

py::object name_of(MPI_Datatype datatype) {
  char name[MPI_MAX_OBJECT_NAME] = "";
  int length = 0;
  check(MPI_Type_get_name(datatype, name, &length));
  return from_text(length > 0 ? name : "a derived datatype");
}

// Leaves the datatype that is given, or else the one that the buffer implies.
void acquire_typed(Bytes &bytes, py::handle buffer, py::handle type, const Use &use) {
  bytes.acquire(buffer, use.name, use.access);
  if (use.is_in_place) bytes.address = static_cast<char *>(MPI_IN_PLACE);
  bytes.is_sentinel |= use.is_in_place;
  if (!type.is_none()) {
    bytes.datatype = to_datatype(type, use.name);
    if (!misreads(bytes.datatype, bytes.code)) return;
    const Element &held = element_of(bytes.code);
    fail(PyExc_ValueError, "%s: the buffer's dtype is %c%d, which %S does not describe", use.name,
         held.kind, held.size, name_of(bytes.datatype).ptr());
  }
  if (bytes.address == MPI_IN_PLACE) bytes.datatype = MPI_DATATYPE_NULL;
  if (bytes.datatype != nullptr) return;
  fail(PyExc_TypeError, "%s: the buffer's dtype implies no MPI datatype; give [buffer, type]",
       use.name);
}

MPI_Count positive_extent(MPI_Datatype datatype, const char *name) {
  if (const std::int64_t size = support::plain_bytes(1, datatype); size > 0) return size;
  if (datatype == MPI_DATATYPE_NULL) fail(PyExc_ValueError, "%s: the datatype is null", name);
  const MPI_Count extent = support::measures_of(datatype).extent;
  if (extent > 0) return extent;
  fail(PyExc_ValueError, "%s: a datatype of extent %ld needs a count and no displacement", name,
       extent);
}

MPI_Count count_entries(std::int64_t size, MPI_Datatype datatype, const char *name) {
  const MPI_Count extent = size == 0 ? 1 : positive_extent(datatype, name);
  if (size % extent == 0) return size / extent;
  fail(PyExc_ValueError, "%s: %ld bytes are not a multiple of the datatype's extent, %ld", name,
       size, extent);
}

void require_counts(std::span<const std::int64_t> counts, const char *name) {
  for (const MPI_Count count : counts) {
    if (count < 0) fail(PyExc_ValueError, "%s: the count is %ld", name, count);
  }
}

void require_fit(const Bytes &bytes, const support::Span &span, const char *name) {
  if (bytes.is_sentinel || span.fits(bytes.size)) return;
  throw py::value_error(support::overrun_text(name, span, bytes.size));
}

}  // namespace

void Message::parse(py::handle spec, const Use &use) {
  const Parts parts(spec, name, true, false);
  acquire_typed(*this, parts.buffer, parts.type, use);
  std::int64_t offset = parts.displacement.is_none() ? 0 : to<MPI_Count>(parts.displacement, name);
  if (offset != 0) {
    const MPI_Count extent = positive_extent(datatype, name);
    if (offset < 0 || offset > size / extent) {
      fail(PyExc_ValueError, "%s: displacement %ld is outside the buffer's %ld entries", name,
           offset, size / extent);
    }
    offset *= extent;
  }
  if (parts.count.is_none()) {
    count = count_entries(size - offset, datatype, name);
    if (use.blocks > 1 && count % use.blocks != 0) {
      fail(PyExc_ValueError, "%s: %ld entries do not split into %d blocks", name, count,
           use.blocks);
    }
    if (use.blocks > 1) count /= use.blocks;
  } else {
    count = to<MPI_Count>(parts.count, name);
    require_counts({&count, 1}, name);
  }
  const support::Span span = support::span_of(support::total(count, use.blocks), datatype);
  require_fit(*this, {span.low + offset, span.high + offset}, name);
  address += offset;
}

BlockMessage::BlockMessage(py::handle spec, const Use &use, bool has_many_types)
    : counts(use.blocks + 1), displacements(use.blocks + 1) {
  if (has_many_types) datatypes.assign(use.blocks + 1, MPI_BYTE);
  if (use.is_optional && use.blocks == 0) {
    datatype = MPI_BYTE;
  } else if (has_many_types) {
    parse_many_types(spec, use);
  } else {
    parse_one_type(spec, use);
  }
  require_counts(counts, use.name);
}

void BlockMessage::parse_one_type(py::handle spec, const Use &use) {
  const int blocks = use.blocks;
  const Parts parts(spec, use.name, false, false);
  acquire_typed(*this, parts.buffer, parts.type, use);
  if (parts.count.is_none()) {
    const MPI_Count entries = count_entries(size, datatype, use.name);
    for (int i = 0; i < blocks; ++i) counts[i] = entries / blocks + (i < entries % blocks ? 1 : 0);
  } else if (is_integer(parts.count)) {
    std::fill_n(counts.begin(), blocks, to<MPI_Count>(parts.count, use.name));
  } else {
    counts = to_vector<MPI_Count>(parts.count, use.name, blocks);
  }
  if (parts.displacement.is_none()) {
    for (int i = 1; i < blocks; ++i) {
      const MPI_Count terms[] = {displacements[i - 1], counts[i - 1]};
      displacements[i] = support::total(terms, 2);
    }
  } else if (is_integer(parts.displacement)) {
    const auto stride = std::clamp<MPI_Count>(to<MPI_Count>(parts.displacement, use.name),
                                              INT64_MIN / (blocks + 1), INT64_MAX / (blocks + 1));
    for (int i = 0; i < blocks; ++i) displacements[i] = stride * i;
  } else {
    displacements = to_vector<MPI_Count>(parts.displacement, use.name, blocks);
  }
  require_fit(*this, support::span_of(counts.data(), displacements.data(), datatype, blocks),
              use.name);
}

void BlockMessage::parse_many_types(py::handle spec, const Use &use) {
  const Parts parts(spec, use.name, true, true);
  acquire(parts.buffer, use.name, use.access);
  if (use.is_in_place) address = static_cast<char *>(MPI_IN_PLACE);
  if (address == MPI_IN_PLACE) return;
  datatypes = to_vector<MPI_Datatype>(parts.type, use.name, use.blocks);
  if (!parts.count.is_none() || !parts.displacement.is_none()) {
    counts = to_vector<MPI_Count>(parts.count, use.name, use.blocks);
    displacements = to_vector<MPI_Count>(parts.displacement, use.name, use.blocks);
  } else if (is_sentinel) {
    fail(PyExc_ValueError, "%s: MPI.BOTTOM needs counts and displacements", use.name);
  } else {
    std::fill_n(counts.begin(), use.blocks, 1);
  }
  const auto span =
      support::span_of(counts.data(), displacements.data(), datatypes.data(), use.blocks);
  require_fit(*this, span, use.name);
}

void Target::parse(py::handle spec) {
  constexpr const char *name = "target";
  if (!is_sequence(spec)) {
    displacement = to<MPI_Aint>(spec, name);
    return;
  }
  const py::tuple tuple = to_tuple(spec, name);
  const std::span<PyObject *> item(PySequence_Fast_ITEMS(tuple.ptr()), Py_SIZE(tuple.ptr()));
  if (item.size() > 3)
    fail(PyExc_ValueError, "target: expected 3 items at most, not %R", spec.ptr());
  if (!item.empty()) displacement = to<MPI_Aint>(item[0], name);
  if (item.size() > 1) count = to<MPI_Count>(item[1], name);
  if (item.size() > 2) datatype = to_datatype(item[2], name);
}

void require_same_type(const Message &first, const Message &second) {
  if (first.datatype == second.datatype) return;
  fail(PyExc_ValueError, "%s has the type %S, but %s has %S", first.name,
       name_of(first.datatype).ptr(), second.name, name_of(second.datatype).ptr());
}

const Message &agree(const Message &input, const Message &output) {
  if (output.is_in_place()) fail(PyExc_ValueError, "%s: cannot be MPI.IN_PLACE", output.name);
  if (output.is_ignored) return input;
  if (input.is_ignored || input.is_in_place()) return output;
  if (input.datatype != output.datatype) require_same_type(input, output);
  if (input.count == output.count) return output;
  fail(PyExc_ValueError, "%s has a count of %ld, but %s has %ld", input.name, input.count,
       output.name, output.count);
}

std::vector<std::int64_t> to_scattered_counts(py::handle given, const Message &input,
                                              const Message &output, MPI_Comm comm) {
  int members = 0;
  check(MPI_Comm_size(comm, &members));
  const bool is_in_place = input_address(input, output) == MPI_IN_PLACE;
  if (!is_in_place) require_same_type(input, output);
  std::vector<std::int64_t> counts(members);
  if (given.is_none() && !is_in_place && support::is_intra(comm)) {
    const auto gather = [&](const ReleasedGil & /*meanwhile*/) {
      return MPI_Allgather(&output.count, 1, MPI_COUNT, counts.data(), 1, MPI_COUNT, comm);
    };
    const int error_code = gather(ReleasedGil(true));
    check(error_code);
  } else {
    counts = to_vector<MPI_Count>(given, "recvcounts", members);
  }
  require_counts(counts, "recvcounts");
  const auto require = [](const Message &message, MPI_Count count) {
    if (message.count == count) return;
    fail(PyExc_ValueError, "%s has a count of %ld, but recvcounts gives it %ld", message.name,
         message.count, count);
  };
  require(is_in_place ? output : input, support::total(counts.data(), members));
  if (!is_in_place) require(output, support::own_count(counts.data(), comm));
  return counts;
}

}  // namespace transom::python
