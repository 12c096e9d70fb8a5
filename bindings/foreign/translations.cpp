#include "foreign/translations.hpp"

namespace transom::foreign {

int value_in(std::span<const Pair> pairs, int value) {
  bool has_standard_meaning = false;
  for (const Pair pair : pairs) {
    if (pair.foreign == value) return pair.standard;
    has_standard_meaning |= pair.standard == value;
  }
  return has_standard_meaning ? shim::escaped(value) : value;
}

int value_out(std::span<const Pair> pairs, int value) {
  for (const Pair pair : pairs)
    if (pair.standard == value) return pair.foreign;
  return shim::unescaped(value);
}

constinit std::array<Object, 1024> object_slots{};

static Object &slot_for(const void *address) {
  std::size_t index = object_slot_of(address);
  while (object_slots[index].address != nullptr && object_slots[index].address != address) {
    index = (index + 1) % object_slots.size();
  }
  return object_slots[index];
}

void register_objects(std::span<const Object> objects) {
  for (const Object &object : objects) slot_for(object.address) = object;
}

std::uintptr_t find_object(const void *address) {
  const Object &slot = slot_for(address);
  if (slot.address == address) return slot.standard;
  const auto bits = reinterpret_cast<std::uintptr_t>(address);
  return bits < first_dynamic_handle ? bits + shim::misplaced_handle : bits;
}

void *address_of(std::span<const Object> objects, std::uintptr_t standard) {
  const auto found = std::ranges::find(objects, standard, &Object::standard);
  return const_cast<void *>(found != objects.end() ? found->address : nullptr);
}

}  // namespace transom::foreign
