#include "processes/keyed_hash.hpp"

#include <bit>

namespace transom::processes {
namespace {

struct SipState {
  std::uint64_t v0, v1, v2, v3;

  void mix(int rounds) {
    for (; rounds > 0; --rounds) {
      v0 += v1;
      v2 += v3;
      v1 = std::rotl(v1, 13) ^ v0;
      v3 = std::rotl(v3, 16) ^ v2;
      v0 = std::rotl(v0, 32) + v3;
      v2 += v1;
      v1 = std::rotl(v1, 17) ^ v2;
      v3 = std::rotl(v3, 21) ^ v0;
      v2 = std::rotl(v2, 32);
    }
  }

  void absorb(std::uint64_t word) {
    v3 ^= word;
    mix(2);
    v0 ^= word;
  }

  std::uint64_t squeeze() {
    mix(4);
    return v0 ^ v1 ^ v2 ^ v3;
  }
};

}  // namespace

Bits128 keyed_hash(Bits128 key, std::string_view message) {
  SipState state{key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d ^ 0xee,
                 key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
  std::uint64_t word = 0;
  for (std::size_t at = 0; at < message.size(); ++at) {
    word |= std::uint64_t{static_cast<unsigned char>(message[at])} << at % 8 * 8;
    if (at % 8 != 7) continue;
    state.absorb(word);
    word = 0;
  }
  state.absorb(word | std::uint64_t{message.size()} << 56);
  state.v2 ^= 0xee;
  const std::uint64_t first = state.squeeze();
  state.v1 ^= 0xdd;
  return {first, state.squeeze()};
}

}  // namespace transom::processes
