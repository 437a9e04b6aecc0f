#include "preload/standin/estimates.hpp"

#include "preload/standin/session.hpp"

namespace vramplan::standin {

std::size_t size_by_rule(std::string_view call, const std::function<std::optional<workspace::Estimate>()>& rule) {
  std::optional<workspace::Estimate> estimate;
  try {
    estimate = rule();
  } catch (const InputError&) {  // it must not unwind into the program
  }
  const LockedSession session;
  if (!estimate) {
    session->lack_rule_for(call);
    return 0;
  }
  const Gpu* gpu = session->gpu(current_ordinal());
  const bool is_as_measured = gpu != nullptr && gpu->card().compute_capability == ComputeCapability{9, 0};
  if (!is_as_measured && estimate->high > 0) {
    session->journal().warn(
        "the libraries' workspaces follow an H100's rules, so the high bound allows for twice as much",
        workspace::high_bound(estimate->high, false) - estimate->bytes);
  } else if (estimate->high - estimate->bytes >= kMiB) {
    session->journal().warn("a library's workspace is known only within bounds", estimate->high - estimate->bytes);
  }
  return static_cast<std::size_t>(estimate->bytes);
}

}  // namespace vramplan::standin
