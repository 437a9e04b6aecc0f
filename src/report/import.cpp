// What `import` read.
#include "report/forms.hpp"

namespace vramplan::report {
namespace {

Json imported_gpu_json(const result::ImportedGpu& gpu) {
  Json processes = Json::array();
  for (const result::ImportedProcess& process : gpu.processes) {
    processes.push_back({{"pid", or_null(process.pid)},
                         {"name", process.name},
                         {"used_bytes", or_null(process.used)},
                         {"mig_instance", or_null(process.mig_instance)}});
  }
  Json slices = Json::array();
  for (const result::ImportedSlice& slice : gpu.slices) {
    slices.push_back({{"instance", or_null(slice.instance)},
                      {"total_bytes", slice.total},
                      {"used_bytes", slice.used},
                      {"sms", or_null(slice.sms)}});
  }
  return {{"name", or_null(gpu.name)},       {"total_bytes", or_null(gpu.total)},
          {"used_bytes", or_null(gpu.used)}, {"reserved_bytes", or_null(gpu.reserved)},
          {"windows", gpu.windows},          {"matching_cards", gpu.matching_cards},
          {"processes", processes},          {"mig", slices}};
}

Json imported_json(const std::vector<result::ImportedGpu>& listed) {
  Json gpus = Json::array();
  for (const result::ImportedGpu& gpu : listed) gpus.push_back(imported_gpu_json(gpu));
  return {{"kind", "node"}, {"gpus", gpus}};
}

Json imported_json(const std::vector<result::ImportedCard>& cards) {
  Json devices = Json::array();
  for (const result::ImportedCard& card : cards) {
    devices.push_back({{"name", card.name},
                       {"total_bytes", card.total},
                       {"sms", card.sms},
                       {"compute_capability", card.compute_capability},
                       {"threads_per_sm", or_null(card.threads_per_sm)},
                       {"os", card.system}});
  }
  return {{"kind", "devices"}, {"devices", devices}};
}

Json imported_json(const result::ImportedKernels& log) {
  Json kernels = Json::array();
  for (const result::ImportedKernel& kernel : log.kernels) {
    kernels.push_back({{"name", kernel.name},
                       {"symbol", kernel.symbol},
                       {"architecture", or_null(kernel.architecture)},
                       {"registers", kernel.registers},
                       {"stack_bytes", kernel.stack},
                       {"shared_bytes", kernel.shared}});
  }
  return {{"kind", "kernels"}, {"global_bytes", log.global_memory}, {"kernels", kernels}};
}

Json imported_json(const result::ImportedAllocations& trace) {
  return {{"kind", "trace"}, {"summary", trace.summary}, {"notes", trace.notes}};
}

Json imported_json(const std::vector<result::ImportedNodes>& kinds) {
  Json list = Json::array();
  for (const result::ImportedNodes& kind : kinds) {
    list.push_back({{"partition", or_null(kind.partition)},
                    {"gres_type", or_null(kind.gres_type)},
                    {"features", kind.features},
                    {"nodes", kind.nodes},
                    {"gpus_per_node", kind.gpus_per_node},
                    {"allocated_gpus", or_null(kind.allocated_gpus)},
                    {"host_memory_bytes", or_null(kind.host_memory)},
                    {"matching_cards", kind.matching_cards}});
  }
  return {{"kind", "cluster"}, {"node_kinds", list}};
}

}  // namespace

std::string render(const result::Import& imported, const Rendering& rendering) {
  if (rendering.format != Format::json) return imported.file;
  const auto json = [&] { return std::visit([](const auto& read) { return imported_json(read); }, imported.read); };
  return render_forms({.json = json}, rendering);
}

}  // namespace vramplan::report
