#include "tools/checker/one_sided/datatypes.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "tools/checker/findings.hpp"

namespace transom::checker {
namespace {

constexpr std::size_t most_parts = 1024;
constexpr int most_decoded_types = 1000;
constexpr int most_blocks = 1 << 22;
constexpr std::size_t most_cached_types = 1024;
constexpr std::size_t most_cached_runs = 1 << 20;

using Signature = std::vector<DatatypeFacts::Part>;

/// Transom does not reuse the value of a freed handle, so an entry never goes stale.
struct DatatypeCaches {
  std::unordered_map<MPI_Datatype, Shared<const DatatypeFacts>> facts;
  std::map<std::pair<MPI_Datatype, MPI_Count>, DataShape> shapes;
  std::size_t runs = 0;
};
Lasting<DatatypeCaches> datatype_caches;

MPI_Count size_of(MPI_Datatype datatype) {
  MPI_Count size = 0;
  PMPI_Type_size_c(datatype, &size);
  return size;
}

struct Envelope {
  explicit Envelope(MPI_Datatype datatype) {
    PMPI_Type_get_envelope_c(datatype, &integers, &addresses, &counts, &datatypes, &combiner);
  }

  MPI_Count integers = 0;
  MPI_Count addresses = 0;
  MPI_Count counts = 0;
  MPI_Count datatypes = 0;
  int combiner = MPI_COMBINER_NAMED;
};

/// False if the signature becomes too long.
bool append_repeats(Signature &whole, const Signature &period, MPI_Count bytes) {
  for (std::size_t at = 0; bytes > 0 && whole.size() <= most_parts; at = (at + 1) % period.size()) {
    const MPI_Count taken = period.size() == 1 ? bytes : std::min(bytes, period[at].bytes);
    if (whole.empty() || whole.back().basic != period[at].basic)
      whole.push_back({period[at].basic, 0});
    whole.back().bytes += taken;
    bytes -= taken;
  }
  return bytes == 0;
}

Signature signature_of(MPI_Datatype datatype, int &budget) {
  const Envelope envelope(datatype);
  if (envelope.combiner == MPI_COMBINER_NAMED) return {{datatype, size_of(datatype)}};
  if (envelope.datatypes == 0 || --budget < 0) return {};
  std::vector<int> integers(envelope.integers);
  std::vector<MPI_Aint> addresses(envelope.addresses);
  std::vector<MPI_Count> counts(envelope.counts);
  std::vector<MPI_Datatype> parts(envelope.datatypes);
  PMPI_Type_get_contents_c(datatype, envelope.integers, envelope.addresses, envelope.counts,
                           envelope.datatypes, integers.data(), addresses.data(), counts.data(),
                           parts.data());
  Signature whole;
  if (envelope.combiner != MPI_COMBINER_STRUCT) whole = signature_of(parts[0], budget);
  for (std::size_t at = 0; envelope.combiner == MPI_COMBINER_STRUCT && at < parts.size(); ++at) {
    const MPI_Count bytes =
        size_of(parts[at]) * (counts.empty() ? integers[at + 1] : counts[at + 1]);
    if (bytes == 0) continue;
    const Signature period = signature_of(parts[at], budget);
    if (period.empty() || !append_repeats(whole, period, bytes)) {
      whole.clear();
      break;
    }
  }
  for (MPI_Datatype &part : parts) {
    if (Envelope(part).datatypes != 0) PMPI_Type_free(&part);
  }
  return whole;
}

/// Packed data may hold anything, and a pair matches its two parts.
bool matches_others(MPI_Datatype basic) {
  const std::array lenient{MPI_PACKED,   MPI_FLOAT_INT,      MPI_DOUBLE_INT, MPI_LONG_INT,
                           MPI_2INT,     MPI_SHORT_INT,      MPI_2REAL,      MPI_2DOUBLE_PRECISION,
                           MPI_2INTEGER, MPI_LONG_DOUBLE_INT};
  return std::ranges::count(lenient, basic) != 0;
}

std::optional<DataShape> list_shape(MPI_Datatype datatype, MPI_Count bytes) {
  std::vector<MPI_Count> offsets;
  std::vector<MPI_Count> lengths;
  int blocks = 0;
  int code = MPI_ERR_TRUNCATE;
  for (int room = 4; code == MPI_ERR_TRUNCATE && room <= most_blocks; room *= 16) {
    offsets.resize(room);
    lengths.resize(room);
    code = PMPIX_Type_list_blocks(datatype, bytes, room, offsets.data(), lengths.data(), &blocks);
  }
  if (code == MPI_ERR_TRUNCATE) note_limit("transfers of millions of blocks are not checked");
  if (code != MPI_SUCCESS) return std::nullopt;

  const MPI_Count lowest = *std::min_element(offsets.begin(), offsets.begin() + blocks);
  std::vector<Run> runs(blocks);
  for (int at = 0; at < blocks; ++at) {
    const auto first = static_cast<std::uint64_t>(offsets[at] - lowest);
    runs[at] = {first, first + lengths[at]};
  }
  std::ranges::sort(runs, {}, &Run::first);
  bool names_bytes_twice = false;
  std::size_t last = 0;
  for (const Run run : std::span(runs).subspan(1)) {
    names_bytes_twice = names_bytes_twice || run.first < runs[last].end;
    if (run.first > runs[last].end) runs[++last] = run;
    runs[last].end = std::max(runs[last].end, run.end);
  }
  runs.resize(last + 1);
  return DataShape{Shape::of_runs(std::move(runs)).moved_by(lowest), names_bytes_twice};
}

}  // namespace

Shared<const DatatypeFacts> facts_of(MPI_Datatype datatype) {
  auto &cache = datatype_caches->facts;
  if (const auto found = cache.find(datatype); found != cache.end()) return found->second;
  MPI_Count size = 0;
  std::array<MPI_Count, 3> unused{};
  if (PMPIX_Type_measure(datatype, &size, &unused[0], &unused[1], &unused[2]) != MPI_SUCCESS)
    return {};
  if (cache.size() >= most_cached_types) cache.clear();
  int budget = most_decoded_types;
  return cache[datatype] =
             Shared<const DatatypeFacts>::make({size, signature_of(datatype, budget)});
}

std::optional<DataShape> shape_of(MPI_Datatype datatype, MPI_Count bytes) {
  auto &cache = datatype_caches->shapes;
  if (const auto found = cache.find({datatype, bytes}); found != cache.end()) return found->second;
  std::optional<DataShape> made = list_shape(datatype, bytes);
  if (!made) return made;
  if (cache.size() >= most_cached_types || datatype_caches->runs > most_cached_runs) {
    cache.clear();
    datatype_caches->runs = 0;
  }
  if (made->shape.layout) datatype_caches->runs += made->shape.layout->runs.size();
  return cache[{datatype, bytes}] = *made;
}

std::optional<std::pair<MPI_Datatype, MPI_Datatype>> find_mismatch(const DatatypeFacts &one,
                                                                   const DatatypeFacts &other,
                                                                   MPI_Count bytes) {
  if (one.signature.empty() || other.signature.empty()) return std::nullopt;
  Signature left;
  Signature right;
  append_repeats(left, one.signature, bytes);
  append_repeats(right, other.signature, bytes);
  for (std::size_t at = 0; at < std::min(left.size(), right.size()); ++at) {
    MPI_Datatype a = left[at].basic;
    MPI_Datatype b = right[at].basic;
    if (a == b && left[at].bytes == right[at].bytes) continue;
    // The shorter part has ended, unless the signature was cut short there.
    if (a == b && at + 1 >= most_parts) break;
    if (a == b && left[at].bytes < right[at].bytes) a = left[at + 1].basic;
    if (a == b) b = right[at + 1].basic;
    if (matches_others(a) || matches_others(b)) break;
    return std::pair(a, b);
  }
  return std::nullopt;
}

std::string name_of(MPI_Datatype datatype) {
  std::array<char, MPI_MAX_OBJECT_NAME> name{};
  int length = 0;
  PMPI_Type_get_name(datatype, name.data(), &length);
  return name.data();
}

}  // namespace transom::checker
