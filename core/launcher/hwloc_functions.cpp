// hwloc's functions, which load it at their first call. So a wheel runs on a machine that lacks it,
// and a job that binds nothing does not load it. They keep their names for hwloc's inline helpers.

#ifdef TRANSOM_HAVE_HWLOC

#include <hwloc.h>

#include "base/shared_library.hpp"

namespace {

const transom::SharedLibrary &hwloc_library() {
  static const transom::SharedLibrary library("hwloc", "libhwloc.so.15", TRANSOM_HWLOC_LIBRARY, {},
                                              {});
  return library;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FORWARD(result, name, parameters, ...)                                 \
  result name parameters {                                                     \
    static auto *const function = hwloc_library().find<decltype(name)>(#name); \
    return function(__VA_ARGS__);                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)

FORWARD(hwloc_bitmap_t, hwloc_bitmap_alloc, ())
FORWARD(void, hwloc_bitmap_free, (hwloc_bitmap_t bitmap), bitmap)
FORWARD(int, hwloc_bitmap_first, (hwloc_const_bitmap_t bitmap), bitmap)
FORWARD(int, hwloc_bitmap_next, (hwloc_const_bitmap_t bitmap, int prev), bitmap, prev)
FORWARD(int, hwloc_bitmap_intersects, (hwloc_const_bitmap_t bitmap1, hwloc_const_bitmap_t bitmap2),
        bitmap1, bitmap2)
FORWARD(int, hwloc_get_cpubind, (hwloc_topology_t topology, hwloc_cpuset_t set, int flags),
        topology, set, flags)
FORWARD(hwloc_obj_t, hwloc_get_obj_by_depth, (hwloc_topology_t topology, int depth, unsigned idx),
        topology, depth, idx)
FORWARD(int, hwloc_get_type_depth, (hwloc_topology_t topology, hwloc_obj_type_t type), topology,
        type)
FORWARD(int, hwloc_topology_init, (hwloc_topology_t * topologyp), topologyp)
FORWARD(int, hwloc_topology_load, (hwloc_topology_t topology), topology)
FORWARD(int, hwloc_topology_restrict,
        (hwloc_topology_t topology, hwloc_const_bitmap_t set, unsigned long flags), topology, set,
        flags)
FORWARD(void, hwloc_topology_destroy, (hwloc_topology_t topology), topology)

#undef FORWARD

#endif
