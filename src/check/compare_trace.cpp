#include "check/compare_trace.hpp"

#include "check/compare.hpp"
#include "core/id_pool.hpp"

namespace vramplan::check {
namespace {

class PeakOfRequests {
 public:
  void allocate(BlockId id, Bytes bytes) {
    peak_ = std::max(peak_, live_ = checked_add(live_, entry_for(sizes_, id) = bytes));
  }
  void free(BlockId id) { live_ -= sizes_[index_of(id)]; }
  [[nodiscard]] Bytes peak() const { return peak_; }

 private:
  std::vector<Bytes> sizes_;
  Bytes live_ = 0;
  Bytes peak_ = 0;
};

}  // namespace

result::Comparison compare_with_trace(const Process& process, Bytes predicted_reserved, const Trace& trace,
                                      const Allowance& tolerance) {
  PeakOfRequests modelled;
  process.events([&](const Event& event) {
    if (const auto* block = std::get_if<Allocate>(&event.action)) modelled.allocate(block->id, block->bytes);
    if (const auto* block = std::get_if<Free>(&event.action)) modelled.free(block->id);
    return true;
  });
  PeakOfRequests recorded;
  for (const TraceRow& row : trace.rows) {
    if (row.op == TraceOp::alloc) recorded.allocate(row.block, row.bytes);
    if (row.op == TraceOp::free) recorded.free(row.block);
  }
  result::Comparison comparison{.tolerance = tolerance.text(),
                                .notes = {"a trace does not show the context, so only the pool is compared"}};
  const auto add = [&](const char* name, Bytes predicted, Bytes measured) {
    comparison.checks.push_back(
        check_peak(name, comparison.predicted_peak = predicted, comparison.measured_peak = measured, tolerance));
  };
  if (trace.level == TraceLevel::requests) add("requested", modelled.peak(), recorded.peak());
  if (trace.level == TraceLevel::driver || trace.peak_reserved)
    add("reserved", predicted_reserved, trace.peak_reserved.value_or(recorded.peak()));
  return comparison;
}

}  // namespace vramplan::check
