#pragma once

#include <functional>

#include "core/bytes.hpp"

namespace vramplan::plan {

using ProgressSink = std::function<void(Count done, Count total)>;

// Calls `work` for each index, on all cores. After an exception no more is started, and the lowest index's is thrown.
// `progress` is called on the caller's thread.
void for_each_index(Count count, const std::function<void(std::size_t)>& work, const ProgressSink& progress = nullptr);

}  // namespace vramplan::plan
