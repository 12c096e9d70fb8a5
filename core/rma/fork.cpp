// An adopted page may hold the stack frames or the heap that fork() itself uses, so it must be
// private before the fork. All pages are given back, and traffic adopts them again.
#include "rma/fork.hpp"

#include <pthread.h>

#include <mutex>

#include "memory/host_file.hpp"
#include "rma/access_section.hpp"
#include "rma/adoption/pages.hpp"
#include "rma/region.hpp"
#include "transport/engine.hpp"

namespace transom::rma {
namespace {

using transport::EngineLock;

/// Learns that no rank of this host is still inside an operation on a withdrawn route.
class Quiescence final : public transport::Receiver {
 public:
  void request() {
    for (const int peer : transport::ranks_on_this_host()) {
      if (peer == transport::rank()) continue;
      ++awaited_;
      send(peer, Step::question);
    }
  }
  bool is_reached() const { return awaited_ == 0; }

  void receive(const transport::Fragment &fragment) override {
    if (fragment.header_as<Step>() == Step::answer) {
      --awaited_;
      return;
    }
    memory::wait_for_sections();
    send(fragment.source, Step::answer);
  }

 private:
  enum class Step : std::uint8_t { question, answer };

  static void send(int peer, Step step) {
    transport::send({peer, transport::Protocol::quiescence, transport::Urgency::urgent, step});
  }

  std::atomic<int> awaited_{0};
};

Quiescence quiescence;
std::mutex one_fork_at_a_time;

void before_fork() {
  if (!memory::host_file::is_open()) return;
  one_fork_at_a_time.lock();
  {
    const EngineLock lock;
    adoption::set_forking(true);
  }
  transport::wait_until([] { return !adoption::has_pins(); },
                        [] { return text("has returned; fork waits for RDMA transfers"); });
  {
    const EngineLock lock;
    const std::vector<Region *> regions = adopted_regions();
    if (regions.empty()) return;
    for (Region *region : regions) region->withdraw();
    quiescence.request();
  }
  transport::wait_until([] { return quiescence.is_reached(); },
                        [] { return text("has returned; fork waits for the ranks of this host"); });
  const EngineLock lock;
  for (Region *region : adopted_regions())
    region->give_back("the pages were given back for a fork");
}

void after_fork_in_parent() {
  if (!memory::host_file::is_open()) return;
  {
    const EngineLock lock;
    adoption::set_forking(false);
  }
  one_fork_at_a_time.unlock();
}

}  // namespace

void start_guarding_forks() {
  transport::set_receiver(transport::Protocol::quiescence, quiescence);
  pthread_atfork(before_fork, after_fork_in_parent, nullptr);
}

}  // namespace transom::rma
