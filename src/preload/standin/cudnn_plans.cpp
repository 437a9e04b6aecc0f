#include "preload/standin/cudnn_plans.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "preload/standin/loaded.hpp"
#include "preload/standin/pytorch_pool.hpp"
#include "preload/standin/session.hpp"
#include "workspace/convolution.hpp"

namespace vramplan::standin {
namespace {

using workspace::Convolution;
using Numbers = std::vector<std::int64_t>;

// Of any kind; each has only some of these.
struct SeenDescriptor {
  Numbers sides;
  Numbers strides;  // of a tensor or of a convolution
  Numbers padding;
  Count element_bytes = 4;
  std::optional<Convolution::Pass> pass;
  const void* settings = nullptr;
  const void* filter = nullptr;
  const void* input = nullptr;

  std::optional<Convolution> convolution;  // that a plan does
  std::optional<Bytes> unbuilt_workspace;
  std::optional<Bytes> allowance;  // what was added to its workspace, where that is known for the card
  const void* workspace_block = nullptr;
  const void* executed_plan = nullptr;  // of a pack of tensors
};

// The session's lock guards it.
std::unordered_map<const void*, SeenDescriptor>& seen_descriptors() {
  static auto& all = *new std::unordered_map<const void*, SeenDescriptor>;
  return all;
}

// A thread plans for a graph straight after it has made it.
thread_local std::optional<Convolution> latest_graph;

std::optional<Convolution> convolution_of(const SeenDescriptor& operation) {
  if (!operation.pass) return std::nullopt;
  const SeenDescriptor& settings = seen_descriptors()[operation.settings];
  const Numbers& filter = seen_descriptors()[operation.filter].sides;
  const SeenDescriptor& input = seen_descriptors()[operation.input];
  if (filter.size() < 3 || input.sides.size() < 3 || input.strides.size() < 3) return std::nullopt;
  const auto all_are = [](std::int64_t wanted, auto first, auto last) {
    return std::count(first, last, wanted) == last - first;
  };
  return Convolution{
      .pass = *operation.pass,
      .batch = input.sides[0],
      .inputs = input.sides[1],
      .outputs = filter[0],
      .positions = std::accumulate(input.sides.begin() + 2, input.sides.end(), Count{1}, std::multiplies()),
      .element_bytes = input.element_bytes,
      .is_pointwise = filter[1] == input.sides[1] && all_are(1, filter.begin() + 2, filter.end()) &&
                      all_are(1, settings.strides.begin(), settings.strides.end()) &&
                      all_are(0, settings.padding.begin(), settings.padding.end()),
      .channels_last = input.strides[1] == 1};
}

Count width_of_type(int type) { return type == 0 ? 4 : type == 1 ? 8 : 2; }  // float, double, and the halves

}  // namespace

void note_attribute(const void* descriptor, AttributeName name, std::int64_t count, const void* values) {
  const LockedSession session;
  SeenDescriptor& seen = seen_descriptors()[descriptor];
  const auto* numbers = static_cast<const std::int64_t*>(values);
  const auto pointer = [&] { return *static_cast<const void* const*>(values); };
  switch (name) {
    case AttributeName::tensor_type: seen.element_bytes = width_of_type(*static_cast<const int*>(values)); break;
    case AttributeName::tensor_sides: seen.sides.assign(numbers, numbers + count); break;
    case AttributeName::tensor_strides:
    case AttributeName::convolution_strides: seen.strides.assign(numbers, numbers + count); break;
    case AttributeName::convolution_padding: seen.padding.assign(numbers, numbers + count); break;
    case AttributeName::forward_settings:
    case AttributeName::data_settings:
    case AttributeName::filter_settings:
      seen.settings = pointer();
      seen.pass = name == AttributeName::forward_settings ? Convolution::Pass::forward
                  : name == AttributeName::data_settings  ? Convolution::Pass::data_gradient
                                                          : Convolution::Pass::filter_gradient;
      break;
    case AttributeName::forward_filter:
    case AttributeName::data_filter:
    case AttributeName::filter_filter: seen.filter = pointer(); break;
    case AttributeName::forward_input:
    case AttributeName::data_input:
    case AttributeName::filter_input: seen.input = pointer(); break;
    case AttributeName::graph_operations:
      latest_graph = count == 1 ? convolution_of(seen_descriptors()[pointer()]) : std::nullopt;
      break;
    case AttributeName::plan_configuration: seen.convolution = latest_graph; break;
    case AttributeName::pack_workspace: seen.workspace_block = pointer(); break;
    default: break;
  }
}

void forget_descriptor(const void* descriptor) {
  const LockedSession session;
  seen_descriptors().erase(descriptor);
}

void leave_unbuilt(const void* plan, Bytes workspace) {
  const LockedSession session;
  seen_descriptors()[plan].unbuilt_workspace = workspace;
}

std::optional<Bytes> workspace_if_unbuilt(const void* plan) {
  const LockedSession session;
  const auto found = seen_descriptors().find(plan);
  return found != seen_descriptors().end() ? found->second.unbuilt_workspace : std::nullopt;
}

Bytes corrected_workspace(const void* plan, Bytes deviceless) {
  const LockedSession session;
  SeenDescriptor& seen = seen_descriptors()[plan];
  const Gpu* gpu = session->gpu(current_ordinal());
  const bool is_hopper = gpu != nullptr && gpu->card().compute_capability.major == 9;
  if (!seen.convolution || !is_hopper) return deviceless;
  const Bytes corrected = workspace::convolution_workspace(*seen.convolution, deviceless, gpu->card().facts().sms);
  seen.allowance = std::max<Bytes>(corrected - deviceless, 0);
  return corrected;
}

void note_execution(const void* plan, const void* pack) {
  const bool is_pytorch = is_loaded(kPyTorchPoolLibrary);
  const LockedSession session;
  const SeenDescriptor& seen = seen_descriptors()[plan];
  if (!is_pytorch) return;
  SeenDescriptor& tensors = seen_descriptors()[pack];
  if (!seen.convolution) {
    note_workspace(tensors.workspace_block);
    return;
  }
  // Where PyTorch is refused a convolution's workspace, it tries the next plan, down to those that need none.
  note_borrowed_workspace(tensors.workspace_block, seen.allowance);
  note_inexact_requests();
  const void* earlier_plan = std::exchange(tensors.executed_plan, plan);
  if (earlier_plan != nullptr && earlier_plan != plan) note_timing_of_plans();
}

}  // namespace vramplan::standin
