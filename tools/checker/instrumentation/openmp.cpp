// The entry points of GCC's OpenMP runtime that order threads.
#include <array>
#include <utility>

#include "tools/checker/instrumentation/synchronisation.hpp"

namespace transom::checker {
namespace {

using Body = void(void *);

/// Objects that stand for all of their kind.
enum Construct : Word { all_tasks = 1, critical, atomic_update, ordered, copy_private, no_team };

struct Team {
  Body *body;
  void *data;
  Clock start{};
  Clock end{};
  /// A thread may reach the next barrier before another has left this one.
  std::array<Clock, 2> barriers{};
};

struct TeamMember {
  Team *team;
  std::size_t barriers = 0;
  Detour sections{};
};

thread_local TeamMember *own_membership = nullptr;

void run_team_member(void *data) {
  Team &team = *static_cast<Team *>(data);
  TeamMember member{&team};
  TeamMember *const outer = std::exchange(own_membership, &member);
  acquire_from(team.start);
  team.body(team.data);
  release_to(team.end);
  own_membership = outer;
}

template <class Call>
Word parallel(Word &body, Word &data, Call call) {
  Team team{reinterpret_cast<Body *>(body), pointer_to(data)};
  body = reinterpret_cast<Word>(run_team_member);
  data = address_of(&team);
  // The first region has yet to start its threads.
  is_threaded = true;
  release_to(team.start);
  const Word result = acquiring(all_tasks, call);
  acquire_from(team.end);
  return result;
}

template <class Call>
Word barrier(Call call) {
  if (own_membership == nullptr)
    return acquiring(all_tasks, [&] { return meeting(no_team, call); });
  Clock &clock = own_membership->team->barriers.at(own_membership->barriers++ % 2);
  release_to(clock);
  const Word result = acquiring(all_tasks, call);
  acquire_from(clock);
  return result;
}

/// Which thread gets a section is chance, so two on one thread count as concurrent too.
Word enter_section(Word number) {
  if (own_membership == nullptr) return number;
  if (static_cast<unsigned>(number) != 0) {
    own_membership->sections.begin_piece();
  } else {
    own_membership->sections.end();
  }
  return number;
}

// The runtime copies a task's data and writes into it, so only its function can be replaced. Each
// of the program's gets a trampoline of its own.
constexpr std::size_t most_task_bodies = 256;
constinit std::array<std::atomic<Word>, most_task_bodies> task_bodies{};

[[gnu::noinline]] void run_task(std::size_t index, void *data) {
  acquire_object(pointer_to(all_tasks));
  reinterpret_cast<Body *>(task_bodies.at(index).load())(data);
  release_object(pointer_to(all_tasks));
}

template <std::size_t... index>
constexpr std::array<Body *, sizeof...(index)> make_trampolines(std::index_sequence<index...>) {
  return {[](void *data) { run_task(index, data); }...};
}

Word trampoline_for(Word body) {
  static constexpr auto trampolines =
      make_trampolines(std::make_index_sequence<most_task_bodies>());
  for (std::size_t index = 0; index < most_task_bodies; ++index) {
    Word found = task_bodies.at(index).load();
    if (found == 0 && task_bodies.at(index).compare_exchange_strong(found, body)) found = body;
    if (found == body) return reinterpret_cast<Word>(trampolines.at(index));
  }
  stop_tracking_threads();
  return body;
}

template <class Call>
Word task(Word &body, Call call) {
  body = trampoline_for(body);
  return releasing(all_tasks, call);
}

}  // namespace
}  // namespace transom::checker

using namespace transom::checker;

#define TRANSOM_PARALLEL(name) TRANSOM_WRAPPER(name, parallel(first, second, pass_on))
#define TRANSOM_NOT_FOLLOWED(name) TRANSOM_WRAPPER(name, (stop_tracking_threads(), pass_on()))

TRANSOM_PARALLEL(__wrap_GOMP_parallel)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_sections)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_static)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_dynamic)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_guided)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_runtime)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_nonmonotonic_dynamic)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_nonmonotonic_guided)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_nonmonotonic_runtime)
TRANSOM_PARALLEL(__wrap_GOMP_parallel_loop_maybe_nonmonotonic_runtime)

TRANSOM_WRAPPER(__wrap_GOMP_barrier, barrier(pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_barrier_cancel, barrier(pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_loop_end, barrier(pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_loop_end_cancel, barrier(pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_sections_end, (enter_section(0), barrier(pass_on)))
TRANSOM_WRAPPER(__wrap_GOMP_sections_end_cancel, (enter_section(0), barrier(pass_on)))
TRANSOM_WRAPPER(__wrap_GOMP_sections_start, enter_section(pass_on()))
TRANSOM_WRAPPER(__wrap_GOMP_sections2_start, enter_section(pass_on()))
TRANSOM_WRAPPER(__wrap_GOMP_sections_next, enter_section(pass_on()))
TRANSOM_WRAPPER(__wrap_GOMP_single_copy_start, meeting(copy_private, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_single_copy_end, meeting(copy_private, pass_on))

TRANSOM_WRAPPER(__wrap_GOMP_critical_start, acquiring(critical, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_critical_end, releasing(critical, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_atomic_start, acquiring(atomic_update, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_atomic_end, releasing(atomic_update, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_ordered_start, acquiring(ordered, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_ordered_end, releasing(ordered, pass_on))

TRANSOM_WRAPPER(__wrap_GOMP_task, task(first, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_taskloop, acquiring(all_tasks, [&] { return task(first, pass_on); }))
TRANSOM_WRAPPER(__wrap_GOMP_taskloop_ull,
                acquiring(all_tasks, [&] { return task(first, pass_on); }))
TRANSOM_WRAPPER(__wrap_GOMP_taskwait, acquiring(all_tasks, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_taskwait_depend, acquiring(all_tasks, pass_on))
TRANSOM_WRAPPER(__wrap_GOMP_taskgroup_end, acquiring(all_tasks, pass_on))
TRANSOM_WRAPPER(__wrap_omp_fulfill_event, releasing(all_tasks, pass_on))
TRANSOM_WRAPPER(__wrap_omp_fulfill_event_, releasing(all_tasks, pass_on))

TRANSOM_NOT_FOLLOWED(__wrap_GOMP_parallel_reductions)
TRANSOM_NOT_FOLLOWED(__wrap_GOMP_workshare_task_reduction_unregister)
TRANSOM_NOT_FOLLOWED(__wrap_GOMP_teams_reg)
TRANSOM_NOT_FOLLOWED(__wrap_GOMP_target_ext)
TRANSOM_NOT_FOLLOWED(__wrap_GOMP_doacross_post)
TRANSOM_NOT_FOLLOWED(__wrap_GOMP_doacross_ull_post)
