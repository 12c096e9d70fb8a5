#include "messages.hpp"

#include <algorithm>

namespace transom::python {
namespace {

bool is_sequence(PyObject *object) { return PyList_Check(object) || PyTuple_Check(object); }

// Every NumPy array claims to be both, but one without axes has no length.
bool is_integer(PyObject *object) {
  if (PyIndex_Check(object) == 0) return false;
  if (PySequence_Check(object) == 0) return true;
  const bool has_length = PySequence_Size(object) >= 0;
  PyErr_Clear();
  return !has_length;
}

bool is_datatype(PyObject *object) {
  return PyUnicode_Check(object) || is_instance(object, datatype_class);
}

MPI_Datatype to_datatype(PyObject *object, const char *name) {
  if (!PyUnicode_Check(object))
    return handle_of<MPI_Datatype>(expect(object, datatype_class, name));
  auto *type = reinterpret_cast<PyObject *>(datatype_class.type);
  PyObject *datatype = PyObject_CallMethod(type, "fromcode", "O", object);
  if (datatype == nullptr) blame(name);
  return handle_of<MPI_Datatype>(Ref::take(datatype).get());
}

// A specification taken apart. What it leaves out is None.
struct Parts {
  PyObject *buffer;
  PyObject *count = Py_None;
  PyObject *displacement = Py_None;
  PyObject *type = Py_None;

  // Where counts are sequences themselves, only a tuple is a pair of counts and displacements.
  Parts(PyObject *spec, const char *name, bool list_is_pair, bool needs_type = false)
      : buffer(spec) {
    if (!is_sequence(spec)) return;
    whole_ = to_tuple(spec, name);
    const auto items = items_of(whole_);
    if (items.size() < 2 || items.size() > 4) {
      fail(PyExc_ValueError, "%s: expected 2 to 4 items, not %zu", name, items.size());
    }
    buffer = items[0];
    if (items.size() > 2 || needs_type || is_datatype(items[1])) type = items.back();
    if (items.size() > 2 || type == Py_None) count = items[1];
    if (items.size() == 4) {
      displacement = items[2];
    } else if (PyTuple_Check(count) || (list_is_pair && PyList_Check(count))) {
      pair_ = to_tuple(count, name);
      if (items_of(pair_).size() != 2) {
        fail(PyExc_ValueError, "%s: expected a count and a displacement, not %R", name, count);
      }
      count = items_of(pair_)[0];
      displacement = items_of(pair_)[1];
    }
  }

