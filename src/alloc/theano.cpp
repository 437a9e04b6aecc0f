// Theano's two pools: CNMeM for the old backend (cnmem.cpp), and libgpuarray's cache (gpuarray_buffer_cuda.c).
#include <algorithm>

#include "alloc/options.hpp"
#include "alloc/segment_pool.hpp"

namespace vramplan::alloc {
namespace {

constexpr float kLargestTheanoShare = 0.95F;

// Not measured. It makes a cuBLAS handle at the start; the high bound adds cuDNN's and a second cuBLAS handle.
constexpr Overhead kTheanoOverhead{68 * kMiB, 0, 142 * kMiB, "inferred from the libraries that it loads"};

struct TheanoConfig {
  bool old_backend = false;
  double preallocate = 0;  // a share of the card up to 1, and MiB above that
  Names warnings;
};

class Theano final : public SegmentPool {
 public:
  Theano(Upstream& upstream, bool cnmem, Bytes initial)
      : SegmentPool(upstream), alignment_(cnmem ? 512 : 64), least_segment_(cnmem ? 0 : 4 * kMiB), initial_(initial) {}

  bool start(bool /*used*/) override { return initial_ == 0 || grow(free_, round_up(initial_, alignment_)) != nullptr; }

  Block* allocate(Bytes size, int /*stream*/) override {
    size = round_up(size, alignment_);
    Block* block = free_.best_fit(size);
    return hand_out(block != nullptr ? block : grow(free_, std::max(size, least_segment_)), size);
  }

 private:
  Bytes alignment_;
  Bytes least_segment_;
  Bytes initial_;
  FreeList free_{blocks_, Ties::lowest_address};
};

TheanoConfig parse_theano_flags(std::string_view text) {
  std::optional<double> cnmem;
  std::optional<double> preallocate;
  std::optional<bool> old_device;
  Names warnings;
  for (const std::string_view flag : split(text, ',')) {
    if (flag.empty()) continue;
    const Setting setting = parse_setting(flag, {});
    if (setting.key == "device") old_device = setting.value.starts_with("gpu");
    if (setting.key == "device" && setting.value.find_first_of("123456789") != std::string::npos) {
      warnings.push_back("THEANO_FLAGS' device=" + setting.value +
                         " does not choose the GPU here; use CUDA_VISIBLE_DEVICES");
    }
    const std::string nearest = suggest(setting.key, {"lib.cnmem", "gpuarray.preallocate", "gpuarray__preallocate"});
    if (nearest.starts_with("did") && nearest.find("'" + setting.key + "'") == std::string::npos) {
      warnings.push_back("THEANO_FLAGS' " + setting.key + " is ignored; " + nearest);
    }
    if (setting.key == "lib.cnmem") cnmem = parse_real(setting.value);
    if (setting.key == "gpuarray.preallocate" || setting.key == "gpuarray__preallocate")
      preallocate = parse_real(setting.value);
  }
  if (cnmem.value_or(0) < 0) throw InputError("lib.cnmem cannot be negative");
  const bool old_backend = old_device.value_or(cnmem && !preallocate);
  const double amount = (old_backend ? cnmem : preallocate).value_or(0);
  if (!(amount * kMiB <= static_cast<double>(kLargestSize))) throw overflow_error();
  return {old_backend, amount, warnings};
}

}  // namespace

Recipe theano_recipe(Options& options) {
  TheanoConfig config = options.variable({"THEANO_FLAGS"}, parse_theano_flags).value_or(TheanoConfig{});
  config.preallocate = options.setting("memory_fraction", parse_fraction).value_or(config.preallocate);
  const auto make = [config](Upstream& upstream, int) -> std::unique_ptr<Allocator> {
    if (config.preallocate < 0 || (config.old_backend && config.preallocate == 0)) return make_cuda(upstream);
    const auto amount = static_cast<float>(config.preallocate);  // Theano works in 32-bit floats
    const float initial = amount > 1
                              ? amount * kMiB
                              : std::min(amount, kLargestTheanoShare) * static_cast<float>(upstream.total_memory());
    return std::make_unique<Theano>(upstream, config.old_backend, static_cast<Bytes>(initial));
  };
  return {.make = make, .title = "Theano", .overhead = kTheanoOverhead, .warnings = config.warnings};
}

}  // namespace vramplan::alloc
