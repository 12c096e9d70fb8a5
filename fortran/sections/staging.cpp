#include "sections/staging.hpp"

#include <cstring>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>
#include <vector>

#include "stubs/arguments.hpp"

namespace transom::fortran {
namespace {

/// Calls `visit(offset in the section, position in the copy)` for each run, in element order.
template <class Visit>
void for_each_run(const Shape &shape, Visit visit) {
  const Shape::Axis inner = shape.axes[0];
  for (MPI_Count position = 0; position < shape.bytes;) {
    const MPI_Count start = shape.offset_of(position);
    for (MPI_Count i = 0; i < inner.extent; ++i, position += shape.run)
      visit(start + i * inner.stride, position);
  }
}

/// The two common sizes become single moves.
void copy_run(std::byte *to, const std::byte *from, MPI_Count bytes) {
  if (bytes == 8)
    std::memcpy(to, from, 8);
  else if (bytes == 4)
    std::memcpy(to, from, 4);
  else
    std::memcpy(to, from, bytes);
}

class Copy {
 public:
  Copy(const CFI_cdesc_t *array, Staging::Use use, Staging::Lifetime lifetime)
      : section_(static_cast<std::byte *>(array->base_addr)),
        shape_(array),
        is_written_(use == Staging::Use::written),
        copy_(new std::byte[shape_.bytes]) {
    if (is_written_ && lifetime != Staging::Lifetime::call)
      original_.reset(new std::byte[shape_.bytes]);
    fill();
  }

  void *address() { return copy_.get(); }

  void fill() {
    for_each_run(shape_, [&](MPI_Count offset, MPI_Count position) {
      copy_run(&copy_[position], section_ + offset, shape_.run);
    });
    if (original_) std::memcpy(original_.get(), copy_.get(), shape_.bytes);
  }

  void copy_back() {
    if (original_) return copy_changes_back();
    if (!is_written_) return;
    for_each_run(shape_, [&](MPI_Count offset, MPI_Count position) {
      copy_run(section_ + offset, &copy_[position], shape_.run);
    });
  }

 private:
  /// While a request is pending, the program may change the elements that the operation leaves out.
  void copy_changes_back() {
    for_each_run(shape_, [&](MPI_Count offset, MPI_Count position) {
      for (MPI_Count i = 0; i < shape_.run; ++i)
        if (copy_[position + i] != original_[position + i])
          section_[offset + i] = original_[position + i] = copy_[position + i];
    });
  }

  std::byte *section_;
  Shape shape_;
  bool is_written_;
  std::unique_ptr<std::byte[]> copy_;
  std::unique_ptr<std::byte[]> original_;
};

}  // namespace

struct Copies {
  std::vector<Copy> sections;
};

struct WatchedCopies {
  struct Entry {
    const int *variable;  ///< Becomes MPI_REQUEST_NULL when the request ends.
    int request;
    Copies *copies;
  };
  std::vector<Entry> entries;
};

std::atomic<int> staged_request_count{0};

namespace {

struct StagedRequests {
  std::mutex mutex;
  std::unordered_map<int, std::unique_ptr<Copies>> copies;
};

/// Never destroyed, since a program may call MPI from its own exit handlers.
StagedRequests &staged_requests() {
  static StagedRequests &instance = *new StagedRequests;
  return instance;
}

void forget(const WatchedCopies::Entry &entry) {
  StagedRequests &staged = staged_requests();
  const std::lock_guard lock(staged.mutex);
  staged.copies.erase(entry.request);
  staged_request_count.fetch_sub(1, std::memory_order_relaxed);
}

bool is_complete(MPI_Request request) {
  int flag = 0;
  return PMPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS && flag != 0;
}

}  // namespace

Staging::~Staging() { delete copies_; }

void *Staging::add(const CFI_cdesc_t *array, Use use) {
  if (!has_gaps(array)) return array->base_addr;
  if (copies_ == nullptr) copies_ = new Copies;
  return copies_->sections.emplace_back(array, use, lifetime_).address();
}

void Staging::copy_back() {
  if (copies_ == nullptr) return;
  for (Copy &copy : copies_->sections) copy.copy_back();
}

void Staging::hand_to(int request) {
  if (copies_ == nullptr) return;
  // Requests that are complete from the start share one number, which therefore cannot be a key.
  if (lifetime_ == Lifetime::request && is_complete(to_handle<MPI_Request>(request)))
    return copy_back();
  StagedRequests &staged = staged_requests();
  const std::lock_guard lock(staged.mutex);
  staged.copies.emplace(request, std::exchange(copies_, nullptr));
  staged_request_count.fetch_add(1, std::memory_order_relaxed);
}

WatchedCopies *RequestWatch::begin(const int *requests, int count, Call call) {
  auto watched = std::make_unique<WatchedCopies>();
  {
    StagedRequests &staged = staged_requests();
    const std::lock_guard lock(staged.mutex);
    for (int i = 0; i < count; ++i)
      if (const auto found = staged.copies.find(requests[i]); found != staged.copies.end())
        watched->entries.push_back({&requests[i], requests[i], found->second.get()});
  }
  if (call == Call::may_complete) return watched.release();
  for (const auto &entry : watched->entries)
    for (Copy &copy : entry.copies->sections) copy.fill();
  return nullptr;
}

void RequestWatch::end(WatchedCopies *watched) {
  const std::unique_ptr<WatchedCopies> owner(watched);
  for (const auto &entry : watched->entries) {
    const auto request = to_handle<MPI_Request>(*entry.variable);
    const bool has_ended = request == MPI_REQUEST_NULL;
    if (has_ended || is_complete(request))
      for (Copy &copy : entry.copies->sections) copy.copy_back();
    if (has_ended) forget(entry);
  }
}

}  // namespace transom::fortran
