#include "sections/described_section.hpp"

#include <mutex>
#include <unordered_map>
#include <utility>

#include "sections/section_types.hpp"
#include "stubs/arguments.hpp"
#include "stubs/errors.hpp"

namespace transom::fortran {
namespace {

constexpr std::size_t kCacheCapacity = 1024;
/// The standard ABI keeps the numbers below this for predefined handles.
constexpr int kFirstUserHandle = 4096;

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

}  // namespace

/// Each thread has its own, so that finding a type takes no lock.
struct TypeCache {
  std::unordered_map<Key, OwnedType, Hash> types;
  int users = 0;  ///< The arguments of calls under way that hold one of the types.
  TypeCache *next_idle = nullptr;
};

namespace {

/// A thread may end after MPI has, when no type can be freed. So its cache goes to the next thread.
class Lease {
 public:
  Lease() = default;
  Lease(const Lease &) = delete;
  Lease &operator=(const Lease &) = delete;

  ~Lease() {
    if (cache_ == nullptr) return;
    const std::lock_guard lock(mutex_);
    cache_->next_idle = idle_;
    idle_ = std::exchange(cache_, nullptr);
  }

  TypeCache &cache() {
    if (cache_ == nullptr) [[unlikely]] {
      const std::lock_guard lock(mutex_);
      cache_ = idle_ != nullptr ? std::exchange(idle_, idle_->next_idle) : new TypeCache;
    }
    return *cache_;
  }

 private:
  static inline std::mutex mutex_;
  static inline TypeCache *idle_ = nullptr;
  TypeCache *cache_ = nullptr;
};

thread_local Lease lease;

}  // namespace

DescribedSection::DescribedSection(const CFI_cdesc_t *array, const char *name, MPI_Count count,
                                   int datatype)
    : count_(count), datatype_(datatype) {
  const auto handle = to_handle<MPI_Datatype>(datatype);
  // C judges a negative count or a null datatype, which some calls ignore.
  if (count <= 0 || handle == MPI_DATATYPE_NULL || !has_gaps(array)) return;

  TypeCache &cache = lease.cache();
  const Key key{Shape(array), count, handle};
  if (cache.types.size() >= kCacheCapacity && cache.users == 0) cache.types.clear();
  auto found = cache.types.find(key);
  if (found == cache.types.end()) {
    found = cache.types.emplace(key, section_type(key.shape, name, count, handle)).first;
  } else if (datatype >= kFirstUserHandle) {
    MPI_Count size = 0;
    check(PMPI_Type_size_c(handle, &size));  // fails if the program has freed its datatype
  }
  count_ = 1;
  datatype_ = to_number(found->second.get());
  cache_ = &cache;
  ++cache.users;
}

DescribedSection::~DescribedSection() {
  if (cache_ != nullptr) --cache_->users;
}

}  // namespace transom::fortran
