#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "transport/handover.hpp"
#include "transport/processes.hpp"

namespace transom::transport {

/// What the processes of two groups tell each other first.
struct Contact {
  ProcessName name;
  std::uint64_t host_key;
  std::int32_t local_rank;
  std::int32_t local_ranks;
  /// To its job's shared memory, from a group's first member of each job on each host. Else zeros.
  Handover::Invitation invitation;
};

/// One process's part in making two groups able to reach each other. Every process must finish each
/// step before any takes the next, and all give up together. Call it without the engine lock.
class Introduction {
 public:
  explicit Introduction(std::span<const int> own_group);
  /// Withdraws the other group's processes, unless keep() was called.
  ~Introduction();
  Introduction(const Introduction &) = delete;
  Introduction &operator=(const Introduction &) = delete;

  Contact contact();
  /// Takes the other group's contacts. Returns this process's card, which is empty if it needs no
  /// network to reach them.
  std::string prepare(std::vector<Contact> contacts);
  /// Takes their cards, and puts them in the table. `on_new_peer` runs with the lock held, for each
  /// that the channels did not know.
  void connect(std::span<const std::string> cards, void (*on_new_peer)(int peer));
  /// Their peers. They stay connected at least while this object lives.
  const std::vector<int> &keep();

 private:
  bool is_foreign_neighbour(const Contact &contact) const;

  bool is_giver_;
  bool is_kept_ = false;
  std::uint64_t host_key_ = 0;
  std::unique_ptr<Handover> handover_;
  std::vector<Contact> contacts_;
  std::vector<std::pair<const Contact *, FileDescriptor>> requests_;
  std::vector<int> peers_;
};

}  // namespace transom::transport
