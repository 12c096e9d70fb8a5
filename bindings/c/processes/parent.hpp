#pragma once

namespace transom::shim {

/// Gives a spawned job's intercommunicator its handle.
void publish_parent();

}  // namespace transom::shim
