#include "launcher/binding.hpp"

#include "base/error.hpp"

#ifdef TRANSOM_HAVE_HWLOC
#include <hwloc.h>

#include <array>
#include <memory>
#endif

namespace transom::launcher {
namespace {

#ifdef TRANSOM_HAVE_HWLOC

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

/// Only the part of the machine that mpiexec itself may use, so that taskset is respected.
Topology load_topology() {
  hwloc_topology_t raw = nullptr;
  if (hwloc_topology_init(&raw) != 0) fail_system("start hwloc");
  Topology topology(raw, hwloc_topology_destroy);
  if (hwloc_topology_load(raw) != 0) fail_system("read this machine's topology");
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> allowed(hwloc_bitmap_alloc(),
                                                                              hwloc_bitmap_free);
  if (hwloc_get_cpubind(raw, allowed.get(), 0) == 0) hwloc_topology_restrict(raw, allowed.get(), 0);
  return topology;
}

/// The objects of a level that share a processor with `within`.
std::vector<hwloc_obj_t> objects_of(const Topology &topology, Level level, hwloc_obj_t within) {
  constexpr std::array types{HWLOC_OBJ_MACHINE,  HWLOC_OBJ_PU,      HWLOC_OBJ_CORE,
                             HWLOC_OBJ_L1CACHE,  HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L3CACHE,
                             HWLOC_OBJ_NUMANODE, HWLOC_OBJ_PACKAGE};
  const hwloc_obj_type_t type = types[static_cast<std::size_t>(level)];
  std::vector<hwloc_obj_t> objects;
  for (hwloc_obj_t object = nullptr;
       (object = hwloc_get_next_obj_by_type(topology.get(), type, object)) != nullptr;) {
    if (hwloc_bitmap_intersects(object->cpuset, within->cpuset) != 0) objects.push_back(object);
  }
  if (objects.empty()) {
    fail(ErrorClass::argument, "cannot bind: this machine reports no ", name_of(level));
  }
  return objects;
}

std::vector<std::vector<int>> bind_to(Level level, const Options &options, int ranks) {
  const Topology topology = load_topology();
  std::vector<std::vector<hwloc_obj_t>> domains;
  for (hwloc_obj_t domain :
       objects_of(topology, options.map_by, hwloc_get_root_obj(topology.get()))) {
    domains.push_back(objects_of(topology, level, domain));
  }
  const std::size_t width = options.cores_per_rank;
  // A rank that is wider than one domain takes the next ones too.
  if (width > domains.front().size()) {
    domains = {objects_of(topology, level, hwloc_get_root_obj(topology.get()))};
  }
  if (width > domains.front().size()) {
    fail(ErrorClass::argument, "PE=", width, " is more than the ", domains.front().size(),
         " of level ", name_of(level), " that are available");
  }
  std::vector<std::vector<int>> processors(ranks);
  for (std::size_t rank = 0; rank < processors.size(); ++rank) {
    const auto &objects = domains[rank % domains.size()];
    for (std::size_t step = 0; step < width; ++step) {
      const auto *set = objects[(rank / domains.size() * width + step) % objects.size()]->cpuset;
      for (int cpu = hwloc_bitmap_first(set); cpu >= 0; cpu = hwloc_bitmap_next(set, cpu)) {
        processors[rank].push_back(cpu);
      }
    }
  }
  return processors;
}

#else

std::vector<std::vector<int>> bind_to(Level level, const Options & /*options*/, int /*ranks*/) {
  fail(ErrorClass::argument, "cannot bind to ", name_of(level),
       ": Transom was built without hwloc; install libhwloc-dev and build again");
}

#endif

}  // namespace

std::vector<std::vector<int>> plan_binding(const Options &options, int ranks) {
  if (const auto &lists = options.listed_processors; !lists.empty()) {
    std::vector<std::vector<int>> processors(ranks);
    for (int rank = 0; rank < ranks; ++rank) processors[rank] = lists[rank % lists.size()];
    return processors;
  }
  const Level level = binding_level(options);
  if (level == Level::none) return std::vector<std::vector<int>>(ranks);
  return bind_to(level, options, ranks);
}

}  // namespace transom::launcher
