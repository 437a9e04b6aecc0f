// CuPy's default memory pool, from cupy/cuda/memory.pyx.
#include "alloc/options.hpp"
#include "alloc/segment_pool.hpp"
#include "core/quantity.hpp"

namespace vramplan::alloc {
namespace {

constexpr Bytes kCuPyAlignment = 512;

// The high bound is one cuBLAS handle, which the first matrix product makes.
constexpr Overhead kCuPyOverhead{2 * kMiB, 0, 70 * kMiB, "measured on an H100 after an elementwise kernel"};

class CuPy final : public SegmentPool {
 public:
  CuPy(Upstream& upstream, std::optional<Bytes> limit) : SegmentPool(upstream), limit_(limit) {}

  Block* allocate(Bytes size, int stream) override {
    size = round_up(size, kCuPyAlignment);
    // CuPy orders equal blocks by their Python objects' addresses, which change from run to run. The oldest segment
    // stands in for that: no rule beats chance, and this one matches the most recorded traces.
    FreeList& list = lists_.try_emplace(stream, blocks_, Ties::lowest_address).first->second;
    Block* block = list.best_fit(size);
    if (block == nullptr) block = grow(list, size, limit_);
    if (block == nullptr) {
      release();
      block = grow(list, size, limit_);
    }
    return hand_out(block, size);
  }

  void release() override {
    for (auto& [stream, list] : lists_) drop_whole_segments(list);
  }

 private:
  std::optional<Bytes> limit_;
  std::map<int, FreeList> lists_;
};

Allowance parse_cupy_limit(std::string_view text) {
  if (!text.ends_with('%') && text.find_first_not_of("0123456789") != std::string_view::npos) {
    throw InputError("CuPy takes a number of bytes or a percentage, not '" + std::string(text) + "'");
  }
  return Allowance::parse(text);
}

}  // namespace

Recipe cupy_recipe(Options& options) {
  const Allowance from_env = options.variable({"CUPY_GPU_MEMORY_LIMIT"}, parse_cupy_limit).value_or(Allowance());
  const std::optional<double> fraction = options.setting("memory_fraction", parse_fraction);
  const std::optional<Bytes> in_code = options.setting("limit", parse_size);
  const auto make = [=](Upstream& upstream, int) {
    const Bytes total = upstream.total_memory();
    const Bytes limit = in_code.value_or(fraction ? share_of(*fraction, total) : from_env.of(total));
    return std::make_unique<CuPy>(upstream, limit > 0 ? std::optional(limit) : std::nullopt);
  };
  return {.make = make, .title = "CuPy", .real_addresses = false, .overhead = kCuPyOverhead};
}

}  // namespace vramplan::alloc
