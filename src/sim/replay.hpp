#pragma once

#include "device/profile.hpp"
#include "result/replay.hpp"

namespace vramplan::sim {

// Puts a trace through an allocator that finds `free` bytes on the card. A refused row is marked, and the run goes on.
result::Replay replay(const Trace& trace, const AllocatorChoice& choice, const device::Profile& card, Bytes free);

// What is free on the card once a process has its context and its framework.
Bytes free_for_pool(const AllocatorChoice& choice, const device::Profile& card, Bytes occupied);

}  // namespace vramplan::sim
