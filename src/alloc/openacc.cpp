// NVHPC's OpenACC runtime. It is closed source, so this follows what its users report.
#include <fmt/format.h>

#include "alloc/options.hpp"
#include "alloc/segment_pool.hpp"
#include "core/quantity.hpp"

namespace vramplan::alloc {
namespace {

// Not measured: a page for its own variables, up to the device runtime's reserve for assert.
constexpr Overhead kOpenAccOverhead{2 * kMiB, 0, 92 * kMiB, "inferred"};

// Freed blocks are kept for a request of the same size, and go back to the driver only when it runs out.
class OpenAcc final : public SegmentPool {
 public:
  using SegmentPool::SegmentPool;

  Block* allocate(Bytes size, int /*stream*/) override {
    Block* block = free_.best_fit(size);
    if (block == nullptr || block->size != size) block = grow(free_, size);
    if (block == nullptr) {
      release();
      block = grow(free_, size);
    }
    return hand_out(block, size);
  }

  void release() override { drop_whole_segments(free_); }

 private:
  FreeList free_{blocks_, Ties::lowest_address};
};

Names spellings_of(std::string_view variable) {
  Names names;
  for (const std::string_view prefix : {"NV_ACC_", "NVCOMPILER_ACC_", "PGI_ACC_"})
    names.push_back(fmt::format("{}{}", prefix, variable));
  return names;
}

// Bytes, or a number with K, M or G and perhaps a B, all binary.
Bytes parse_acc_size(std::string_view text) {
  std::string_view rest = text;
  const Number number = take_number(rest);
  const std::string unit = to_lower(trim(rest));
  if (unit.empty() || unit == "b") return to_size(number);
  const std::size_t power = std::string_view("kmg").find(unit[0]);
  if (power == std::string_view::npos || (unit.size() > 1 && unit.substr(1) != "b" && unit.substr(1) != "ib")) {
    throw InputError(fmt::format("expected bytes, or a size such as 64MB or 9G, found '{}'", text));
  }
  return to_size(number * Number(kKiB << (10 * power)));
}

}  // namespace

Recipe openacc_recipe(Options& options) {
  const bool caches = options.variable(spellings_of("MEM_MANAGE"), parse_flag).value_or(true);
  Recipe recipe{.title = "OpenACC",
                .overhead = kOpenAccOverhead,
                .stack_limit = options.variable(spellings_of("CUDA_STACKSIZE"), parse_acc_size),
                .heap_limit = options.variable(spellings_of("CUDA_HEAPSIZE"), parse_acc_size)};
  recipe.make = [caches](Upstream& upstream, int) {
    return caches ? std::make_unique<OpenAcc>(upstream) : make_cuda(upstream);
  };
  if (const Bytes stack = recipe.stack_limit.value_or(kKiB); stack > 0 && stack < kKiB) {
    recipe.warnings.push_back(fmt::format(
        "NV_ACC_CUDA_STACKSIZE={0} is {0} bytes for each thread, less than the default of 1,024; was {0} MB meant? "
        "No stack can be that large: the most is 511 KiB, and it is reserved for every thread that the card can run",
        stack));
  }
  return recipe;
}

}  // namespace vramplan::alloc
