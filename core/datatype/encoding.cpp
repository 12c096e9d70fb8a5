#include "datatype/encoding.hpp"

#include <cstring>
#include <unordered_map>

#include "base/error.hpp"

// The encoding is 64-bit words: a header, then each layout once, after the layouts of its parts.
//   header: basic type or -1, lower bound, extent, origin
//   layout: form, count, a stride or each offset, then one part or each part
// A part is the length of a block, or the number of an earlier layout. The last layout is the
// type's.
namespace transom::datatype {
namespace {

constexpr std::int64_t word_bytes = sizeof(std::int64_t);

enum Form : std::int64_t { lists_offsets = 1, lists_parts = 2, nests = 4, all_forms = 7 };

class Encoder {
 public:
  explicit Encoder(const Datatype &type)
      : words_{type.basic() != nullptr ? predefined_index(*type.basic()) : -1, type.lower_bound(),
               type.extent(), type.map().data.origin} {
    struct Frame {
      const Layout *layout;
      std::int64_t next_part;
    };
    PooledVector<Frame> stack{{type.map().data.layout.get(), 0}};
    while (!stack.empty()) {
      const Layout &layout = *stack.back().layout;
      const std::int64_t index = stack.back().next_part++;
      if (layout.is_leaf() || index == parts_listed(layout)) {
        write(layout);
        stack.pop_back();
        if (!stack.empty()) numbers_.emplace(&layout, std::ssize(numbers_));
      } else if (!numbers_.contains(&layout.part(index))) {
        stack.push_back({&layout.part(index), 0});
      }
    }
  }

  std::vector<std::byte> bytes() const {
    const auto all = std::as_bytes(std::span(words_));
    return {all.begin(), all.end()};
  }

 private:
  static std::int64_t parts_listed(const Layout &layout) {
    return layout.starts != nullptr || layout.children != nullptr ? layout.count : 1;
  }

  void write(const Layout &layout) {
    const std::int64_t *offsets = layout.steps.offsets;
    const std::int64_t parts = parts_listed(layout);
    words_.push_back((offsets != nullptr ? lists_offsets : Form{}) |
                     (parts > 1 ? lists_parts : Form{}) | (layout.is_leaf() ? Form{} : nests));
    words_.push_back(layout.count);
    if (offsets != nullptr) {
      words_.insert(words_.end(), offsets, offsets + layout.count);
    } else {
      words_.push_back(layout.steps.stride);
    }
    for (std::int64_t index = 0; index < parts; ++index) {
      words_.push_back(layout.is_leaf() ? layout.size_of_part(index)
                                        : numbers_.at(&layout.part(index)));
    }
  }

  Numbers words_;
  std::unordered_map<const Layout *, std::int64_t> numbers_;
};

/// Builds each layout as a constructor would, so a decoded type has the same invariants.
class Decoder {
 public:
  explicit Decoder(std::span<const std::byte> bytes) : rest_(bytes), total_(bytes.size()) {}

  DatatypePtr type() {
    TypeMap map;
    const std::int64_t basic = word();
    require(basic >= -1 && basic < predefined_index_limit);
    map.basic = predefined_at(static_cast<int>(basic));
    require(basic == -1 || map.basic != nullptr);
    if (map.basic != nullptr) map.signature = map.basic->map().signature;
    // Reductions rely on blocks of whole elements, except for the pairs that have padding.
    if (map.basic != nullptr && map.basic->is_dense()) block_unit_ = map.basic->size();

    const std::int64_t lower_bound = word();
    map.markers = Span{lower_bound, checked_sum(lower_bound, word())};
    map.data.origin = word();
    do {
      layouts_.push_back(layout());
    } while (!rest_.empty());
    map.data.layout = layouts_.back();
    require(map.basic == nullptr || map.data.layout->size % map.basic->size() == 0);

    auto type = make_pooled<Datatype>(std::move(map));
    type->commit();
    return type;
  }

 private:
  void require(bool condition) const {
    if (condition) return;
    fail(ErrorClass::type, "a datatype from another rank is malformed near byte ",
         total_ - rest_.size(), " of ", total_);
  }

  void read(std::int64_t *words, std::int64_t count) {
    require(count * word_bytes <= std::ssize(rest_));
    std::memcpy(words, rest_.data(), count * word_bytes);
    rest_ = rest_.subspan(count * word_bytes);
  }

  std::int64_t word() {
    std::int64_t value = 0;
    read(&value, 1);
    return value;
  }

  std::int64_t block_length(std::int64_t part) const {
    require(part >= 0 && part % block_unit_ == 0);
    return part;
  }

  const LayoutPtr &earlier_layout(std::int64_t part) const {
    require(part >= 0 && part < std::ssize(layouts_));
    return layouts_[part];
  }

  LayoutPtr layout() {
    const std::int64_t form = word();
    const std::int64_t count = word();
    require((form & ~all_forms) == 0 && count > 0);
    if ((form & lists_offsets) == 0) {
      require((form & lists_parts) == 0);
      const std::int64_t stride = word();
      const std::int64_t part = word();
      return repeat(count, stride,
                    form & nests ? earlier_layout(part) : run_of(block_length(part)));
    }
    require(count <= std::ssize(rest_) / word_bytes);
    Numbers offsets(count);
    read(offsets.data(), count);
    if (form == lists_offsets) {
      const std::int64_t length = block_length(word());
      require(offsets.front() == 0 && length != 0);
      return equal_blocks(std::move(offsets), length).layout;
    }
    LayoutBuilder builder;
    std::int64_t part = 0;
    for (std::int64_t index = 0; index < count; ++index) {
      if (index == 0 || (form & lists_parts) != 0) part = word();
      if ((form & nests) != 0) {
        builder.add(offsets[index], earlier_layout(part));
      } else {
        builder.add_block(offsets[index], block_length(part));
      }
    }
    const Placed placed = builder.finish();
    require(placed.origin == 0);
    return placed.layout;
  }

  std::span<const std::byte> rest_;
  std::size_t total_;
  std::int64_t block_unit_ = 1;
  PooledVector<LayoutPtr> layouts_;
};

}  // namespace

std::vector<std::byte> encode(const Datatype &type) { return Encoder(type).bytes(); }

DatatypePtr decode(std::span<const std::byte> bytes) { return Decoder(bytes).type(); }

}  // namespace transom::datatype
