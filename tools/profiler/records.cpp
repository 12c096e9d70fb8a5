#include "tools/profiler/records.hpp"

#include <algorithm>

#include "base/sites/source_lines.hpp"
#include "base/text.hpp"
#include "base/tool_records.hpp"
#include "tools/info.hpp"
#include "tools/profiler/json.hpp"
#include "tools/profiler/recorder.hpp"
#include "tools/record_file.hpp"

namespace transom::profiler {
namespace {

using tools::RecordFile;

/// Those with the most time.
constexpr std::size_t most_sites = 100;

/// {"MPI_Put": [calls, bytes, nanoseconds], ...}. It adds the calls to `all_calls`.
std::string tallies_json(std::span<const Tally> tallies, std::uint64_t &all_calls) {
  std::string list = "{";
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    const Tally &tally = tallies[index];
    if (tally.calls == 0) continue;
    all_calls += tally.calls;
    add_item(list, text(json_string(function_names.at(index)), ":[", tally.calls, ',', tally.bytes,
                        ',', tally.time, ']'));
  }
  return list + '}';
}

std::string label_of(const WindowIdentity &identity) {
  if (!identity.name.empty()) return identity.name;
  return identity.number > 0 ? text("(window ", identity.number, ')') : "(later unnamed windows)";
}

std::string windows_json(std::uint64_t &all_calls) {
  const auto &rows = summarise_windows();
  for (Recorder &recorder : all_recorders()) recorder.settle_windows();
  std::string list = "[";
  for (const auto &[identity, summary] : rows) {
    add_item(list, text(R"({"name":)", json_string(label_of(identity)), R"(,"flavor":)",
                        json_string(identity.flavor), R"(,"route":)", json_string(identity.route),
                        R"(,"reason":)", json_string(summary.reason), R"(,"instances":)",
                        summary.instances, R"(,"bytes":)", summary.largest_bytes, R"(,"calls":)",
                        tallies_json(summary.tallies, all_calls), '}'));
  }
  return list + ']';
}

std::string other_calls_json(std::uint64_t &all_calls) {
  Tallies sum;
  for (const Recorder &recorder : all_recorders()) {
    for (std::size_t index = 0; index < sum.size(); ++index) {
      Tally copy = recorder.tallies[index];
      sum[index].absorb(copy);
    }
  }
  return tallies_json(sum, all_calls);
}

/// {"put": [[peer, operations, amount], ...], ...}
std::string flows_json(int ranks) {
  std::string kinds = "{";
  for (std::size_t kind = 0; kind < traffic_names.size(); ++kind) {
    std::string list = "[";
    for (int peer = 0; peer < ranks; ++peer) {
      Flow sum;
      for (const Recorder &recorder : all_recorders()) {
        sum.operations += recorder.flows[peer][kind].operations;
        sum.amount += recorder.flows[peer][kind].amount;
      }
      if (sum.operations > 0)
        add_item(list, text('[', peer, ',', sum.operations, ',', sum.amount, ']'));
    }
    add_item(kinds, text(json_string(traffic_names.at(kind)), ':', list, ']'));
  }
  return kinds + '}';
}

/// [[function, line, calls, nanoseconds, prompt calls], ...]
std::string sites_json() {
  std::map<SiteKey, SiteTally> sums;
  for (const Recorder &recorder : all_recorders()) {
    for (const auto &[key, tally] : recorder.sites) {
      SiteTally &sum = sums[key];
      sum = {sum.calls + tally.calls, sum.time + tally.time, sum.prompt + tally.prompt};
    }
  }
  std::vector<std::pair<SiteKey, SiteTally>> rows(sums.begin(), sums.end());
  std::ranges::sort(rows, std::greater(), [](const auto &row) { return row.second.time; });
  rows.resize(std::min(rows.size(), most_sites));
  std::string list = "[";
  for (const auto &[key, tally] : rows) {
    add_item(list, text('[', json_string(function_names.at(static_cast<unsigned>(key.first))), ',',
                        json_string(sites::describe(sites::location_of(key.second))), ',',
                        tally.calls, ',', tally.time, ',', tally.prompt, ']'));
  }
  return list + ']';
}

std::string microseconds(Nanoseconds time) {
  const Nanoseconds size = std::abs(time);
  return text(time < 0 ? "-" : "", size / 1000, '.', text(1000 + size % 1000).substr(1));
}

std::string event_json(const Event &event, const Run &run, int thread) {
  std::string details = "{";
  if (event.window)
    add_item(details, R"("window":)" + json_string(label_of(event.window->row->first)));
  if (event.delivery.peer != Delivery::nobody) {
    add_item(details,
             text(R"("peer":)", event.delivery.peer, R"(,"bytes":)", event.delivery.bytes));
  }
  return text(R"({"ph":"X","name":")", function_names.at(static_cast<unsigned>(event.function)),
              R"(","pid":)", run.rank, R"(,"tid":)", thread, R"(,"ts":)",
              microseconds(event.start + run.trace_offset), R"(,"dur":)",
              microseconds(event.duration), R"(,"args":)", details, "}}");
}

/// Returns how many calls the trace lacks.
std::uint64_t write_events(RecordFile &file, const Run &run, std::uint64_t all_calls) {
  static std::uint64_t written = 0;
  static Nanoseconds last_end = run.start;
  // Perfetto takes thread numbers to be unique across processes.
  int thread = run.rank;
  for (Recorder &recorder : all_recorders()) {
    for (const Event &event : recorder.events) {
      file.add(tool_records::event, event_json(event, run, thread));
      last_end = std::max(last_end, event.start + event.duration);
    }
    written += recorder.events.size();
    recorder.events.clear();
    thread += run.ranks;
  }
  file.add(tool_records::event, text(R"({"ph":"M","name":"process_name","pid":)", run.rank,
                                     R"(,"args":{"name":"rank )", run.rank, R"("}})"));
  if (all_calls > written) {
    file.add(tool_records::event,
             text(R"({"ph":"i","s":"p","name":")", all_calls - written,
                  R"( later calls were dropped","pid":)", run.rank, R"(,"tid":)", run.rank,
                  R"(,"ts":)", microseconds(last_end + run.trace_offset), '}'));
  }
  return all_calls - written;
}

}  // namespace

void write_records(const char *path, const Run &run) {
  const Nanoseconds elapsed = now() - run.start;
  const std::lock_guard guard(registry_mutex);
  std::uint64_t all_calls = 0;
  const std::string windows = windows_json(all_calls);
  const std::string other_calls = other_calls_json(all_calls);
  const std::string command = text(tools::info_value(MPI_INFO_ENV, "command"), ' ',
                                   tools::info_value(MPI_INFO_ENV, "argv"));

  RecordFile file(path);
  const std::uint64_t dropped = run.is_traced ? write_events(file, run, all_calls) : 0;
  file.add(tool_records::totals,
           text(R"({"rank":)", run.rank, R"(,"ranks":)", run.ranks, R"(,"command":)",
                json_string(command), R"(,"elapsed":)", elapsed, R"(,"dropped":)", dropped,
                R"(,"calls":)", other_calls, R"(,"windows":)", windows, R"(,"flows":)",
                flows_json(run.ranks), R"(,"sites":)", sites_json(), R"(,"timedOut":)",
                run.has_timed_out ? "true" : "false", '}'));
  file.add(tool_records::end_of_rank, text(run.rank, ' ', dropped));
  file.flush();
}

}  // namespace transom::profiler
