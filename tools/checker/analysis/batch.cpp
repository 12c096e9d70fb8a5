#include "tools/checker/analysis/batch.hpp"

#include <cstring>

namespace transom::checker {
namespace {

enum class Item : std::uint64_t { access, clock, source, layout, forget_layouts };

/// Past this, the reader is told to forget its layouts.
constexpr std::size_t most_known_runs = 1 << 15;

struct PlainAccess {
  Item item = Item::access;
  std::uint64_t source;
  Circumstances circumstances;
  Run hull;
  std::uint64_t digest;
};

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + 7) / 8; }

void put_bytes(Words &words, const void *bytes, std::size_t size) {
  const std::size_t at = words.size();
  words.resize(at + words_for(size));
  if (size != 0) std::memcpy(&words[at], bytes, size);
}

template <class Value>
void put_value(Words &words, const Value &value) {
  put_bytes(words, &value, sizeof value);
}

template <class List>
void put_list(Words &words, const List &list) {
  words.push_back(list.size());
  put_bytes(words, list.data(), list.size() * sizeof list[0]);
}

class WordStream {
 public:
  explicit WordStream(const Words &words) : rest_(words) {}

  bool is_done() const { return rest_.empty(); }
  Item next_item() const { return Item{rest_[0]}; }

  template <class Value>
  Value value() {
    Value value{};
    copy_to(&value, sizeof value);
    return value;
  }

  template <class List>
  List list() {
    List list(value<std::uint64_t>(), typename List::value_type{});
    copy_to(list.data(), list.size() * sizeof list[0]);
    return list;
  }

  std::span<const Tick> ticks() {
    const auto count = value<std::uint64_t>();
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

 private:
  void copy_to(void *bytes, std::size_t size) {
    std::memcpy(bytes, rest_.data(), size);
    rest_ = rest_.subspan(words_for(size));
  }

  std::span<const std::uint64_t> rest_;
};

}  // namespace

void BatchWriter::introduce(const Source &source, Words &words) {
  if (source.number >= known_sources_.size()) known_sources_.resize(source.number + 1);
  if (known_sources_[source.number]) return;
  known_sources_[source.number] = true;
  put_value(words, Item::source);
  put_value(words, source.number);
  put_value(words, source.traits);
  put_list(words, source.action);
  put_list(words, source.location);
}

void BatchWriter::introduce(const Layout &layout, Words &words) {
  if (known_layouts_.contains(layout.digest)) return;
  if (known_runs_ > most_known_runs) {
    put_value(words, Item::forget_layouts);
    known_layouts_.clear();
    known_runs_ = 0;
  }
  known_layouts_.insert(layout.digest);
  known_runs_ += layout.runs.size();
  put_value(words, Item::layout);
  put_list(words, layout.runs);
}

Words BatchWriter::write(std::span<const Access> accesses) {
  Words words;
  words.reserve(2 * accesses.size() * words_for(sizeof(PlainAccess)));
  const Clock *known = nullptr;
  for (const Access &access : accesses) {
    const Layout *layout = access.shape.layout.get();
    introduce(*access.source, words);
    if (layout != nullptr) introduce(*layout, words);
    if (std::exchange(known, access.known.get()) != access.known.get()) {
      put_value(words, Item::clock);
      put_list(words, known->ticks());
    }
    put_value(words, PlainAccess{Item::access, access.source->number, access.circumstances,
                                 access.shape.hull, layout != nullptr ? layout->digest : 0});
  }
  return words;
}

void BatchReader::read(const Words &words, FunctionRef<void(const Access &)> take) {
  Access access;
  for (WordStream stream(words); !stream.is_done();) {
    if (stream.next_item() == Item::access) {
      const auto plain = stream.value<PlainAccess>();
      access.source = &sources_[plain.source];
      access.circumstances = plain.circumstances;
      access.shape = {plain.hull,
                      plain.digest != 0 ? layouts_.at(plain.digest) : Shared<const Layout>()};
      take(access);
      continue;
    }
    const auto item = stream.value<Item>();
    if (item == Item::clock) {
      access.known = Shared<Clock>::make(Clock(stream.ticks()));
    } else if (item == Item::source) {
      const auto number = stream.value<std::uint32_t>();
      if (number >= sources_.size()) sources_.resize(number + 1);
      sources_[number] = {number, stream.value<Source::Traits>(), stream.list<std::string>(),
                          stream.list<std::string>()};
    } else if (item == Item::layout) {
      const auto layout = Shared<const Layout>::make(Layout(stream.list<std::vector<Run>>()));
      layouts_[layout->digest] = layout;
    } else {
      layouts_.clear();
    }
  }
}

}  // namespace transom::checker
