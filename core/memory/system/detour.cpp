// x86-64 machine code. On other processors the threads cannot be stopped, so none of it runs.
#include "memory/system/detour.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "memory/system/raw_call.hpp"

namespace transom::memory {
namespace {

using Code = std::uint8_t;

constexpr Code near_jump = 0xe9;
constexpr std::size_t near_jump_size = 5;
constexpr std::array<Code, 4> branch_target_mark{0xf3, 0x0f, 0x1e, 0xfa};
constexpr std::array<Code, 6> far_jump{0xff, 0x25, 0, 0, 0, 0};

/// A near jump reaches only 2 GiB, so it goes to one of these, close to the function.
struct Stub {
  std::array<Code, 16> to_replacement;
  /// The instructions that the jump displaced, and a jump to the rest.
  std::array<Code, 48> original;
};

Stub *stubs = nullptr;

Code *start_of(const Detour &detour) {
  auto *code = static_cast<Code *>(detour.function);
  const bool is_marked = std::equal(branch_target_mark.begin(), branch_target_mark.end(), code);
  return is_marked ? code + branch_target_mark.size() : code;
}

/// A jump, a breakpoint, or the load of an address to jump to.
bool is_diverted_by_another(const Code *code) {
  return code[0] == near_jump || code[0] == 0xcc || (code[0] == 0xff && code[1] == 0x25) ||
         (code[0] == 0x48 && code[1] == 0xb8) || (code[0] == 0x49 && code[1] == 0xbb);
}

/// The length of an instruction of a usual prologue that works at any address, or else zero.
std::size_t movable_length(const Code *code) {
  const Code *at = code;
  if (*at == 0x64) ++at;
  const bool is_wide = (*at & 0xf8) == 0x48;
  if ((*at & 0xf0) == 0x40) ++at;
  const Code operation = *at++;
  const std::size_t length = at - code;
  const bool is_between_registers = at[0] >> 6 == 3;
  if ((operation & 0xf8) == 0x50) return length;
  if ((operation & 0xf8) == 0xb8) return is_wide ? 0 : length + 4;
  if (operation == 0x8b && (at[0] & 0xc7) == 0x04 && at[1] == 0x25) return length + 6;
  if (!is_between_registers) return 0;
  if (operation == 0x89 || operation == 0x8b || operation == 0x31 || operation == 0x85) {
    return length + 1;
  }
  if (operation == 0x83) return length + 2;
  return operation == 0x81 || operation == 0xc7 ? length + 5 : 0;
}

/// How many bytes of whole instructions the jump covers.
std::optional<std::size_t> displaced_length(const Code *code) {
  std::size_t total = 0;
  while (total < near_jump_size) {
    const std::size_t length = movable_length(code + total);
    if (length == 0) return {};
    total += length;
  }
  return total;
}

void write_far_jump(Code *at, const void *to) {
  std::memcpy(std::copy(far_jump.begin(), far_jump.end(), at), &to, sizeof to);
}

std::array<Code, near_jump_size> jump_from(const Code *at, const Stub &stub) {
  std::array<Code, near_jump_size> jump{near_jump};
  const auto distance = static_cast<std::int32_t>(address_of(&stub) - address_of(at + jump.size()));
  std::memcpy(&jump[1], &distance, sizeof distance);
  return jump;
}

Stub *map_stubs_near(std::uint64_t address) {
  constexpr std::int64_t step = 1 << 20;
  constexpr std::int64_t reach = 2000 * step;
  // Below first, since the stack grows into what lies above.
  for (const std::int64_t direction : {-step, step}) {
    for (std::int64_t distance = direction; std::abs(distance) < reach; distance += direction) {
      const std::uint64_t page = raw_anonymous(round_down(address, step) + distance, page_size());
      if (std::abs(static_cast<std::int64_t>(page - address)) < reach) {
        return reinterpret_cast<Stub *>(pointer_to(page));
      }
      if (page != 0) raw_unmap({page, page + page_size()});
    }
  }
  return nullptr;
}

const char *objection_to_detour(const Detour &detour, StoppedThreads threads) {
  const Code *start = start_of(detour);
  if (is_diverted_by_another(start)) return "another library has hooked the C library's calls";
  if (detour.original != nullptr && !displaced_length(start)) {
    return "this build of the C library cannot be hooked";
  }
  for (const StoppedThread &thread : threads) {
    const std::uint64_t lead = next_instruction_of(thread) - address_of(start);
    if (lead > 0 && lead < near_jump_size) return "a thread was entering the C library";
  }
  return nullptr;
}

}  // namespace

const char *divert(std::span<const Detour> detours, StoppedThreads threads) {
  constexpr const char *denied = "the system does not let the C library's calls be hooked";
  Pages text{UINT64_MAX, 0};
  for (const Detour &detour : detours) {
    if (const char *objection = objection_to_detour(detour, threads)) return objection;
    const Pages pages = Pages::under(address_of(start_of(detour)), near_jump_size);
    text = {std::min(text.first, pages.first), std::max(text.end, pages.end)};
  }
  stubs = map_stubs_near(text.first);
  if (stubs == nullptr) return denied;
  for (Stub *stub = stubs; const Detour &detour : detours) {
    write_far_jump(stub->to_replacement.data(), detour.replacement);
    if (detour.original != nullptr) {
      const Code *start = start_of(detour);
      const std::size_t length = *displaced_length(start);
      Code *copy = std::ranges::copy(branch_target_mark, stub->original.data()).out;
      write_far_jump(std::copy_n(start, length, copy), start + length);
      *detour.original = stub->original.data();
    }
    ++stub;
  }
  const Pages stub_page = Pages::under(address_of(stubs), 1);
  if (raw_protect(stub_page, PROT_READ | PROT_EXEC) != 0 ||
      raw_protect(text, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    raw_unmap(stub_page);
    return denied;
  }
  for (const Stub *stub = stubs; const Detour &detour : detours) {
    std::ranges::copy(jump_from(start_of(detour), *stub++), start_of(detour));
  }
  raw_protect(text, PROT_READ | PROT_EXEC);
  return nullptr;
}

bool are_diverted(std::span<const Detour> detours) {
  const Stub *stub = stubs;
  return std::ranges::all_of(detours, [&](const Detour &detour) {
    const auto jump = jump_from(start_of(detour), *stub++);
    return std::equal(jump.begin(), jump.end(), start_of(detour));
  });
}

}  // namespace transom::memory
