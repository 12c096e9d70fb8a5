#pragma once

#include <memory>

namespace transom::rma {

class Window;

/// Local. Call it before the engine delivers a message.
void start();

/// Takes over a window that the program never freed. Other ranks may use it until they too finish.
void abandon(std::shared_ptr<Window> window);

/// Local. Call it after the job's last barrier, once nothing is delivered any more.
void stop();

}  // namespace transom::rma
