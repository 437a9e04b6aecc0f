#include "cli/kernels_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "yaml/writer.hpp"

namespace vramplan::cli {
namespace {

constexpr std::size_t kLongestName = 240;

}  // namespace

std::string kernels_model(const read::CompilerLog& log, const std::string& name) {
  std::vector<read::CompiledKernel> kernels;
  std::map<std::string, std::size_t> positions;
  for (const read::CompiledKernel& kernel : log.kernels) {
    const auto [found, added] = positions.try_emplace(kernel.symbol, kernels.size());
    read::CompiledKernel& worst = added ? kernels.emplace_back(kernel) : kernels[found->second];
    worst.registers = std::min(worst.registers, kernel.registers);  // fewer registers run more threads at once
    worst.stack = std::max(worst.stack, kernel.stack);
    worst.shared = std::max(worst.shared, kernel.shared);
  }
  std::string text = fmt::format(
      "# From a compiler's log, which knows nothing of cudaMalloc, printf, assert or malloc: add those.\nversion: "
      "1\nname: {}\n",
      yaml::scalar(name));
  if (log.global_memory > 0) text += fmt::format("buffers:\n  static device variables: {}\n", log.global_memory);
  text += "kernels:\n";
  std::map<std::string, int> uses;
  for (const read::CompiledKernel& kernel : kernels) {
    std::string key = printable(kernel.name.substr(0, kLongestName));
    if (const int use = ++uses[key]; use > 1) key += fmt::format(" ({})", use);
    text += fmt::format("  {}: {{registers: {}, stack: {}, shared: {}}}\n", yaml::scalar(key), kernel.registers,
                        kernel.stack, kernel.shared);
  }
  return text;
}

}  // namespace vramplan::cli
