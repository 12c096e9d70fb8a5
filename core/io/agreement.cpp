#include "io/agreement.hpp"

#include <array>

namespace transom::io {

void require_same(const Spread &spread, const char *what) {
  if (spread.is_uniform()) return;
  fail(ErrorClass::not_same, what, " must be the same on all ranks, but is ", spread.least(),
       " on one and ", spread.largest(), " on another");
}

struct FaultReport {
  ErrorClass error_class = ErrorClass::none;
  std::array<char, 480> cause{};
};

comm::Routine share_fault(comm::Scope scope, int culprit, Fault &fault) {
  FaultReport report;
  if (fault) {
    report.error_class = fault->error_class();
    std::string_view(fault->what()).copy(report.cause.data(), report.cause.size() - 1);
  }
  const datatype::Buffer buffer(&report, sizeof report);
  co_await comm::broadcast(scope, buffer, culprit);
  if (!fault)
    fault.emplace(report.error_class, text("on rank ", culprit, ": ", report.cause.data()));
}

}  // namespace transom::io
