#include "read/recognise.hpp"

#include <fmt/format.h>

#include "read/device_query.hpp"
#include "read/nvidia_smi.hpp"
#include "read/recording.hpp"
#include "read/trace_csv.hpp"

namespace vramplan::read {

Recognised recognise(const SourcePtr& source, std::optional<Count> gpu) {
  const std::string_view text = source->text;
  if (std::optional<ImportedTrace> trace = read_snapshot(text, gpu)) return std::move(*trace);
  if (std::optional<ImportedTrace> trace = read_rmm_log(source)) return std::move(*trace);
  if (std::optional<ImportedTrace> trace = read_acc_notify(text, gpu)) return std::move(*trace);
  if (CompilerLog log = read_compiler_log(text); !log.kernels.empty()) return log;
  if (QueriedCards cards = read_device_query(text); !cards.empty()) return cards;
  if (device::Listing listing = read_nvidia_smi(text); !listing.empty()) return listing;
  return {};
}

InputError not_recognised(const std::string& name) {
  return InputError(
      fmt::format("'{}' is not a kind of file that vramplan reads", name),
      "`import` reads nvidia-smi's table, -q, -q -x and CSV; deviceQuery; ptxas -v, nvlink and cuobjdump -res-usage; "
      "NV_ACC_NOTIFY logs; RMM's CSV log; and PyTorch memory snapshots. `explain` reads nvidia-smi, and the "
      "out-of-memory errors of PyTorch, TensorFlow, JAX, CuPy, Theano, llama.cpp and NVHPC");
}

bool is_trace_csv(std::string_view text) { return has_columns(text, {"id"}); }

Trace trace_of(ImportedTrace imported, const std::string& name, Names& notes) {
  if (imported.tally["allocations"] == 0)
    throw InputError(fmt::format("'{}' gives no sizes", name), join(imported.notes, "; "));
  notes = std::move(imported.notes);
  return parse_trace(make_source(name, std::move(imported.csv)));
}

Trace read_any_trace(const SourcePtr& source, Names& notes, std::optional<Count> gpu) {
  if (is_recording(source->text)) {
    const Recording recording = read_recording(source);
    notes = recording.notes;
    if (recording.parts.size() > 1) notes.emplace_back("it has several processes or GPUs, and this is the busiest");
    return recording.busiest(gpu).trace;
  }
  Recognised found = is_trace_csv(source->text) ? Recognised() : recognise(source, gpu);
  auto* imported = std::get_if<ImportedTrace>(&found);
  return imported != nullptr ? trace_of(std::move(*imported), source->name, notes) : parse_trace(source);
}

}  // namespace vramplan::read
