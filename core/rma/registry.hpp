#pragma once

#include <cstdint>

namespace transom::rma {

class Window;

/// Finds the window that a message is for. Everything here needs the engine lock.
namespace registry {

void start();
std::uint32_t add(Window &window);
void remove(std::uint32_t id);

}  // namespace registry
}  // namespace transom::rma