 private:
  Ref whole_;
  Ref pair_;
};

void acquire(Bytes &bytes, PyObject *buffer, const Use &use) {
  bytes.acquire(buffer, use.name, use.access);
  if (use.is_in_place) {
    bytes.address = static_cast<char *>(MPI_IN_PLACE);
    bytes.is_sentinel = true;
  }
}

Ref name_of(MPI_Datatype datatype) {
  std::string name(MPI_MAX_OBJECT_NAME, '\0');
  int length = 0;
  check(MPI_Type_get_name(datatype, name.data(), &length));
  return from_text(length > 0 ? name : "a derived datatype");
}

MPI_Datatype choose_datatype(const Bytes &bytes, PyObject *given, const char *name) {
  if (given == Py_None) {
    if (bytes.address == MPI_IN_PLACE) return MPI_DATATYPE_NULL;
    if (bytes.is_sentinel) return MPI_BYTE;
    if (bytes.datatype == nullptr) {
      fail(PyExc_TypeError, "%s: the buffer's dtype implies no MPI datatype; give [buffer, type]",
           name);
    }
    return bytes.datatype;
  }
  MPI_Datatype datatype = to_datatype(given, name);
  if (misreads(datatype, bytes.code)) {
    const Element &held = element_of(bytes.code);
    fail(PyExc_ValueError, "%s: the buffer's dtype is %c%d, which %S does not describe", name,
         held.kind, held.size, name_of(datatype).get());
  }
  return datatype;
}

MPI_Count positive_extent(MPI_Datatype datatype, const char *name) {
  if (datatype == MPI_DATATYPE_NULL) fail(PyExc_ValueError, "%s: the datatype is null", name);
  const MPI_Count extent = extents_of(datatype).extent;
  if (extent <= 0) {
    fail(PyExc_ValueError, "%s: a datatype of extent %ld needs a count and no displacement", name,
         extent);
  }
  return extent;
}

MPI_Count count_entries(std::int64_t size, MPI_Datatype datatype, const char *name) {
  if (size == 0) return 0;
  const MPI_Count extent = positive_extent(datatype, name);
  if (size % extent != 0) {
    fail(PyExc_ValueError, "%s: %ld bytes are not a multiple of the datatype's extent, %ld", name,
         size, extent);
  }
  return size / extent;
}

__extension__ using Wide = __int128;

long clamped(Wide value) { return static_cast<long>(std::clamp<Wide>(value, LONG_MIN, LONG_MAX)); }

void check_count(MPI_Count count, const char *name) {
  if (count < 0) fail(PyExc_ValueError, "%s: the count is %ld", name, count);
}

void check_bounds(const Bytes &bytes, Wide offset, MPI_Count count, MPI_Datatype datatype,
                  const char *name) {
  check_count(count, name);
  if (count == 0 || bytes.is_sentinel || datatype == MPI_DATATYPE_NULL) return;
  const Extents extents = extents_of(datatype);
  if (extents.true_extent == 0) return;
  const Wide span = Wide{count - 1} * extents.extent;
  const Wide begin = offset + extents.true_lower_bound + std::min<Wide>(span, 0);
  const Wide end =
      offset + extents.true_lower_bound + std::max<Wide>(span, 0) + extents.true_extent;
  if (begin < 0 || end > bytes.size) {
    fail(PyExc_ValueError, "%s: a count of %ld of %S covers bytes %ld to %ld of a %ld-byte buffer",
         name, count, name_of(datatype).get(), clamped(begin), clamped(end), bytes.size);
  }
}

Array<std::int64_t> to_sized_array(PyObject *object, const Use &use) {
  Array<std::int64_t> array(object, use.name);
  array.expect_size(use.blocks, use.name);
  return array;
}

}  // namespace

void Message::parse(PyObject *spec, const Use &use) {
  const Parts parts(spec, name, true);
  acquire(bytes, parts.buffer, use);
  datatype = choose_datatype(bytes, parts.type, name);
  std::int64_t offset = 0;
  const std::int64_t skipped =
      parts.displacement == Py_None ? 0 : to_int64(parts.displacement, name);
  if (skipped != 0) {
    const MPI_Count extent = positive_extent(datatype, name);
    if (skipped < 0 || skipped > bytes.size / extent) {
      fail(PyExc_ValueError, "%s: displacement %ld is outside the buffer's %ld entries", name,
           skipped, bytes.size / extent);
    }
    offset = skipped * extent;
  }
  if (parts.count != Py_None) {
    count = to_int64(parts.count, name);
    check_count(count, name);
  } else {
    const MPI_Count entries = count_entries(bytes.size - offset, datatype, name);
    const int blocks = std::max(use.blocks, 1);
    if (entries % blocks != 0) {
      fail(PyExc_ValueError, "%s: %ld entries do not split into %d blocks", name, entries, blocks);
    }
    count = entries / blocks;
  }
  check_bounds(bytes, offset, clamped(Wide{count} * std::max(use.blocks, 0)), datatype, name);
  address = bytes.address + offset;
}

BlockMessage::BlockMessage(PyObject *spec, const Use &use, Types types)
    : blocks_(new Blocks), owner_(own(blocks_)) {
  blocks_->counts = Array<std::int64_t>(use.blocks);
  blocks_->displacements = Array<std::int64_t>(use.blocks);
  if (use.is_ignored) return;
  if (types == Types::one) {
    parse_one_type(spec, use);
  } else {
    parse_many_types(spec, use);
  }
}

void BlockMessage::parse_one_type(PyObject *spec, const Use &use) {
  auto &[bytes, counts, displacements, unused] = *blocks_;
  const Parts parts(spec, use.name, false);
  acquire(bytes, parts.buffer, use);
  datatype = choose_datatype(bytes, parts.type, use.name);
  if (parts.count == Py_None) {
    const MPI_Count entries = count_entries(bytes.size, datatype, use.name);
    for (int i = 0; i < use.blocks; ++i) {
      counts[i] = entries / use.blocks + (i < entries % use.blocks ? 1 : 0);
    }
  } else if (is_integer(parts.count)) {
    std::fill_n(counts.data(), use.blocks, to_int64(parts.count, use.name));
  } else {
    counts = to_sized_array(parts.count, use);
  }
  if (parts.displacement == Py_None) {
    for (int i = 1; i < use.blocks; ++i) {
      displacements[i] = clamped(Wide{displacements[i - 1]} + counts[i - 1]);
    }
  } else if (is_integer(parts.displacement)) {
    const std::int64_t stride = to_int64(parts.displacement, use.name);
    for (int i = 0; i < use.blocks; ++i) displacements[i] = clamped(Wide{stride} * i);
  } else {
    displacements = to_sized_array(parts.displacement, use);
  }
  const MPI_Count extent = datatype == MPI_DATATYPE_NULL ? 0 : extents_of(datatype).extent;
  for (int i = 0; i < use.blocks; ++i) {
    check_bounds(bytes, Wide{displacements[i]} * extent, counts[i], datatype, use.name);
  }
}

void BlockMessage::parse_many_types(PyObject *spec, const Use &use) {
  auto &[bytes, counts, displacements, datatypes] = *blocks_;
  const Parts parts(spec, use.name, true, true);
  acquire(bytes, parts.buffer, use);
  if (bytes.address == MPI_IN_PLACE) {
    datatypes = Array<MPI_Datatype>(use.blocks);
    std::fill_n(datatypes.data(), use.blocks, MPI_BYTE);
    return;
  }
  datatypes = Array<MPI_Datatype>(parts.type, use.name);
  datatypes.expect_size(use.blocks, use.name);
  if (parts.count != Py_None || parts.displacement != Py_None) {
    counts = to_sized_array(parts.count, use);
    displacements = to_sized_array(parts.displacement, use);
  } else if (bytes.is_sentinel) {
    fail(PyExc_ValueError, "%s: MPI.BOTTOM needs counts and displacements", use.name);
  } else {
    std::fill_n(counts.data(), use.blocks, 1);
  }
  for (int i = 0; i < use.blocks; ++i) {
    check_bounds(bytes, displacements[i], counts[i], datatypes[i], use.name);
  }
}

void Target::parse(PyObject *spec) {
  constexpr const char *name = "target";
  if (!is_sequence(spec)) {
    displacement = to_int64(spec, name);
    return;
  }
  const Ref tuple = to_tuple(spec, name);
  const auto items = items_of(tuple);
  if (items.size() > 3) fail(PyExc_ValueError, "target: expected 3 items at most, not %R", spec);
  if (!items.empty()) displacement = to_int64(items[0], name);
  if (items.size() > 1) count = to_int64(items[1], name);
  if (items.size() > 2) datatype = to_datatype(items[2], name);
}

void fail_single_element(const Message &message, const Message &result) {
  if (message.count != 1) {
    fail(PyExc_ValueError, "%s: expected one element, not %ld", message.name, message.count);
  }
  fail(PyExc_ValueError, "%s has the type %S, but %s has %S", message.name,
       name_of(message.datatype).get(), result.name, name_of(result.datatype).get());
}

const Message &agree(const Message &input, const Message &output) {
  if (output.is_in_place()) fail(PyExc_ValueError, "%s: cannot be MPI.IN_PLACE", output.name);
  if (output.is_ignored) return input;
  if (input.is_ignored || input.is_in_place()) return output;
  if (input.datatype != output.datatype) {
    fail(PyExc_ValueError, "%s has the type %S, but %s has %S", input.name,
         name_of(input.datatype).get(), output.name, name_of(output.datatype).get());
  }
  if (input.count != output.count) {
    fail(PyExc_ValueError, "%s has a count of %ld, but %s has %ld", input.name, input.count,
         output.name, output.count);
  }
  return output;
}

}  // namespace transom::python
