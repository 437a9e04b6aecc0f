// Streams, limits, and the capture of graphs.
#pragma once

#include "preload/standin/session.hpp"

namespace vramplan::standin {

cudaError create_stream(void** stream);
cudaError destroy_stream(void* stream);
cudaError synchronize();

cudaError set_limit(int limit, std::size_t bytes);
cudaError get_limit(std::size_t* bytes, int limit);

cudaError begin_capture(const void* stream);
cudaError end_capture(void** graph);
// A stream joins a capture by waiting for an event that was recorded in it.
void record_event(const void* event, const void* stream);
void wait_for_event(const void* stream, const void* event);
// `id` and `graph` may be null.
cudaError capture_info(const void* stream, int* status, unsigned long long* id, void** graph);
// Whether any stream is being captured. The session's lock is held.
bool is_capturing();
// The graph into which this stream is being captured, or null. With no stream given, any will do.
const void* captured_graph(std::optional<const void*> stream = std::nullopt);

}  // namespace vramplan::standin
