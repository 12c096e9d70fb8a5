#include "comm/linking.hpp"

#include <algorithm>

#include "base/records.hpp"
#include "comm/basic_collectives.hpp"
#include "comm/collectives.hpp"
#include "comm/protocol.hpp"
#include "transport/introduction.hpp"

namespace transom::comm {
namespace {

// An outcome is one byte for an error class, and then a result or the error's cause.

template <class Step>
std::string outcome_of(Step step) {
  std::optional<Error> fault;
  std::string outcome;
  attempt(fault, [&] { outcome = text('\0', step()); });
  return fault ? text(static_cast<char>(fault->error_class()), fault->what()) : outcome;
}

std::string result_of(const std::string &outcome) {
  const auto error_class = static_cast<ErrorClass>(from_record<char>(outcome));
  if (error_class != ErrorClass::none) throw Error(error_class, outcome.substr(1));
  return outcome.substr(1);
}

Buffer bytes_in(const std::string &bytes) { return {bytes.data(), std::ssize(bytes)}; }

/// Empty except at the root.
std::vector<std::string> gather_strings(Communicator &local, int root, const std::string &mine) {
  Collective collective(local);
  const Scope scope{collective, local};
  const std::size_t length = mine.size();
  std::vector<std::size_t> lengths(local.rank() == root ? local.size() : 0);
  collective.run(gather(scope, {&length, sizeof length},
                        Blocks::adjacent({lengths.data(), sizeof length}), root));
  std::vector<std::string> all(lengths.size());
  std::vector<Buffer> blocks;
  for (std::size_t rank = 0; rank < all.size(); ++rank) {
    all[rank].resize(lengths[rank]);
    blocks.push_back(bytes_in(all[rank]));
  }
  collective.run(gather(scope, bytes_in(mine), Blocks(blocks), root));
  return all;
}

/// Steps that every process of both groups finishes before any takes the next.
class Rounds {
 public:
  Rounds(Communicator &local, int root, Swap swap) : local_(local), root_(root), swap_(swap) {}

  /// Returns the results of the other group's members, and then that of this group's first.
  template <class Step>
  std::vector<std::string> run(Step step) const {
    const std::vector<std::string> outcomes = gather_strings(local_, root_, outcome_of(step));
    std::string verdict;
    if (local_.rank() == root_) verdict = outcome_of([&] { return swap_results(outcomes); });
    std::size_t length = verdict.size();
    broadcast_bytes(local_, &length, sizeof length, root_);
    verdict.resize(length);
    broadcast_bytes(local_, verdict.data(), length, root_);
    return split_records(result_of(verdict));
  }

 private:
  std::string swap_results(const std::vector<std::string> &outcomes) const {
    std::vector<std::string> results;
    const std::string ours = outcome_of([&] {
      for (const std::string &outcome : outcomes) results.push_back(result_of(outcome));
      return join_records(results);
    });
    const std::string theirs = swap_(ours);
    result_of(ours);
    return result_of(theirs) + join_records(std::span(results).first(1));
  }

  Communicator &local_;
  int root_;
  Swap swap_;
};

struct Greeting {
  /// Jobs with different releases may not understand each other's messages.
  std::uint64_t release;
  Context context;
  transport::Contact contact;
};

}  // namespace

CommunicatorPtr link(Communicator &local, int root, Swap swap) {
  const std::uint64_t release = hash_of(TRANSOM_VERSION);
  const Rounds rounds(local, root, swap);
  transport::Introduction introduction(local.group()->job_ranks());
  std::vector<std::string> greetings = rounds.run([&] {
    return to_record(Greeting{release, new_context(), introduction.contact()});
  });
  Context context = from_record<Greeting>(greetings.back()).context;
  greetings.pop_back();

  const std::vector<std::string> cards = rounds.run([&] {
    std::vector<transport::Contact> contacts;
    for (const std::string &greeting : greetings) {
      if (from_record<std::uint64_t>(greeting) != release) {
        fail(ErrorClass::other, "the other job runs another release of Transom than ",
             TRANSOM_VERSION);
      }
      contacts.push_back(from_record<Greeting>(greeting).contact);
    }
    context = std::min(context, from_record<Greeting>(greetings.at(0)).context);
    return introduction.prepare(std::move(contacts));
  });
  rounds.run([&] {
    introduction.connect(cards, add_foreign_peer);
    return "";
  });
  const GroupPtr remote = make_group(introduction.keep());
  require_disjoint(*local.group(), *remote);
  return std::make_shared<Communicator>(local.group(), context, remote);
}

}  // namespace transom::comm
