#pragma once

#include "core/event.hpp"

namespace vramplan {

// The same events, kept in memory when they are first asked for, since replaying them costs far less than working them
// out. A run too long to keep is worked out each time. Threads may share the result.
EventSource taped(EventSource source);

}  // namespace vramplan
