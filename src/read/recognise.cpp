#include "read/recognise.hpp"

#include <fmt/format.h>

#include "core/csv.hpp"
#include "read/device_query.hpp"
#include "read/nvidia_smi.hpp"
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

bool is_trace_csv(std::string_view text) {
  try {
    return CsvReader(make_source("", std::string(text.substr(0, 8192))), "op").find_column("id").has_value();
  } catch (const InputError&) {
    return false;
  }
}

Trace read_any_trace(const SourcePtr& source, Names& notes) {
  Recognised found = is_trace_csv(source->text) ? Recognised() : recognise(source);
  auto* imported = std::get_if<ImportedTrace>(&found);
  if (imported == nullptr) return parse_trace(source);
  if (imported->tally["allocations"] == 0)
    throw InputError(fmt::format("'{}' gives no sizes", source->name), join(imported->notes, "; "));
  notes = imported->notes;
  return parse_trace(make_source(source->name, std::move(imported->csv)));
}

}  // namespace vramplan::read
