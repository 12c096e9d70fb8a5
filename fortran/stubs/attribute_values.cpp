#include "stubs/attribute_values.hpp"

#include <cstddef>
#include <mutex>
#include <unordered_map>

namespace transom::fortran {
namespace {

struct Boxes {
  std::mutex mutex;
  /// Each key is a box, since a node of the map never moves.
  std::unordered_map<MPI_Aint, std::size_t> references;
  std::unordered_map<const void *, MPI_Aint> value_at;
};

/// Never destroyed, since a program may call MPI from its own exit handlers.
Boxes &boxes() {
  static Boxes &instance = *new Boxes;
  return instance;
}

bool points_to_int(int keyval) {
  switch (keyval) {
    case MPI_TAG_UB:
    case MPI_IO:
    case MPI_HOST:
    case MPI_WTIME_IS_GLOBAL:
    case MPI_APPNUM:
    case MPI_LASTUSEDCODE:
    case MPI_UNIVERSE_SIZE:
    case MPI_WIN_DISP_UNIT:
    case MPI_WIN_CREATE_FLAVOR:
    case MPI_WIN_MODEL:
      return true;
    default:
      return false;
  }
}

}  // namespace

void *box_attribute(MPI_Aint value) {
  Boxes &all = boxes();
  const std::lock_guard lock(all.mutex);
  auto &[box, references] = *all.references.try_emplace(value).first;
  all.value_at.try_emplace(&box, value);
  ++references;
  return const_cast<MPI_Aint *>(&box);
}

void retain_attribute(void *stored) {
  Boxes &all = boxes();
  const std::lock_guard lock(all.mutex);
  if (const auto box = all.value_at.find(stored); box != all.value_at.end())
    ++all.references[box->second];
}

void release_attribute(void *stored) {
  Boxes &all = boxes();
  const std::lock_guard lock(all.mutex);
  const auto box = all.value_at.find(stored);
  if (box == all.value_at.end() || --all.references[box->second] > 0) return;
  all.references.erase(box->second);
  all.value_at.erase(box);
}

MPI_Aint attribute_value(int keyval, void *stored) {
  if (points_to_int(keyval)) return *static_cast<int *>(stored);
  if (keyval == MPI_WIN_SIZE) return *static_cast<MPI_Aint *>(stored);
  Boxes &all = boxes();
  const std::lock_guard lock(all.mutex);
  const auto box = all.value_at.find(stored);
  return box != all.value_at.end() ? box->second : reinterpret_cast<MPI_Aint>(stored);
}

}  // namespace transom::fortran
