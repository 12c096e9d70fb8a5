#include "sections/described_section.hpp"

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "sections/section_types.hpp"
#include "stubs/arguments.hpp"
#include "stubs/errors.hpp"

namespace transom::fortran {

/// Shared by the cache and by the calls under way, so that eviction never frees a type in use.
struct CachedType {
  OwnedType type;
  std::atomic<int> references{1};
};

namespace {

struct Release {
  void operator()(CachedType *cached) const {
    if (cached->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete cached;
  }
};
using Reference = std::unique_ptr<CachedType, Release>;

Reference share(const Reference &reference) {
  reference->references.fetch_add(1, std::memory_order_relaxed);
  return Reference(reference.get());
}

/// Transom does not reuse the number of a freed datatype, so the handle identifies its layout.
struct Key {
  Shape shape;
  MPI_Count count;
  MPI_Datatype datatype;

  bool operator==(const Key &) const = default;
};

struct Hash {
  std::size_t operator()(const Key &key) const {
    std::size_t hash = reinterpret_cast<std::size_t>(key.datatype);
    const auto mix = [&](MPI_Count value) { hash = (hash ^ value) * 0x9e3779b97f4a7c15; };
    mix(key.count);
    mix(key.shape.run);
    for (int i = 0; i < key.shape.rank; ++i) {
      mix(key.shape.axes[i].extent);
      mix(key.shape.axes[i].stride);
    }
    return hash;
  }
};

class Cache {
 public:
  Reference find(const Key &key) {
    const std::lock_guard lock(mutex_);
    const auto found = types_.find(key);
    return found == types_.end() ? nullptr : share(found->second);
  }

  void insert(const Key &key, const Reference &type) {
    Types evicted;  // freed after the lock is released
    const std::lock_guard lock(mutex_);
    if (types_.size() >= kCapacity) evicted.swap(types_);
    types_.try_emplace(key, share(type));
  }

 private:
  using Types = std::unordered_map<Key, Reference, Hash>;
  static constexpr std::size_t kCapacity = 1024;
  std::mutex mutex_;
  Types types_;
};

}  // namespace

DescribedSection::DescribedSection(const CFI_cdesc_t *array, const char *name, MPI_Count count,
                                   int datatype)
    : count_(count), datatype_(datatype) {
  const auto handle = to_handle<MPI_Datatype>(datatype);
  // C judges a negative count or a null datatype, which some calls ignore.
  if (count <= 0 || handle == MPI_DATATYPE_NULL || !has_gaps(array)) return;

  // Never destroyed: its types cannot be freed once MPI has been finalized.
  static Cache &cache = *new Cache;
  const Key key{Shape(array), count, handle};
  Reference cached = cache.find(key);
  if (cached) {
    MPI_Count size = 0;
    check(PMPI_Type_size_c(handle, &size));  // fails if the program has freed its datatype
  } else {
    cached.reset(new CachedType{section_type(key.shape, name, count, handle)});
    cache.insert(key, cached);
  }
  count_ = 1;
  datatype_ = to_number(cached->type.get());
  cached_ = cached.release();
}

DescribedSection::~DescribedSection() {
  if (cached_ != nullptr) Release()(cached_);
}

}  // namespace transom::fortran
