#include "read/imported_trace.hpp"

#include <fmt/format.h>

namespace vramplan::read {

TraceWriter::TraceWriter(AllocatorKind allocator, const std::string& variable)
    : csv_(fmt::format("# version: 1\n# level: requests\n# allocator: {}\n{}op,id,bytes,stream,status,reserved,name\n",
                       kAllocatorKinds[allocator],
                       variable.empty() ? "" : fmt::format("# env: {}\n", printable(variable)))) {}

void TraceWriter::allocate(const std::string& address, Bytes bytes, std::int64_t stream, bool refused,
                           std::string_view name) {
  if (bytes < 0 || bytes > kLargestSize)
    throw InputError(fmt::format("an allocation of {} bytes cannot be real", bytes));
  if (!refused) free(address);
  const int number = streams_.try_emplace(stream, static_cast<int>(streams_.size())).first->second;
  csv_ +=
      fmt::format("alloc,b{},{},{},{},{},{}\n", allocations_, bytes, number, refused ? "oom" : "ok", reserved_, name);
  if (!refused) {
    live_[address] = {allocations_, bytes};
    peak_ = std::max(peak_, live_bytes_ = checked_add(live_bytes_, bytes));
  }
  ++allocations_;
}

bool TraceWriter::free(const std::string& address) {
  const auto block = live_.extract(address);
  if (block.empty()) return false;
  live_bytes_ -= block.mapped().second;
  csv_ += fmt::format("free,b{},,,ok,{},\n", block.mapped().first, reserved_);
  return true;
}

void TraceWriter::release() { csv_ += fmt::format("release,,,,ok,{},\n", reserved_); }

ImportedTrace TraceWriter::finish(Names notes) {
  return {std::move(csv_),
          std::move(notes),
          {{"allocations", allocations_}, {"peak_bytes", peak_}, {"live_at_end_bytes", live_bytes_}}};
}

}  // namespace vramplan::read
