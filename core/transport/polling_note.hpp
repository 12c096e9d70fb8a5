#pragma once

namespace transom::transport {

/// For each poll that found nothing to do. A thread that spins on short calls never waits within
/// one, so this tells the launcher's hang report about it.
void note_idle_poll();

}  // namespace transom::transport
