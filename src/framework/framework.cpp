#include "framework/framework.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/options.hpp"

namespace vramplan::framework {
namespace {

constexpr std::string_view kVisibleDevices = "CUDA_VISIBLE_DEVICES";  // the driver's, so every framework obeys it

Framework read_framework(AllocatorKind kind, Options& options) {
  switch (kind) {
    case AllocatorKind::cuda: break;
    case AllocatorKind::cuda_async: return cuda_async(options);
    case AllocatorKind::pytorch: return pytorch(options);
    case AllocatorKind::tensorflow: return tensorflow(options);
    case AllocatorKind::jax: return jax(options);
    case AllocatorKind::cupy: return cupy(options);
    case AllocatorKind::rmm: return rmm(options);
    case AllocatorKind::theano: return theano(options);
    case AllocatorKind::openacc: return openacc(options);
    case AllocatorKind::gomp: return gomp(options);
  }
  return cuda();
}

bool contains(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Those that any framework reads. Each framework checks its values as it does so.
Names known_variables(const Settings& env) {
  Names known = {std::string(kVisibleDevices)};
  for (std::size_t kind = 0; kind < kAllocatorKinds.spellings.size(); ++kind) {
    const AllocatorChoice other{.env = env};
    Options options(other, {});
    read_framework(static_cast<AllocatorKind>(kind), options);
    known.insert(known.end(), options.variables_read().begin(), options.variables_read().end());
  }
  return known;
}

// It is for a library that uses the card.
bool is_for_gpu_library(std::string_view variable) {
  constexpr std::array<std::string_view, 15> kPrefixes = {
      "CUDA_", "CUBLAS", "CUDNN_", "CUFFT_", "NCCL_",   "PYTORCH_",        "TORCH_",  "XLA_",
      "JAX_",  "TF_",    "CUPY_",  "RMM_",   "NV_ACC_", "NVCOMPILER_ACC_", "PGI_ACC_"};
  return std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); });
}

// Such a library's variable that only locates, logs or orders things, or is for the CPU.
bool leaves_memory_alone(std::string_view variable) {
  constexpr std::array<std::string_view, 14> kEndings = {
      "_HOME",         "_PATH",      "_ROOT",          "_DIR",        "_VERSION",
      "_DEBUG",        "_LOG_LEVEL", "_NOTIFY",        "_ARCH_LIST",  "_LAUNCH_BLOCKING",
      "_DEVICE_ORDER", "_PLATFORMS", "_PLATFORM_NAME", "_ONEDNN_OPTS"};
  return is_for_gpu_library(variable) &&
         std::ranges::any_of(kEndings, [&](std::string_view ending) { return variable.ends_with(ending); });
}

// Real programs ignore what they do not know, so a variable without effect is no error.
void account_for_variables(const AllocatorChoice& choice, const Names& read, Framework& framework) {
  if (choice.env.empty()) return;
  const Names known = known_variables(choice.env);
  for (const Setting& variable : choice.env) {
    if (variable.key == kVisibleDevices || contains(read, variable.key) || leaves_memory_alone(variable.key)) continue;
    if (contains(known, variable.key)) {
      framework.warnings.push_back(
          fmt::format("{} has no effect on the {} allocator", variable.key, kAllocatorKinds[choice.kind]));
      continue;
    }
    const std::string* nearest = nearest_name(variable.key, known);
    std::string text = fmt::format("{} is not a variable that vramplan knows, and is ignored{}", variable.key,
                                   nearest != nullptr ? fmt::format("; did you mean '{}'?", *nearest) : "");
    if (is_for_gpu_library(variable.key)) {
      framework.doubts.push_back({Doubt::Direction::either, std::move(text)});
    } else {
      framework.warnings.push_back(std::move(text));
    }
  }
}

}  // namespace

Framework framework_for(const AllocatorChoice& choice, const std::vector<Library>& handles) {
  Options options(choice, handles);
  Framework framework = read_framework(choice.kind, options);
  for (const Setting& setting : choice.settings) {
    if (contains(options.settings_read(), setting.key)) continue;
    throw InputError(setting.key_position,
                     fmt::format("the {} allocator has no setting '{}'", kAllocatorKinds[choice.kind], setting.key),
                     options.settings_read().empty() ? "it takes none" : suggest(setting.key, options.settings_read()));
  }
  if (options.loads_eagerly() && choice.kind != AllocatorKind::pytorch) {
    framework.doubts.push_back(
        {Doubt::Direction::larger,
         "CUDA_MODULE_LOADING=EAGER loads every kernel of every library, which can take a GiB more"});
  }
  framework.warnings.insert(framework.warnings.end(), options.warnings().begin(), options.warnings().end());
  account_for_variables(choice, options.variables_read(), framework);
  return framework;
}

}  // namespace vramplan::framework
