#pragma once

#include "core/error.hpp"

namespace vramplan::read {

// A short log whole. Of a longer one, which may be of any size, only the stretches that speak of memory, up to a limit.
struct LogExcerpt {
  SourcePtr source;
  bool cut_short = false;
};
LogExcerpt read_log(const std::string& path);

}  // namespace vramplan::read
