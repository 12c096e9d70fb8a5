#include "io/hints.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"

namespace transom::io {
namespace {

using Choice = Hints::Choice;

void read_number(HintSource source, const char *key, std::int64_t &number, std::int64_t most,
                 int base = 10) {
  const std::string value = normalised(source(key).value_or(""));
  const char *end = value.data() + value.size();
  std::int64_t parsed = 0;
  if (std::from_chars(value.data(), end, parsed, base).ptr != end || parsed <= 0) return;
  number = std::min(parsed, most);
}

void read_choice(HintSource source, const char *key, Choice &choice) {
  const std::string value = normalised(source(key).value_or(""));
  if (value == "automatic") choice = Choice::automatic;
  if (value == "enable" || value == "true") choice = Choice::enable;
  if (value == "disable" || value == "false") choice = Choice::disable;
}

void read_flag(HintSource source, const char *key, bool &flag) {
  Choice choice = Choice::automatic;
  read_choice(source, key, choice);
  if (choice != Choice::automatic) flag = choice == Choice::enable;
}

}  // namespace

void Hints::update(HintSource source) {
  constexpr std::int64_t gibibyte = 1 << 30;
  read_number(source, "cb_buffer_size", cb_buffer_size, 2 * gibibyte);
  read_number(source, "cb_nodes", cb_nodes, INT32_MAX);
  read_number(source, "striping_unit", striping_unit, gibibyte);
  read_number(source, "striping_factor", striping_factor, INT32_MAX);
  read_number(source, "ind_rd_buffer_size", ind_rd_buffer_size, gibibyte);
  read_number(source, "ind_wr_buffer_size", ind_wr_buffer_size, gibibyte);
  read_number(source, "file_perm", file_perm, 07777, 8);
  read_choice(source, "collective_buffering", buffers_reads);
  read_choice(source, "collective_buffering", buffers_writes);
  read_choice(source, "romio_cb_read", buffers_reads);
  read_choice(source, "romio_cb_write", buffers_writes);
  read_flag(source, "romio_no_indep_rw", is_only_collective);
  if (is_only_collective) buffers_reads = buffers_writes = Choice::enable;
  read_flag(source, "transom_sync_on_close", syncs_on_close);
}

void Hints::merge(const Hints &other) {
  for (const auto number :
       {&Hints::cb_buffer_size, &Hints::cb_nodes, &Hints::striping_unit, &Hints::striping_factor,
        &Hints::ind_rd_buffer_size, &Hints::ind_wr_buffer_size, &Hints::file_perm}) {
    this->*number = std::max(this->*number, other.*number);
  }
  buffers_reads = std::max(buffers_reads, other.buffers_reads);
  buffers_writes = std::max(buffers_writes, other.buffers_writes);
  is_only_collective = is_only_collective || other.is_only_collective;
  syncs_on_close = syncs_on_close || other.syncs_on_close;
}

const char *name(Choice choice) {
  constexpr std::array names{"automatic", "enable", "disable"};
  return names.at(static_cast<std::size_t>(choice));
}

}  // namespace transom::io
