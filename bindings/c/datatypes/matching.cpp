#include <cfloat>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "api/datatypes.hpp"
#include "c/datatypes/contents.hpp"

// Finding a predefined type by its properties.
namespace transom::shim {
namespace {

/// A Fortran kind, with what the intrinsics PRECISION and RANGE give for it.
struct RealKind {
  int precision;
  int range;
  MPI_Datatype real;
  MPI_Datatype complex;
};

RealKind selected_real_kind(int precision, int range) {
  if (precision == MPI_UNDEFINED && range == MPI_UNDEFINED) {
    fail(ErrorClass::argument, "p and r are both MPI_UNDEFINED");
  }
  for (const RealKind &kind : {RealKind{6, 37, MPI_REAL4, MPI_COMPLEX8},
                               {15, 307, MPI_REAL8, MPI_COMPLEX16},
                               {LDBL_DIG, 4931, MPI_LONG_DOUBLE, MPI_C_LONG_DOUBLE_COMPLEX},
                               {33, 4931, MPI_REAL16, MPI_COMPLEX32}}) {
    if (precision <= kind.precision && range <= kind.range) return kind;
  }
  fail(ErrorClass::argument, "p is ", precision, " and r is ", range,
       ", but the widest real has 33 digits and a range of 4931");
}

/// The same arguments give the same handle: it cannot be freed, so a new one would leak.
MPI_Datatype parameterised(int combiner, std::vector<int> arguments, MPI_Datatype named) {
  static std::mutex mutex;
  static auto &made = *new std::map<std::pair<int, std::vector<int>>, MPI_Datatype>;
  const std::lock_guard guard(mutex);
  MPI_Datatype &handle = made[{combiner, arguments}];
  if (handle == nullptr) {
    Contents contents(combiner, false);
    contents.integers.assign(arguments.begin(), arguments.end());
    handle = publish_derived(lookup(named, "the matching type").shared_type, std::move(contents));
    find(handle)->permanent_handle = handle;
  }
  return handle;
}

}  // namespace

void type_create_f90_real(int p, int r, MPI_Datatype *newtype) {
  *newtype = parameterised(MPI_COMBINER_F90_REAL, {p, r}, selected_real_kind(p, r).real);
}

void type_create_f90_complex(int p, int r, MPI_Datatype *newtype) {
  *newtype = parameterised(MPI_COMBINER_F90_COMPLEX, {p, r}, selected_real_kind(p, r).complex);
}

void type_create_f90_integer(int r, MPI_Datatype *newtype) {
  for (const auto &[range, named] : {std::pair{2, MPI_INTEGER1},
                                     {4, MPI_INTEGER2},
                                     {9, MPI_INTEGER4},
                                     {18, MPI_INTEGER8},
                                     {38, MPI_INTEGER16}}) {
    if (r > range) continue;
    *newtype = parameterised(MPI_COMBINER_F90_INTEGER, {r}, named);
    return;
  }
  fail(ErrorClass::argument, "r is ", r, ", but the widest integer has a range of 38");
}

void type_match_size(int typeclass, int size, MPI_Datatype *datatype) {
  std::vector<MPI_Datatype> candidates;
  const char *noun = nullptr;
  if (typeclass == MPI_TYPECLASS_INTEGER) {
    noun = "integer";
    candidates = {MPI_INTEGER1, MPI_INTEGER2, MPI_INTEGER4, MPI_INTEGER8, MPI_INTEGER16};
  } else if (typeclass == MPI_TYPECLASS_REAL) {
    noun = "real";
    candidates = {MPI_REAL2, MPI_REAL4, MPI_REAL8, MPI_REAL16};
  } else if (typeclass == MPI_TYPECLASS_COMPLEX) {
    noun = "complex";
    candidates = {MPI_COMPLEX4, MPI_COMPLEX8, MPI_COMPLEX16, MPI_COMPLEX32};
  } else {
    fail(ErrorClass::argument, "typeclass is ", typeclass,
         ", not MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL or MPI_TYPECLASS_COMPLEX");
  }
  for (const MPI_Datatype candidate : candidates) {
    if (find(candidate)->type().size() != size) continue;
    *datatype = candidate;
    return;
  }
  fail(ErrorClass::argument, "there is no ", noun, " type of ", size, " bytes");
}

void type_get_value_index(DatatypeObject &value_type, DatatypeObject &index_type,
                          MPI_Datatype *pair_type) {
  struct Pair {
    MPI_Datatype value;
    MPI_Datatype index;
    MPI_Datatype pair;
  };
  *pair_type = MPI_DATATYPE_NULL;
  for (const Pair &row : {Pair{MPI_FLOAT, MPI_INT, MPI_FLOAT_INT},
                          {MPI_DOUBLE, MPI_INT, MPI_DOUBLE_INT},
                          {MPI_LONG, MPI_INT, MPI_LONG_INT},
                          {MPI_INT, MPI_INT, MPI_2INT},
                          {MPI_SHORT, MPI_INT, MPI_SHORT_INT},
                          {MPI_LONG_DOUBLE, MPI_INT, MPI_LONG_DOUBLE_INT},
                          {MPI_REAL, MPI_REAL, MPI_2REAL},
                          {MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION, MPI_2DOUBLE_PRECISION},
                          {MPI_INTEGER, MPI_INTEGER, MPI_2INTEGER}}) {
    if (row.value == value_type.permanent_handle && row.index == index_type.permanent_handle) {
      *pair_type = row.pair;
    }
  }
}

}  // namespace transom::shim
