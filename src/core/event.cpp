#include "core/event.hpp"

#include <fmt/format.h>

namespace vramplan {

Occupancy Occupancy::of(const Kernel& kernel, Count resident_blocks) {
  const Count blocks = kernel.grid ? kernel.grid->volume() : resident_blocks;
  const Count threads = kernel.threads.value_or(checked_multiply(blocks, kernel.block.volume()));
  return {blocks, threads, std::min(threads, resident_blocks * kernel.block.volume())};
}

std::string Place::describe() const {
  Names enclosing;
  for (const Frame& frame : frames) {
    enclosing.push_back(frame.iteration ? fmt::format("{} {}", frame.name, *frame.iteration) : std::string(frame.name));
  }
  return enclosing.empty() ? std::string(action) : fmt::format("{} ({})", action, join(enclosing, ", "));
}

}  // namespace vramplan
