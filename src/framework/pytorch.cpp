// PyTorch: its pool, its cuBLAS workspaces, and its overhead.
#include <fmt/format.h>

#include "core/quantity.hpp"
#include "framework/alloc_conf.hpp"
#include "framework/cublas_workspace.hpp"
#include "framework/libraries.hpp"
#include "framework/options.hpp"

namespace vramplan::framework {
namespace {

// `:SIZE:COUNT[:SIZE:COUNT...]`, in KiB.
Bytes parse_cublas_workspace(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() < 3 || parts.size() % 2 == 0 || !parts[0].empty()) {
    throw InputError(fmt::format("expected :SIZE:COUNT, as in :4096:8, found '{}'", text));
  }
  Bytes total = 0;
  for (std::size_t at = 1; at < parts.size(); at += 2) {
    total = total_size(1, total + total_size(parse_count(parts[at + 1]), total_size(parse_count(parts[at]), kKiB)));
  }
  return total;
}

// Measured on an H100 with PyTorch 2.11, beyond the context and the 92 MiB for device-side asserts: after the first
// kernel, after a backward pass (two cuBLAS handles), and after convolution, FFT and a solver as well.
constexpr Overhead kPyTorchOverhead{130 * kMiB, 0, 252 * kMiB, "measured on an H100 after a backward pass"};

// The same, less the libraries' handles. In the programs of tests/data/dry-run/programs.csv, PyTorch's own kernels took
// no more than the figures for those libraries allow. The high bound is as far above as the other's.
constexpr Overhead kPyTorchKernels{0, 0, 122 * kMiB, "measured on an H100, apart from the libraries"};

// Its pools of streams are made together. Measured: a first torch.cuda.Stream takes 70 MiB, as this many streams do.
constexpr Count kPyTorchStreams = 128;

// From CublasHandlePool.cpp. Up to 2.11 Blackwell has the smaller size too.
Bytes default_cublas_workspace(ComputeCapability capability) {
  const int major = capability.major;
  return major == 9 || major == 10 || major == 12 ? 32 * kMiB : 8'519'680;
}

// What the handles that it has made take beyond the context. The H100's bounds hold on every card.
Overhead overhead_with_handles(ComputeCapability capability, bool trains) {
  Overhead overhead = kPyTorchOverhead;
  if (!trains) overhead.source = "measured on an H100 after a forward pass";
  if (const std::optional<Bytes> fitted = fitted_pytorch_overhead(capability)) {
    overhead.usual = *fitted;
    overhead.source = "the median of public reports from this architecture";
  }
  if (!trains) overhead.usual -= cost_of(Library::cublas, capability).further_handle.value;
  return overhead;
}

// Measured on an H100 with PyTorch 2.11: 1,056 MiB more after a backward pass, and 1,252 after a convolution. An A100
// is reported to take about 0.4 GiB more.
Overhead with_every_kernel(Overhead overhead, ComputeCapability capability) {
  overhead.usual += (is_like_h100(capability) ? 1056 : 410) * kMiB;
  overhead.high += 1252 * kMiB;
  overhead.source = "with every kernel loaded, as CUDA_MODULE_LOADING=EAGER asks";
  return overhead;
}

std::optional<Bytes> workspace_variable(Options& options) {
  return options.variable({"CUBLAS_WORKSPACE_CONFIG"}, parse_cublas_workspace);
}

// Training has two handles, since backward runs on a thread of its own. A program that lists just one does not train.
void add_libraries(Framework& framework, Options& options) {
  std::optional<Bytes> workspace = workspace_variable(options);
  if (const std::optional<Bytes> set = options.setting("cublas_workspace", parse_size)) workspace = set;
  if (workspace != 0) options.first_wins({"cublas_workspace", "CUBLAS_WORKSPACE_CONFIG"});  // at 0 the steps take it
  const bool trains = options.handles_of(Library::cublas) != 1;
  framework.overhead = [trains, shown = options.shows_libraries(),
                        eager = options.loads_eagerly()](ComputeCapability capability) {
    const Overhead lazy = shown ? kPyTorchKernels : overhead_with_handles(capability, trains);
    return eager ? with_every_kernel(lazy, capability) : lazy;
  };
  if (options.shows_libraries()) return;
  framework.libraries = {{Library::cublas, trains ? 2 : 1, [workspace](ComputeCapability capability) {
                            return workspace.value_or(default_cublas_workspace(capability));
                          }}};
}

void remark_on_conf(Framework& framework, const AllocConf& config) {
  if (config.garbage_threshold && config.memory_fraction == 1)
    framework.warnings.emplace_back(
        "garbage_collection_threshold does nothing unless a memory fraction below 1 is set");
  if (config.expandable) framework.warnings_on_windows.emplace_back("expandable_segments does nothing on Windows");
  for (const std::string& option : config.unknown_options) {
    framework.doubts.push_back(
        {Doubt::Direction::either,
         fmt::format("the allocator's option '{}' is not simulated; PyTorch 2.11 has none of that name", option)});
  }
}

}  // namespace

Bytes cublas_workspace(const Settings& env, ComputeCapability capability) {
  const AllocatorChoice choice{.env = env};
  Options options(choice, {});
  return workspace_variable(options).value_or(default_cublas_workspace(capability));
}

Framework pytorch(Options& options) {
  const Names conf_variables = {"PYTORCH_CUDA_ALLOC_CONF", "PYTORCH_ALLOC_CONF"};
  const auto as_text = [](std::string_view text) { return std::string(text); };
  const std::string conf_text = options.variable(conf_variables, as_text).value_or("");
  AllocConf config = options.variable(conf_variables, parse_alloc_conf).value_or(AllocConf{});
  const double fraction_in_conf = config.memory_fraction;
  config.memory_fraction = options.setting("memory_fraction", parse_fraction).value_or(fraction_in_conf);
  const std::string no_caching = options.variable({"PYTORCH_NO_CUDA_MEMORY_CACHING"}, as_text).value_or("0");
  const bool uncached = no_caching == "1";
  const auto make = [config, uncached](alloc::Upstream& upstream, const CardFacts& card) {
    if (uncached) return alloc::make_cuda(upstream);
    if (config.async_backend) return alloc::make_cuda_async(upstream, kLargestSize);
    AllocConf pool = config;
    pool.expandable = pool.expandable && !card.on_windows;
    return alloc::make_pytorch(upstream, pool);
  };

  Framework framework{
      .title = "PyTorch",
      .allocator = {.make = make, .serves_graphs = !config.async_backend},
      .start_up = {.streams_at_once = kPyTorchStreams, .kernels_assert = true},
      .remedies = {.variables = {{conf_variables[0], with_expandable_segments(conf_text),
                                  "let segments grow in place"}},
                   .share = Remedies::Share{.name = "memory_fraction"}},
      .error_advice = {
          .pool_limit = "Raise or remove torch.cuda.set_per_process_memory_fraction.",
          .fragmentation =
              "Set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True, and `del` what the last iteration left alive."}};
  add_libraries(framework, options);
  remark_on_conf(framework, config);
  if (fraction_in_conf < 1 && fraction_in_conf != config.memory_fraction)
    framework.warnings.emplace_back("per_process_memory_fraction is ignored, since memory_fraction is set");
  if (!uncached && no_caching != "0")
    framework.warnings.push_back(
        fmt::format("PYTORCH_NO_CUDA_MEMORY_CACHING={} does nothing: only 1 counts", no_caching));
  if ((uncached || config.async_backend) && config.memory_fraction < 1) {
    throw InputError("a memory fraction is simulated only for PyTorch's native caching allocator");
  }
  return framework;
}

}  // namespace vramplan::framework
