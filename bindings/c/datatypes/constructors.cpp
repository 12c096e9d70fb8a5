#include "datatype/constructors.hpp"

#include "api/datatypes.hpp"
#include "c/datatypes/contents.hpp"

namespace transom::shim {
namespace {

using datatype::checked_product;

MPI_Count checked_length(Integers lengths, MPI_Count index) {
  const MPI_Count length = lengths[index];
  if (length < 0) {
    fail(ErrorClass::argument, "array_of_blocklengths[", index, "] is ", length,
         ", which is negative");
  }
  return length;
}

/// Whether a constructor's strides and displacements count bytes, or extents of the old type.
bool counts_bytes(const Contents &contents) {
  return contents.combiner == MPI_COMBINER_HVECTOR || contents.combiner == MPI_COMBINER_HINDEXED ||
         contents.combiner == MPI_COMBINER_HINDEXED_BLOCK;
}

/// Records strides or displacements, and gives them in bytes.
datatype::Numbers add_distances(Contents &contents, Integers distances, MPI_Count count,
                                const DatatypeObject &oldtype) {
  datatype::Numbers bytes;
  distances.append_to(bytes, count);
  if (counts_bytes(contents)) {
    contents.add_addresses(distances, count);
    return bytes;
  }
  contents.add_counts(distances, count);
  const MPI_Count extent = oldtype.type().extent();
  for (std::int64_t &distance : bytes) distance = checked_product(distance, extent);
  return bytes;
}

MPI_Datatype make_vector(Contents contents, MPI_Count count, MPI_Count blocklength,
                         MPI_Count stride, const DatatypeObject &oldtype) {
  contents.add_count(count);
  contents.add_count(blocklength);
  const MPI_Count bytes = add_distances(contents, Integers(&stride), 1, oldtype).front();
  contents.add_type(oldtype);
  return publish_derived(datatype::strided(count, blocklength, bytes, oldtype.type()),
                         std::move(contents));
}

MPI_Datatype make_indexed(Contents contents, MPI_Count count, Integers lengths,
                          Integers displacements, const DatatypeObject &oldtype) {
  contents.add_count(count);
  contents.add_counts(lengths, count);
  const datatype::Numbers offsets = add_distances(contents, displacements, count, oldtype);
  datatype::Composer composer;
  composer.add(0, 0, oldtype.type());  // Even an empty list has a basic type.
  for (MPI_Count index = 0; index < count; ++index) {
    composer.add(offsets[index], checked_length(lengths, index), oldtype.type());
  }
  contents.add_type(oldtype);
  return publish_derived(composer.finish(), std::move(contents));
}

MPI_Datatype make_indexed_block(Contents contents, MPI_Count count, MPI_Count length,
                                Integers displacements, const DatatypeObject &oldtype) {
  contents.add_count(count);
  contents.add_count(length);
  datatype::Numbers offsets = add_distances(contents, displacements, count, oldtype);
  contents.add_type(oldtype);
  return publish_derived(datatype::scattered(std::move(offsets), length, oldtype.type()),
                         std::move(contents));
}

}  // namespace

[[gnu::flatten]] void type_contiguous(MPI_Count count, DatatypeObject &oldtype,
                                      MPI_Datatype *newtype, bool is_large) {
  Contents contents(MPI_COMBINER_CONTIGUOUS, is_large);
  contents.add_count(count);
  contents.add_type(oldtype);
  *newtype = publish_derived(datatype::contiguous(count, oldtype.type()), std::move(contents));
}

void type_vector(MPI_Count count, MPI_Count blocklength, MPI_Count stride, DatatypeObject &oldtype,
                 MPI_Datatype *newtype, bool is_large) {
  *newtype = make_vector({MPI_COMBINER_VECTOR, is_large}, count, blocklength, stride, oldtype);
}

void type_create_hvector(MPI_Count count, MPI_Count blocklength, MPI_Count stride,
                         DatatypeObject &oldtype, MPI_Datatype *newtype, bool is_large) {
  *newtype = make_vector({MPI_COMBINER_HVECTOR, is_large}, count, blocklength, stride, oldtype);
}

void type_indexed(MPI_Count count, Integers array_of_blocklengths, Integers array_of_displacements,
                  DatatypeObject &oldtype, MPI_Datatype *newtype, bool is_large) {
  *newtype = make_indexed({MPI_COMBINER_INDEXED, is_large}, count, array_of_blocklengths,
                          array_of_displacements, oldtype);
}

void type_create_hindexed(MPI_Count count, Integers array_of_blocklengths,
                          Integers array_of_displacements, DatatypeObject &oldtype,
                          MPI_Datatype *newtype, bool is_large) {
  *newtype = make_indexed({MPI_COMBINER_HINDEXED, is_large}, count, array_of_blocklengths,
                          array_of_displacements, oldtype);
}

void type_create_indexed_block(MPI_Count count, MPI_Count blocklength,
                               Integers array_of_displacements, DatatypeObject &oldtype,
                               MPI_Datatype *newtype, bool is_large) {
  *newtype = make_indexed_block({MPI_COMBINER_INDEXED_BLOCK, is_large}, count, blocklength,
                                array_of_displacements, oldtype);
}

void type_create_hindexed_block(MPI_Count count, MPI_Count blocklength,
                                Integers array_of_displacements, DatatypeObject &oldtype,
                                MPI_Datatype *newtype, bool is_large) {
  *newtype = make_indexed_block({MPI_COMBINER_HINDEXED_BLOCK, is_large}, count, blocklength,
                                array_of_displacements, oldtype);
}

void type_create_struct(MPI_Count count, Integers array_of_blocklengths,
                        Integers array_of_displacements, const MPI_Datatype array_of_types[],
                        MPI_Datatype *newtype, bool is_large) {
  Contents contents(MPI_COMBINER_STRUCT, is_large);
  contents.add_count(count);
  contents.add_counts(array_of_blocklengths, count);
  contents.add_addresses(array_of_displacements, count);
  datatype::Composer composer;
  for (MPI_Count index = 0; index < count; ++index) {
    const MPI_Datatype handle = array_of_types[index];
    const DatatypeObject *member = find(handle);
    if (member == nullptr) member = &lookup(handle, text("array_of_types[", index, "]").c_str());
    composer.add(array_of_displacements[index], checked_length(array_of_blocklengths, index),
                 member->type());
    contents.add_type(*member);
  }
  *newtype = publish_derived(composer.finish(), std::move(contents));
}

void type_create_resized(DatatypeObject &oldtype, MPI_Count lb, MPI_Count extent,
                         MPI_Datatype *newtype, bool is_large) {
  Contents contents(MPI_COMBINER_RESIZED, is_large);
  contents.add_address(lb);
  contents.add_address(extent);
  contents.add_type(oldtype);
  *newtype = publish_derived(datatype::resized(oldtype.type(), lb, extent), std::move(contents));
}

}  // namespace transom::shim
