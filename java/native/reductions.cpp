// MPI passes a user's reduction no context, and may call it on a thread of its own. So each
// reduction in flight is known by which of these functions MPI was given.
#include <mpi.h>

#include <array>
#include <cstdio>
#include <utility>

#include "support.h"

namespace {

JavaVM *machine;
jclass reduction_class;
jmethodID apply_method;

void apply(int slot, void *in, void *inout, int count) {
  JNIEnv *env = nullptr;
  auto **env_address = reinterpret_cast<void **>(&env);
  const bool is_foreign_thread = machine->GetEnv(env_address, JNI_VERSION_10) == JNI_EDETACHED;
  if (is_foreign_thread && machine->AttachCurrentThreadAsDaemon(env_address, nullptr) != JNI_OK) {
    std::fputs("Transom: the JVM refused the thread that must run a UserFunction\n", stderr);
    MPI_Abort(MPI_COMM_WORLD, MPI_ERR_OTHER);
    return;
  }
  env->CallStaticVoidMethod(reduction_class, apply_method, slot, reinterpret_cast<jlong>(in),
                            reinterpret_cast<jlong>(inout), count);
  if (env->ExceptionCheck()) {
    // Reduction.apply catches everything, so the JVM could not even enter it.
    env->ExceptionDescribe();
    MPI_Abort(MPI_COMM_WORLD, MPI_ERR_OTHER);
  }
  if (is_foreign_thread) machine->DetachCurrentThread();
}

template <int slot>
void entry(void *in, void *inout, int *count, MPI_Datatype * /*type*/) {
  apply(slot, in, inout, *count);
}

template <int... slots>
constexpr auto make_entries(std::integer_sequence<int, slots...> /*all*/) {
  return std::array{&entry<slots>...};
}

constexpr auto entries = make_entries(std::make_integer_sequence<int, 256>());

}  // namespace

// Java calls this under a lock.
void *transom_reductionEntry(JNIEnv *env, int slot) {
  if (!apply_method) {
    jclass found = env->FindClass("mpi/Reduction");
    if (!found || env->GetJavaVM(&machine) != JNI_OK) return nullptr;
    reduction_class = static_cast<jclass>(env->NewGlobalRef(found));
    apply_method = env->GetStaticMethodID(found, "apply", "(IJJI)V");
  }
  const auto index = static_cast<size_t>(slot);
  return index < entries.size() ? reinterpret_cast<void *>(entries[index]) : nullptr;
}
