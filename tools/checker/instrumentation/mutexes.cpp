// The program's mutexes and their kin. An attempt that fails counts as if it had succeeded, which
// can only hide a race.
#include <cstdio>
#include <cstdlib>

#include "tools/checker/instrumentation/synchronisation.hpp"

namespace transom::checker {

AnyFunction *find_wrapped(const char *wrapper_name) {
  const char *name = wrapper_name + std::string_view("__wrap_").size();
  void *symbol = dlsym(RTLD_DEFAULT, name);
  if (symbol == nullptr) {
    if (void *library = dlopen("libgomp.so.1", RTLD_NOW)) symbol = dlsym(library, name);
  }
  if (symbol != nullptr) return reinterpret_cast<AnyFunction *>(symbol);
  std::fprintf(stderr, "Transom check: cannot find %s\n", name);
  std::abort();
}

namespace {

/// The first member of a std::unique_lock.
Word mutex_of_lock(Word lock) { return *reinterpret_cast<const Word *>(lock); }

thread_local std::pair<Word, void (*)()> pending_once;

/// Puts a function in front of the one that runs once, to release when that ends.
template <class Call>
Word once(Word object, Word &function, Call call) {
  pending_once = {object, reinterpret_cast<void (*)()>(function)};
  function = reinterpret_cast<Word>(+[] {
    const auto [its_object, its_function] = pending_once;
    its_function();
    release_object(pointer_to(its_object));
  });
  return acquiring(object, call);
}

}  // namespace
}  // namespace transom::checker

using namespace transom::checker;

#define TRANSOM_ACQUIRES(name) TRANSOM_WRAPPER(name, acquiring(first, pass_on))
#define TRANSOM_RELEASES(name) TRANSOM_WRAPPER(name, releasing(first, pass_on))

TRANSOM_ACQUIRES(__wrap_pthread_mutex_lock)
TRANSOM_ACQUIRES(__wrap_pthread_mutex_trylock)
TRANSOM_ACQUIRES(__wrap_pthread_mutex_timedlock)
TRANSOM_ACQUIRES(__wrap_pthread_mutex_clocklock)
TRANSOM_RELEASES(__wrap_pthread_mutex_unlock)
TRANSOM_ACQUIRES(__wrap_pthread_spin_lock)
TRANSOM_ACQUIRES(__wrap_pthread_spin_trylock)
TRANSOM_RELEASES(__wrap_pthread_spin_unlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_rdlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_wrlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_tryrdlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_trywrlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_timedrdlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_timedwrlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_clockrdlock)
TRANSOM_ACQUIRES(__wrap_pthread_rwlock_clockwrlock)
TRANSOM_RELEASES(__wrap_pthread_rwlock_unlock)
TRANSOM_ACQUIRES(__wrap_sem_wait)
TRANSOM_ACQUIRES(__wrap_sem_trywait)
TRANSOM_ACQUIRES(__wrap_sem_timedwait)
TRANSOM_ACQUIRES(__wrap_sem_clockwait)
TRANSOM_RELEASES(__wrap_sem_post)
TRANSOM_WRAPPER(__wrap_pthread_barrier_wait, meeting(first, pass_on))
TRANSOM_WRAPPER(__wrap_pthread_cond_wait, meeting(second, pass_on))
TRANSOM_WRAPPER(__wrap_pthread_cond_timedwait, meeting(second, pass_on))
TRANSOM_WRAPPER(__wrap_pthread_cond_clockwait, meeting(second, pass_on))
TRANSOM_ACQUIRES(__wrap_pthread_tryjoin_np)
TRANSOM_ACQUIRES(__wrap_pthread_timedjoin_np)
TRANSOM_ACQUIRES(__wrap_pthread_clockjoin_np)
TRANSOM_WRAPPER(__wrap_pthread_once, once(first, second, pass_on))
// std::condition_variable::wait
TRANSOM_WRAPPER(__wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE,
                meeting(mutex_of_lock(second), pass_on))
// The guard of a static local variable, which compiled code reads with an atomic load.
TRANSOM_ACQUIRES(__wrap___cxa_guard_acquire)
TRANSOM_RELEASES(__wrap___cxa_guard_release)

TRANSOM_ACQUIRES(__wrap_omp_set_lock)
TRANSOM_ACQUIRES(__wrap_omp_set_lock_)
TRANSOM_ACQUIRES(__wrap_omp_test_lock)
TRANSOM_ACQUIRES(__wrap_omp_test_lock_)
TRANSOM_RELEASES(__wrap_omp_unset_lock)
TRANSOM_RELEASES(__wrap_omp_unset_lock_)
TRANSOM_ACQUIRES(__wrap_omp_set_nest_lock)
TRANSOM_ACQUIRES(__wrap_omp_set_nest_lock_)
TRANSOM_ACQUIRES(__wrap_omp_test_nest_lock)
TRANSOM_ACQUIRES(__wrap_omp_test_nest_lock_)
TRANSOM_RELEASES(__wrap_omp_unset_nest_lock)
TRANSOM_RELEASES(__wrap_omp_unset_nest_lock_)
TRANSOM_ACQUIRES(__wrap_GOMP_critical_name_start)
TRANSOM_RELEASES(__wrap_GOMP_critical_name_end)
