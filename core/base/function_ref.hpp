#pragma once

#include <type_traits>
#include <utility>

namespace transom {

template <class Signature>
class FunctionRef;

/// Borrows a callable for the length of a call, with no allocation.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class Callable>
  FunctionRef(const Callable &callable)
      : callable_(&callable), call_([](const void *erased, Arguments... arguments) -> Result {
          return (*static_cast<const Callable *>(erased))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void *callable_;
  Result (*call_)(const void *, Arguments...);
};

}  // namespace transom
