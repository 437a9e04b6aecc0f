// Watches PyTorch's own caching allocator, so that the journal has its requests and not just its segments.
//
// The allocator is in libc10_cuda.so, and tells its profiler of each block through functions of libc10.so. The stand-in
// has functions of those names, which listen and pass the call on. The session's lock is held for all but the last.
#pragma once

#include "preload/standin/gpu.hpp"

namespace vramplan::standin {

// False where PyTorch has been told to keep no cache.
bool pool_reports_requests();

// The variables that configure it, as they are at its first use.
void write_pool_variables();

void note_segment(Gpu& gpu, bool refused);
void note_segment_returned(Gpu& gpu);

void note_workspace(const void* block);

// One that is taken only if it can be had. `allowance` is the part that a card may not take, if the rest is known.
void note_borrowed_workspace(const void* block, std::optional<Bytes> allowance);

// From now on some requests may be a few MiB out. That decides whether a cached segment serves, or the pool takes
// another.
void note_inexact_requests();

// PyTorch is choosing a convolution's plan by trying each.
void note_timing_of_plans();

// Code that is told of an event that has not happened. If it is the pool's, that holds a freed block for
// `record_stream`. This one takes the loader's lock, so no other may be held.
void note_wait_by(const void* code);

}  // namespace vramplan::standin
