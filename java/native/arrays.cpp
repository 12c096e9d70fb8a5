// Arrays are copied by region and never pinned, so the collector never waits for an MPI call.
#include <cstring>

#include "support.h"

namespace {

template <class Array, class Value>
struct Regions {
  void (JNIEnv::*get)(Array, jsize, jsize, Value *);
  void (JNIEnv::*set)(Array, jsize, jsize, const Value *);

  void load(JNIEnv *env, jobject array, int first, int count, void *to) const {
    (env->*get)(static_cast<Array>(array), first, count, static_cast<Value *>(to));
  }

  void store(JNIEnv *env, jobject array, int first, int count, const void *from) const {
    (env->*set)(static_cast<Array>(array), first, count, static_cast<const Value *>(from));
  }

  void store_changed(JNIEnv *env, jobject array, int first, int count, const void *from,
                     const void *before) const {
    const auto *now = static_cast<const Value *>(from);
    // Bits are compared, so that NaNs and signed zeroes count exactly.
    const auto is_same = [&](int i) {
      return std::memcmp(now + i, static_cast<const Value *>(before) + i, sizeof(Value)) == 0;
    };
    int next = 0;
    while (next < count && !env->ExceptionCheck()) {
      while (next < count && is_same(next)) ++next;
      const int start = next;
      while (next < count && !is_same(next)) ++next;
      store(env, array, first + start, next - start, now + start);
    }
  }
};

template <class Action>
void with_regions(char element, Action action) {
  using E = JNIEnv;
  switch (element) {
    case 'Z':
      return action(
          Regions<jbooleanArray, jboolean>{&E::GetBooleanArrayRegion, &E::SetBooleanArrayRegion});
    case 'C':
      return action(Regions<jcharArray, jchar>{&E::GetCharArrayRegion, &E::SetCharArrayRegion});
    case 'S':
      return action(Regions<jshortArray, jshort>{&E::GetShortArrayRegion, &E::SetShortArrayRegion});
    case 'I':
      return action(Regions<jintArray, jint>{&E::GetIntArrayRegion, &E::SetIntArrayRegion});
    case 'J':
      return action(Regions<jlongArray, jlong>{&E::GetLongArrayRegion, &E::SetLongArrayRegion});
    case 'F':
      return action(Regions<jfloatArray, jfloat>{&E::GetFloatArrayRegion, &E::SetFloatArrayRegion});
    case 'D':
      return action(
          Regions<jdoubleArray, jdouble>{&E::GetDoubleArrayRegion, &E::SetDoubleArrayRegion});
    default:
      return action(Regions<jbyteArray, jbyte>{&E::GetByteArrayRegion, &E::SetByteArrayRegion});
  }
}

}  // namespace

void transom_load(JNIEnv *env, jobject array, char element, int first, int count, void *to) {
  with_regions(element, [&](auto regions) { regions.load(env, array, first, count, to); });
}

void transom_store(JNIEnv *env, jobject array, char element, int first, int count, void *from) {
  with_regions(element, [&](auto regions) { regions.store(env, array, first, count, from); });
}

void transom_storeChanged(JNIEnv *env, jobject array, char element, int first, int count,
                          void *from, const void *before) {
  with_regions(element, [&](auto regions) {
    regions.store_changed(env, array, first, count, from, before);
  });
}
