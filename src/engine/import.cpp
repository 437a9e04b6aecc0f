// The command that turns another tool's output into one of vramplan's files, and says what it read.
#include <fmt/format.h>

#include "core/option.hpp"
#include "core/overloaded.hpp"
#include "device/profile_file.hpp"
#include "engine/clusters.hpp"
#include "engine/engine.hpp"
#include "engine/local_gpus.hpp"
#include "engine/machines.hpp"
#include "import/cuda_tools/kernels.hpp"
#include "import/recognise.hpp"
#include "trace/trace_csv.hpp"
#include "yaml/writer.hpp"

namespace vramplan::engine {
namespace {

result::ImportedGpu imported_gpu(const device::ListedGpu& gpu) {
  result::ImportedGpu read{
      .name = gpu.name, .total = gpu.total, .used = gpu.used, .reserved = gpu.reserved, .windows = gpu.windows};
  for (const device::CardSpec& card : device::matching_cards(gpu)) read.matching_cards.push_back(card.name);
  for (const device::ListedProcess& one : gpu.processes)
    read.processes.push_back({.pid = one.pid, .name = one.name, .used = one.used, .mig_instance = one.instance});
  for (const device::ListedSlice& one : gpu.slices)
    read.slices.push_back({.instance = one.instance, .total = one.total, .used = one.used, .sms = one.sms});
  return read;
}

result::Import import_listing(const device::Listing& listing, const ImportRequest& request, Task& task) {
  warn_of_listing(listing, task);
  std::vector<result::ImportedGpu> gpus;
  for (const device::ListedGpu& gpu : listing.gpus) gpus.push_back(imported_gpu(gpu));
  if (!request.converts) return {gpus};
  const device::MatchedNode matched = match_listing(listing, request.device, task.files());
  return {gpus, device::write_node(matched, io::stem_of(request.file->text))};
}

result::Import import_cards(const importing::QueriedCards& cards, const ImportRequest& request, Task& task) {
  using device::Property;
  std::vector<result::ImportedCard> read;
  for (const device::CardSpec& card : cards) {
    read.push_back({.name = card.name,
                    .total = card[Property::capacity],
                    .sms = card[Property::sms],
                    .compute_capability = card.compute_capability.text(),
                    .system = std::string(device::kSystems[card.system])});
    if (card.has(Property::threads_per_sm)) read.back().threads_per_sm = card[Property::threads_per_sm];
  }
  if (!request.converts) return {read};

  const Count chosen = if_given(request.gpu, parse_count).value_or(0);
  const Count count = std::ssize(cards);
  if (chosen >= count)
    throw InputError(fmt::format("there is no device {}: the output has {}", chosen, plural(count, "device")));
  if (!request.gpu && count > 1)
    task.note(fmt::format("this is the first of {} devices; {} N takes another", count, option("gpu")));
  return {read, device::write_profile(cards[static_cast<std::size_t>(chosen)])};
}

result::Import import_kernels(const importing::CompilerLog& log, const ImportRequest& request) {
  result::ImportedKernels read{.global_memory = log.global_memory};
  for (const importing::CompiledKernel& kernel : log.kernels) {
    read.kernels.push_back({.name = kernel.name,
                            .symbol = kernel.symbol,
                            .architecture = kernel.architecture,
                            .registers = kernel.registers,
                            .stack = kernel.stack,
                            .shared = kernel.shared});
  }
  return {read, request.converts ? importing::kernels_model(log, io::stem_of(request.file->text)) : ""};
}

result::Import import_allocations(const importing::ImportedTrace& imported, const ImportRequest& request, Task& task) {
  const result::ImportedAllocations read{imported.tally, imported.trace.remarks()};
  if (!request.converts) return {read};
  importing::require_sizes(imported);
  for (const std::string& note : read.notes) task.note(note);
  return {read, trace::write_trace(imported.trace, imported.reserved)};
}

// A node's file is of one machine, so it has the first kind.
result::Import import_cluster(const device::Cluster& cluster, const ImportRequest& request, Task& task) {
  std::vector<result::ImportedNodes> read;
  for (const device::NodeKind& kind : cluster.kinds) {
    read.push_back({kind.names.partition, kind.names.gres_type, kind.names.features, kind.nodes, kind.gpus,
                    kind.allocated, kind.host_memory});
    for (const device::CardSpec& card : device::cards_named_by(kind.names).cards)
      read.back().matching_cards.push_back(card.name);
  }
  if (!request.converts) return {read};
  const std::vector<device::Node> nodes =
      nodes_of(cluster, read_cards(request.device ? Inputs{*request.device} : Inputs(), task.files()), task);
  const device::Node& node = nodes.front();
  if (nodes.size() > 1)
    task.note(fmt::format("this is one node of the first of {} kinds; {} takes the whole listing", nodes.size(),
                          option("node")));
  std::string file = fmt::format("version: 1\nname: {}\n", yaml::scalar(io::stem_of(request.file->text)));
  if (node.host_memory) file += fmt::format("host_memory: {} MiB\n", *node.host_memory / kMiB);
  const bool is_own_file = request.device && task.files().has(request.device->text);
  file +=
      fmt::format("gpus:\n  - device: {}\n    count: {}\n",
                  yaml::scalar(is_own_file ? request.device->text : node.gpus.front().card->name), node.gpus_per_node);
  return {read, file};
}

importing::Recognised read_outside_format(const ImportRequest& request, const Task& task) {
  const std::string& path = request.file->text;
  const std::optional<Count> gpu = if_given(request.gpu, parse_count);
  if (means_local(path, task.files())) return task.gpus().list();
  return importing::recognise_file(path, task.files(), gpu);
}

}  // namespace

Answer<result::Import> import_file(const ImportRequest& request, const Environment& environment) {
  if (!request.file) throw InputError("a file is needed", importing::not_recognised("").hint());
  Task task(environment);
  const Overloaded convert{
      [&](std::monostate) -> result::Import { throw importing::not_recognised(request.file->text); },
      [&](const device::Listing& listing) { return import_listing(listing, request, task); },
      [&](const importing::QueriedCards& cards) { return import_cards(cards, request, task); },
      [&](const importing::CompilerLog& log) { return import_kernels(log, request); },
      [&](const importing::ImportedTrace& trace) { return import_allocations(trace, request, task); },
      [&](const device::Cluster& cluster) { return import_cluster(cluster, request, task); },
  };
  // It is an input even where no GPU needs it, and so must not be written over.
  if (request.device && task.files().has(request.device->text))
    static_cast<void>(read_one_card({*request.device}, task.files()));
  return task.answer(std::visit(convert, read_outside_format(request, task)));
}

}  // namespace vramplan::engine
