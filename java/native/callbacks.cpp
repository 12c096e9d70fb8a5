// MPI passes a reduction or an error handler no context, and may call one on a thread of its own.
// So each reduction in flight is known by which of these functions MPI was given.
#include <array>
#include <cstdarg>
#include <cstdio>
#include <mutex>
#include <utility>

#include "support.h"

namespace {

/// As in the class Callbacks.
enum Family { reduction, error, request };

JavaVM *machine;
jclass callbacks_class;
jmethodID run_method;

int run(Family family, int entry, const void *first, jlong second, int number) {
  JNIEnv *env = nullptr;
  auto **env_address = reinterpret_cast<void **>(&env);
  const bool is_foreign_thread = machine->GetEnv(env_address, JNI_VERSION_10) == JNI_EDETACHED;
  if (is_foreign_thread && machine->AttachCurrentThreadAsDaemon(env_address, nullptr) != JNI_OK) {
    std::fputs("Transom: the JVM refused the thread that must run a Java callback\n", stderr);
    return MPI_Abort(MPI_COMM_WORLD, MPI_ERR_OTHER);
  }
  const int code = env->CallStaticIntMethod(callbacks_class, run_method, family, entry,
                                            reinterpret_cast<jlong>(first), second, number);
  if (env->ExceptionCheck()) {
    // Callbacks.run catches everything, so the JVM could not even enter it.
    env->ExceptionDescribe();
    MPI_Abort(MPI_COMM_WORLD, MPI_ERR_OTHER);
  }
  if (is_foreign_thread) machine->DetachCurrentThread();
  return code;
}

template <int entry>
void reduce(void *in, void *inout, int *count, MPI_Datatype * /*type*/) {
  run(reduction, entry, in, reinterpret_cast<jlong>(inout), *count);
}

template <int entry>
void handle_error(void **owner, int *code, ...) {  // NOLINT(cert-dcl50-cpp): MPI's signature
  // Transom adds the handler's id. Java ignores what another MPI library has there.
  std::va_list rest;
  va_start(rest, code);
  const MPI_Aint id = va_arg(rest, MPI_Aint);
  va_end(rest);
  run(error, entry, *owner, id, *code);
}

int query(void *id, MPI_Status *status) {
  return run(request, 0, id, reinterpret_cast<jlong>(status), 0);
}
int release(void *id) { return run(request, 1, id, 0, 0); }
int cancel(void *id, int is_complete) { return run(request, 2, id, is_complete, 0); }

template <int... entries>
constexpr auto make_reductions(std::integer_sequence<int, entries...> /*all*/) {
  return std::array{&reduce<entries>...};
}

void find_java(JNIEnv *env) {
  static std::once_flag found;
  std::call_once(found, [env] {
    env->GetJavaVM(&machine);
    callbacks_class = static_cast<jclass>(env->NewGlobalRef(env->FindClass("mpi/Callbacks")));
    run_method = env->GetStaticMethodID(callbacks_class, "run", "(IIJJI)I");
  });
}

template <class Entries>
void *pick(JNIEnv *env, const Entries &entries, int entry) {
  find_java(env);
  const auto index = static_cast<size_t>(entry);
  return index < entries.size() ? reinterpret_cast<void *>(entries[index]) : nullptr;
}

}  // namespace

void *transom_reductionEntry(JNIEnv *env, int entry) {
  static constexpr auto entries = make_reductions(std::make_integer_sequence<int, 256>());
  return pick(env, entries, entry);
}

void *transom_errorEntry(JNIEnv *env, int entry) {
  return pick(env,
              std::array{&handle_error<0>, &handle_error<1>, &handle_error<2>, &handle_error<3>},
              entry);
}

void *transom_requestEntry(JNIEnv *env, int entry) {
  const std::array entries{reinterpret_cast<void *>(&query), reinterpret_cast<void *>(&release),
                           reinterpret_cast<void *>(&cancel)};
  return pick(env, entries, entry);
}
