#pragma once

#include "base/mapping.hpp"
#include "tools/checker/instrumentation/threads.hpp"
#include "tools/checker/instrumentation/wrapping.hpp"

// The shapes that most wrappers have.
namespace transom::checker {

template <class Call>
Word acquiring(Word object, Call call) {
  const Word result = call();
  acquire_object(pointer_to(object));
  return result;
}

template <class Call>
Word releasing(Word object, Call call) {
  release_object(pointer_to(object));
  return call();
}

template <class Call>
Word meeting(Word object, Call call) {
  release_object(pointer_to(object));
  return acquiring(object, call);
}

}  // namespace transom::checker
