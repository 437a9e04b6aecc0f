// How JAX sizes its BFC pool, from xla_client.py and its memory allocation guide.
#include <fmt/format.h>

#include "alloc/bfc.hpp"
#include "core/quantity.hpp"

namespace vramplan::alloc {
namespace {

constexpr double kJaxFraction = 0.75;
constexpr Bytes kJaxLimitGrain = 2 * kMiB;  // measured: its `bytes_limit` is rounded up to this

// Measured on an H100 with JAX 0.11 after a first operation. The high bound adds the libraries that PyTorch loads.
constexpr Overhead kJaxOverhead{32 * kMiB, 32 * kMiB, 344 * kMiB, "measured on an H100 after a first operation"};

enum class JaxBackend { usual, bfc, platform, address, cuda_async };
constexpr Words<JaxBackend, 5> kJaxBackends{"allocator", {"default", "bfc", "platform", "address", "cuda_async"}};

// JAX takes any other word for true, so a mistyped `false` would preallocate.
bool parse_preallocate(std::string_view text) {
  if (text == "false" || text == "False" || text == "0") return false;
  if (text == "true" || text == "True" || text == "1") return true;
  throw InputError(fmt::format("expected true or false, found '{}'", text));
}

}  // namespace

Recipe jax_recipe(Options& options) {
  const std::optional<double> current = options.variable({"XLA_CLIENT_MEM_FRACTION"}, parse_fraction);
  const std::optional<double> older = options.variable({"XLA_PYTHON_CLIENT_MEM_FRACTION"}, parse_fraction);
  if (current && older)
    throw InputError("JAX refuses to have both XLA_CLIENT_MEM_FRACTION and XLA_PYTHON_CLIENT_MEM_FRACTION set");
  const double in_code = options.setting("memory_fraction", parse_fraction).value_or(kJaxFraction);
  const double fraction = current.value_or(older.value_or(in_code));
  const std::optional<Bytes> limit = options.setting("limit", parse_card_size);
  const bool growth_in_code = options.setting("allow_growth", parse_flag).value_or(false);
  const bool growth = !options.variable({"XLA_PYTHON_CLIENT_PREALLOCATE"}, parse_preallocate).value_or(!growth_in_code);
  const auto backend =
      options.variable({"XLA_PYTHON_CLIENT_ALLOCATOR"}, [](std::string_view text) { return kJaxBackends.parse(text); });

  if (backend == JaxBackend::cuda_async && (limit || fraction != kJaxFraction)) {
    throw InputError("a limit or a fraction is simulated only for JAX's own allocator, not for cuda_async");
  }

  const auto make = [=](Upstream& upstream, int) {
    if (backend == JaxBackend::platform || backend == JaxBackend::address) return make_cuda(upstream);
    if (backend == JaxBackend::cuda_async) return make_cuda_async(upstream, kLargestSize);
    const Bytes most = round_up(limit.value_or(share_of(fraction, upstream.total_memory())), kJaxLimitGrain);
    return make_bfc(upstream, {.limit = most, .growth = growth, .maps_regions = true});
  };
  return {.make = make, .title = "JAX", .opens_every_gpu = true, .overhead = kJaxOverhead};
}

}  // namespace vramplan::alloc
