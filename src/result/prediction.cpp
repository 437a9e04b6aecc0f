#include "result/prediction.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace vramplan::result {

const GpuPrediction& Prediction::critical_gpu() const {
  if (failure) return gpus[static_cast<std::size_t>(failure->gpu)];
  const auto ease = [](const GpuPrediction& gpu) {
    return std::tuple(gpu.processes == 0, gpu.verdict == Verdict::fits, gpu.headroom());
  };
  return *std::min_element(gpus.begin(), gpus.end(), [&](const auto& a, const auto& b) { return ease(a) < ease(b); });
}

std::string Usage::by_category() const {
  std::map<std::string, Bytes> totals;
  for (const Row& row : breakdown) totals[row.category == "trace" ? "buffer" : row.category] += row.bytes;
  std::multimap<Bytes, std::string, std::greater<>> sorted;
  for (const auto& [category, bytes] : totals) sorted.emplace(bytes, category);
  Names parts;
  for (const auto& [bytes, category] : sorted) parts.push_back(category + " " + format_bytes(bytes));
  return join(parts, ", ");
}

bool all_fit(const std::vector<Prediction>& predictions) {
  return std::all_of(predictions.begin(), predictions.end(), [](const Prediction& one) { return one.fits(); });
}

}  // namespace vramplan::result
