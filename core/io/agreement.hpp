#pragma once

#include <cstring>
#include <optional>
#include <type_traits>

#include "base/spread.hpp"
#include "comm/collectives.hpp"
#include "datatype/constructors.hpp"

// A step of a collective call: the ranks merge a value, and all learn of any rank's failure.
namespace transom::io {

using Fault = std::optional<Error>;

struct Nothing {
  void merge(const Nothing & /*other*/) {}
};

/// Fails with MPI_ERR_NOT_SAME unless the ranks gave one number.
void require_same(const Spread &spread, const char *what);

/// Gives a rank that has no fault that of the culprit.
comm::Routine share_fault(comm::Scope scope, int culprit, Fault &fault);

template <class Value>
class Merger final : public comm::Reducer {
 public:
  struct Vote {
    Value value;
    /// The lowest rank that has a fault.
    int culprit;
  };
  static_assert(std::is_trivially_copyable_v<Vote>);

  Merger() { kernel = merge; }
  void apply(const datatype::Buffer &inout, const datatype::Buffer &in) const override {
    merge(inout.address, in.address, 1);
  }

  /// One instance of one type, so that no algorithm divides it.
  static datatype::Buffer buffer_of(Vote &vote) {
    static const auto *const type = [] {
      auto *made =
          new datatype::DatatypePtr(datatype::contiguous(sizeof(Vote), datatype::byte_type()));
      (*made)->commit();
      return made;
    }();
    return {&vote, 1, **type};
  }

 private:
  static void merge(std::byte *to, const std::byte *from, std::int64_t /*count*/) {
    Vote sum{};
    Vote other{};
    std::memcpy(&sum, to, sizeof sum);
    std::memcpy(&other, from, sizeof other);
    sum.value.merge(other.value);
    sum.culprit = std::min(sum.culprit, other.culprit);
    std::memcpy(to, &sum, sizeof sum);
  }
};

/// Afterwards every rank has the same value, and has a fault if any had. No rank ends it before all
/// have begun it. Value::merge is commutative. GCC refuses a Value of an unnamed namespace.
template <class Value>
comm::Routine agree(comm::Scope scope, Value &value, Fault &fault) {
  using Vote = typename Merger<Value>::Vote;
  Vote own{value, fault ? scope.communicator.rank() : INT32_MAX};
  Vote all{};
  const Merger<Value> merger;
  co_await comm::allreduce(scope, merger.buffer_of(own), merger.buffer_of(all), merger);
  value = all.value;
  if (all.culprit != INT32_MAX) co_await share_fault(scope, all.culprit, fault);
}

/// The same as a blocking call, which throws the fault.
template <class Value = Nothing>
Value agree_now(comm::Communicator &communicator, Fault fault, Value value = {}) {
  comm::Collective collective(communicator);
  collective.run(agree({collective, communicator}, value, fault));
  if (fault) throw Error(*fault);
  return value;
}

template <class Step>
Fault fault_of(Step step) {
  Fault fault;
  attempt(fault, step);
  return fault;
}

}  // namespace transom::io
