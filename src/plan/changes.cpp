#include "plan/changes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "framework/framework.hpp"
#include "plan/rewrite.hpp"

namespace vramplan::plan {
namespace {

using result::FailureKind;
using result::Prediction;
using result::Verdict;

constexpr Bytes kLargestHeapTried = 16 * kGiB;
constexpr std::size_t kMaxNamed = 4;

// The least number from `low` to `high` for which `works`, which holds from some number on.
std::optional<Count> least_that(Count low, Count high, const std::function<bool(Count)>& works) {
  if (!works(high)) return std::nullopt;
  while (low < high) {
    const Count middle = low + (high - low) / 2;
    if (works(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

// Idle cards of the same kinds, each with a TiB more.
device::Node with_ample_memory(device::Node node) {
  std::map<device::CardPtr, device::CardPtr> larger;
  for (device::NodeGpu& gpu : node.gpus) {
    device::CardPtr& card = larger[gpu.card];
    if (!card) {
      device::CardSpec spec = *gpu.card;
      spec.slot(device::Property::capacity) =
          device::Figure::exactly(spec[device::Property::capacity] + kTiB, device::Basis::given, "");
      card = device::complete(std::move(spec));
    }
    gpu = {card};
  }
  return node;
}

std::string names_of(const Labels& labels) {
  Names names;
  for (const Label* label : labels) names.push_back(label->name);
  std::sort(names.begin(), names.end());
  if (names.size() > kMaxNamed) {
    names[kMaxNamed] = "...";
    names.resize(kMaxNamed + 1);
  }
  return join(names, ", ");
}

class ChangeSearch {
 public:
  ChangeSearch(const Scenario& scenario, const std::vector<Job>& jobs, const Prediction& before)
      : scenario_(scenario), before_(before), jobs_(jobs) {}

  std::vector<TriedChange> run() {
    for (job_ = 0; job_ < jobs_.size(); ++job_) {
      const Process process = jobs_[job_].process(0);
      const Survey found = survey(process);
      if (found.uses_heap) try_heap(found);
      try_stack(found);
      try_buffers(found);
      const framework::Remedies remedies = framework::framework_for(process.allocator).remedies;
      for (const framework::Remedies::Variable& one : remedies.variables)
        consider_variable(variable(one.name, one.value), one.effect);
      if (remedies.share) try_pool_share(process.allocator.kind, *remedies.share);
      try_other_gpus();
    }
    return std::move(tried_);
  }

 private:
  [[nodiscard]] const Job& job() const { return jobs_[job_]; }
  [[nodiscard]] bool failed_by(FailureKind kind) const { return before_.failure && before_.failure->kind == kind; }

  [[nodiscard]] Prediction predict_with(const Job& changed, sim::Effort effort, const device::Node& node) const {
    std::vector<Job> jobs = jobs_;
    jobs[job_] = changed;
    return sim::predict(jobs, node, scenario_.margin, effort);
  }

  [[nodiscard]] Job with_request(const std::function<void(model::Request&)>& change) const {
    model::Request request = scenario_.requests[job_];
    change(request);
    return model::make_job(request, scenario_.node.facts());
  }

  [[nodiscard]] Job with_variable(const Setting& set) const {
    if (set.key == "CUDA_VISIBLE_DEVICES")
      return with_request([&](model::Request& request) { request.env.push_back(set); });
    return with_allocator_variable(job(), set);
  }

  void consider(const Job& changed, const std::string& change, const std::vector<result::OptionValue>& to_try = {}) {
    const Prediction after = predict_with(changed, sim::Effort::required, scenario_.node);
    tried_.push_back({.change = jobs_.size() > 1 ? fmt::format("in {}, {}", job().name, change) : change,
                      .to_try = to_try,
                      .after = Totals::of(after)});
  }

  void consider_variable(const Setting& set, const std::string& change) {
    consider(with_variable(set), change, {{"env", set.key + "=" + set.value}});
  }

  void try_heap(const Survey& found) {
    const device::Node roomy = with_ample_memory(scenario_.node);  // so that only the heap can fail
    const std::optional<Count> mebibytes = least_that(4, kLargestHeapTried / kMiB, [&](Count size) {
      return predict_with(with_limit(job(), Limit::heap, size * kMiB), sim::Effort::verdict, roomy).simulated_verdict ==
             Verdict::fits;
    });
    if (mebibytes) {
      consider(with_limit(job(), Limit::heap, *mebibytes * kMiB),
               fmt::format("set the heap limit to {}, the least that works", format_exact(*mebibytes * kMiB)));
    }
    if (!found.leaked_mallocs.empty()) {
      consider(with_mallocs_freed(job(), found.leaked_mallocs),
               fmt::format("free what kernels malloc and never free ({})", names_of(found.leaked_mallocs)));
    }
  }

  void try_stack(const Survey& found) {
    if (found.sets_stack) {
      const Bytes enough = std::max(found.largest_frame, device::kDefaultStack);
      consider(with_limit(job(), Limit::stack, enough),
               fmt::format("lower the stack limit to {}, which holds every frame, unless a kernel recurses",
                           format_exact(enough)));
    }
    if (found.largest_frame > device::kDefaultStack) {
      consider(with_frames_as_scratch(job()),
               fmt::format("move large frames ({} has {}) to global scratch, for only the threads that run",
                           found.deepest_kernel, format_exact(found.largest_frame)));
    }
  }

  void try_buffers(const Survey& found) {
    // A pool already packs small blocks together, so there merging saves only what they are rounded up by.
    const result::Usage& usage = before_.critical_gpu().usage;
    if (!found.allocated_in_runs.empty() && (!before_.pooled || usage.shares.rounding >= usage.peak / 100)) {
      consider(with_runs_merged(job(), found.allocated_in_runs),
               fmt::format("merge the many allocations of {} into one each", names_of(found.allocated_in_runs)));
    }
    if (!found.leaked_buffers.empty()) {
      consider(with_early_frees(job(), found.leaked_buffers),
               fmt::format("free what piles up ({}) in each iteration", names_of(found.leaked_buffers)));
    }
    if (!found.reassigned.empty()) {
      consider(with_early_frees(job(), found.reassigned),
               fmt::format("free the stale {} at the end of each iteration, if the next does not need it",
                           names_of(found.reassigned)));
    }
  }

  void try_pool_share(AllocatorKind kind, const framework::Remedies::Share& share) {
    if (!share.taken_whole && !failed_by(FailureKind::pool_limit)) return;
    const auto setting = [&](Count percent) { return variable(share.name, (Number(percent) / Number(100)).text()); };
    const auto changed = [&](Count percent) {
      if (share.is_variable) return with_variable(setting(percent));
      return with_request([&](model::Request& request) {
        if (!request.allocator) request.allocator = AllocatorChoice{kind};
        request.allocator->settings.push_back(setting(percent));
      });
    };
    const std::optional<Count> percent = least_that(1, 100, [&](Count one) {
      const Prediction after = predict_with(changed(one), sim::Effort::verdict, scenario_.node);
      return !after.failure || after.failure->kind != FailureKind::pool_limit;
    });
    if (!percent) return;
    const std::string assignment = share.name + "=" + setting(*percent).value;
    consider(changed(*percent), fmt::format("give the pool {}% of the card, the least that works", *percent),
             {share.is_variable
                  ? result::OptionValue{"env", assignment}
                  : result::OptionValue{"allocator", fmt::format("{}:{}", kAllocatorKinds[kind], assignment)}});
  }

  // Hiding GPUs would change what a model with ranks or layers does, so those are left alone.
  void try_other_gpus() {
    const JobTraits& traits = job().traits;
    if (before_.gpus.size() == 1 || traits.has_layers || job().ranks > 1 || traits.follows_gpu_count) return;
    int highest = 0;
    job().process(0).events([&](const Event& event) {
      highest = std::max(highest, event.gpu);
      return traits.chooses_gpus;
    });
    const std::vector<int> used(job().visible.begin(), job().visible.begin() + highest + 1);
    if (used.size() < job().visible.size())
      consider_variable(visible_devices(scenario_.node, used), "hide the GPUs that it does not use");
    const auto room = [&](const result::GpuPrediction& gpu) {
      return scenario_.node.gpus[static_cast<std::size_t>(gpu.index)].why_closed().empty() ? gpu.capacity - gpu.occupied
                                                                                           : 0;
    };
    const int emptiest = std::max_element(before_.gpus.begin(), before_.gpus.end(), [&](const auto& a, const auto& b) {
                           return room(a) < room(b);
                         })->index;
    if (highest == 0 && emptiest != used[0] && before_.simulated_verdict != Verdict::fits)
      consider_variable(visible_devices(scenario_.node, {emptiest}), "run on the GPU with the most room");
  }

  const Scenario& scenario_;
  const Prediction& before_;
  const std::vector<Job>& jobs_;
  std::size_t job_ = 0;  // the one being changed
  std::vector<TriedChange> tried_;
};

}  // namespace

Totals Totals::of(const Prediction& prediction) {
  Totals totals{.verdict = prediction.simulated_verdict, .gpus = prediction.gpus.size(), .required = 0};
  if (prediction.failure) totals.failure = prediction.failure->kind;
  for (const result::GpuPrediction& gpu : prediction.gpus) {
    totals.peak = checked_add(totals.peak, gpu.usage.peak);
    totals.required = totals.required && gpu.required ? std::optional(*totals.required + *gpu.required) : std::nullopt;
  }
  return totals;
}

std::string assignments(const Settings& settings) {
  Names all;
  for (const Setting& setting : settings) all.push_back(setting.key + "=" + setting.value);
  return join(all, ",");
}

void spell(const Settings& settings, const Scenario& scenario, TriedChange& tried) {
  const auto is_outranked = [&](const Setting& setting) {
    return std::ranges::any_of(scenario.requests,
                               [&](const model::Request& one) { return std::ranges::count(one.own, setting.key) > 0; });
  };
  if (std::ranges::any_of(settings, is_outranked)) {
    tried.change += fmt::format(" ({}, in place of what follows the model's name)", assignments(settings));
    return;
  }
  Settings parameters;
  for (const Setting& setting : settings) {
    if (setting.key == "gpus") {
      tried.to_try.push_back({"gpus", setting.value});
    } else {
      parameters.push_back(setting);
    }
  }
  if (!parameters.empty()) tried.to_try.push_back({"set", assignments(parameters)});
}

std::vector<TriedChange> try_changes(const Scenario& scenario, const std::vector<Job>& jobs, const Prediction& before) {
  return ChangeSearch(scenario, jobs, before).run();
}

}  // namespace vramplan::plan
