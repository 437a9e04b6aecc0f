#include "import/recognise.hpp"

#include <fmt/format.h>

#include "import/allocations/pickle.hpp"
#include "import/errors/tools.hpp"
#include "import/log_reader.hpp"
#include "import/slurm/slurm.hpp"
#include "trace/excerpt.hpp"
#include "trace/trace_csv.hpp"

namespace vramplan::importing {

Recognised recognise(const Source& file, std::optional<Count> gpu) {
  if (std::optional<ImportedTrace> trace = read_snapshot(file, gpu)) return std::move(*trace);
  LogReader log(file.name);
  log.add(file.text);
  Recognised found = log.finish(gpu);
  if (!std::holds_alternative<std::monostate>(found)) return found;
  if (std::optional<device::Cluster> cluster = read_slurm(file.text)) return std::move(*cluster);
  return found;
}

Recognised recognise_file(const std::string& path, const io::FileReader& files, std::optional<Count> gpu) {
  constexpr std::size_t kKeptWhole = 1 << 20;
  const auto refuse_own = [](const Source& file) {
    if (!trace::is_trace_csv(file.text)) return;
    throw InputError(fmt::format("'{}' is vramplan's own, and needs no importing", file.name),
                     "give it to `predict`, `compare`, `replay` or `learn`");
  };
  Source start{path};
  std::optional<LogReader> log;
  std::size_t size = 0;
  start.name = files.read_pieces(path, [&](std::string_view piece) {
    if (size == 0 && piece.starts_with(io::kByteOrderMark)) piece.remove_prefix(io::kByteOrderMark.size());
    size += piece.size();
    check_size(path, size, trace::kLargestTrace);
    if (log) {
      log->add(piece);
      return true;
    }
    start.text += piece;
    if (size > kKeptWhole && !is_pickle(start.text)) {
      refuse_own(start);
      log.emplace(path).add(start.text);
    }
    return true;
  });
  if (log) return log->finish(gpu);
  refuse_own(start);
  return recognise(start, gpu);
}

InputError not_recognised(const std::string& name) {
  Names names;
  for (const Tool& tool : tools()) names.push_back(tool.name);
  return InputError(
      fmt::format("'{}' is not a kind of file that vramplan reads", name),
      "`import` reads nvidia-smi's table, -q, -q -x and CSV; sinfo and scontrol; deviceQuery; ptxas -v, nvlink and "
      "cuobjdump -res-usage; "
      "NV_ACC_NOTIFY logs; RMM's CSV log; and PyTorch memory snapshots. `explain` reads nvidia-smi, gpustat and "
      "nvitop, and the "
      "out-of-memory errors of TensorFlow, JAX, CuPy, Theano, NVHPC, " +
          join(names, ", "));
}

void require_sizes(const ImportedTrace& imported) {
  if (imported.tally.at("allocations") > 0) return;
  throw InputError(fmt::format("'{}' gives no sizes", imported.trace.source->name),
                   join(imported.trace.remarks(), "; "));
}

trace::Trace read_any_trace(const SourcePtr& source, std::optional<Count> gpu) {
  if (trace::is_recording(source->text)) {
    const trace::Recording recording = trace::read_recording(source);
    trace::Trace busiest = trace::trace_of(recording, recording.busiest(gpu));
    if (recording.parts.size() > 1) {
      busiest.doubts.push_back(
          {Doubt::Direction::larger, "it has several processes or GPUs, and this is the busiest", {source, 0}});
    }
    return busiest;
  }
  if (trace::is_trace_csv(source->text)) return trace::parse_trace(source);
  Recognised found = recognise(*source, gpu);
  auto* imported = std::get_if<ImportedTrace>(&found);
  if (imported == nullptr) return trace::parse_trace(source);  // which says what a trace needs
  require_sizes(*imported);
  return std::move(imported->trace);
}

}  // namespace vramplan::importing
