#include "plan/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>

#include "plan/rewrite.hpp"

namespace vramplan::plan {
namespace {

using result::FailureKind;
using result::Prediction;
using result::Verdict;

constexpr Bytes kLeastWaste = 256 * kMiB;       // and a quarter of the peak
constexpr Count kLongestRunForWaste = 200'000;  // events; a run that fits is not kept waiting for advice
constexpr Bytes kLargestHeapTried = 16 * kGiB;
constexpr std::size_t kMostNamed = 4;

// The least number from `low` to `high` for which `works`, which holds from some number on.
std::optional<Count> least_that(Count low, Count high, const std::function<bool(Count)>& works) {
  if (!works(high)) return std::nullopt;
  while (low < high) {
    const Count middle = low + (high - low) / 2;
    works(middle) ? high = middle : low = middle + 1;
  }
  return high;
}

std::string names_of(const Labels& labels) {
  Names names;
  for (const Label* label : labels) names.push_back(label->name);
  std::sort(names.begin(), names.end());
  if (names.size() > kMostNamed) {
    names[kMostNamed] = "...";
    names.resize(kMostNamed + 1);
  }
  return join(names, ", ");
}

class Adviser {
 public:
  Adviser(const Scenario& scenario, const std::vector<Job>& jobs, const Prediction& before)
      : scenario_(scenario), before_(before), jobs_(jobs) {}

  std::vector<result::Advice> run() {
    for (job_ = 0; job_ < jobs_.size(); ++job_) {
      const Process process = jobs_[job_].process(0);
      const Survey found = survey(process);
      if (found.uses_heap) try_heap(found);
      try_stack(found);
      try_buffers(found);
      if (process.allocator.kind == AllocatorKind::pytorch) try_expandable(process.allocator);
      try_pool_size(process.allocator);
      try_other_gpus();
    }
    std::stable_sort(advice_.begin(), advice_.end(), [](const auto& a, const auto& b) {
      return std::pair(a.verdict, b.saved) < std::pair(b.verdict, a.saved);
    });
    return std::move(advice_);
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

  // Over all GPUs: of what the run needs where that is the trouble, and otherwise of what it takes.
  [[nodiscard]] Bytes saving(const Prediction& after) const {
    Bytes of_peak = 0;
    std::optional<Bytes> of_need = before_.verdict == Verdict::fits ? std::nullopt : std::optional<Bytes>(0);
    for (std::size_t gpu = 0; gpu < after.gpus.size(); ++gpu) {
      const result::GpuPrediction& was = before_.gpus[gpu];
      const result::GpuPrediction& is = after.gpus[gpu];
      of_peak += was.usage.peak - is.usage.peak;
      of_need = of_need && was.required && is.required ? std::optional(*of_need + *was.required - *is.required)
                                                       : std::nullopt;
    }
    return of_need.value_or(of_peak);
  }

  void consider(const Job& changed, const std::string& change, const std::string& flags = {}) {
    const Prediction after = predict_with(changed, sim::Effort::required, scenario_.node);
    const Bytes saved = saving(after);
    // Memory that is saved does nothing for a run that fails for another reason.
    const bool saves = after.verdict == before_.verdict &&
                       saved >= std::max(before_.critical_gpu().usage.peak / 100, 2 * kMiB) &&
                       (!after.failure || after.failure->kind == FailureKind::out_of_memory);
    if (after.verdict < before_.verdict || saves) {
      advice_.push_back(
          {jobs_.size() > 1 ? fmt::format("in {}, {}", job().name, change) : change, flags, saved, after.verdict});
    }
  }

  void consider_variable(const Setting& set, const std::string& change) {
    consider(with_variable(set), change, "--env " + shell_word(set.key + "=" + set.value));
  }

  void try_heap(const Survey& found) {
    device::Node roomy = scenario_.node;
    for (device::NodeGpu& gpu : roomy.gpus) gpu.used = -kTiB;  // so that only the heap can fail
    const std::optional<Count> mebibytes = least_that(4, kLargestHeapTried / kMiB, [&](Count size) {
      return predict_with(with_limit(job(), Limit::heap, size * kMiB), sim::Effort::verdict, roomy).verdict ==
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

  void try_expandable(const AllocatorChoice& allocator) {
    const Setting* conf = find_setting(allocator.env, "PYTORCH_CUDA_ALLOC_CONF");
    if (conf == nullptr) conf = find_setting(allocator.env, "PYTORCH_ALLOC_CONF");
    Names options;
    for (const std::string_view option : split(conf != nullptr ? std::string_view(conf->value) : "", ',')) {
      if (!option.empty() && !option.starts_with("expandable_segments")) options.emplace_back(option);
    }
    options.emplace_back("expandable_segments:True");
    consider_variable(variable("PYTORCH_CUDA_ALLOC_CONF", join(options, ",")), "let segments grow in place");
  }

  void try_pool_size(const AllocatorChoice& allocator) {
    const bool jax = allocator.kind == AllocatorKind::jax;
    const bool grabs = jax || allocator.kind == AllocatorKind::tensorflow;
    if (grabs) {
      consider_variable(
          jax ? variable("XLA_PYTHON_CLIENT_PREALLOCATE", "false") : variable("TF_FORCE_GPU_ALLOW_GROWTH", "true"),
          "let the pool grow as it is needed");
    }
    const bool limited = failed_by(FailureKind::pool_limit) && allocator.kind != AllocatorKind::rmm;
    if ((!grabs && !limited) || find_setting(allocator.settings, "limit") != nullptr) return;
    const bool newer = find_setting(allocator.env, "XLA_CLIENT_MEM_FRACTION") != nullptr;
    const auto fraction = [&](Count percent) {
      return variable(!jax    ? "memory_fraction"
                      : newer ? "XLA_CLIENT_MEM_FRACTION"
                              : "XLA_PYTHON_CLIENT_MEM_FRACTION",
                      (Number(percent) / Number(100)).text());
    };
    const auto changed = [&](Count percent) {
      return jax ? with_variable(fraction(percent)) : with_request([&](model::Request& request) {
        if (!request.allocator) request.allocator = AllocatorChoice{allocator.kind};
        request.allocator->settings.push_back(fraction(percent));
      });
    };
    const std::optional<Count> percent = least_that(1, 100, [&](Count one) {
      const Prediction after = predict_with(changed(one), sim::Effort::verdict, scenario_.node);
      return !after.failure || after.failure->kind != FailureKind::pool_limit;
    });
    if (!percent) return;
    const Setting set = fraction(*percent);
    consider(changed(*percent), fmt::format("give the pool {}% of the card, the least that works", *percent),
             fmt::format("{}{}={}", jax ? "--env " : fmt::format("--allocator {}:", kAllocatorKinds[allocator.kind]),
                         set.key, set.value));
  }

  // Hiding GPUs would change what a model with ranks or layers does, so those are left alone.
  void try_other_gpus() {
    const model::Model& model = *scenario_.requests[job_].model;
    if (before_.gpus.size() == 1 || model.names_layers || job().ranks > 1 || model.symbols.find("gpus")) return;
    int highest = 0;
    job().process(0).events([&](const Event& event) {
      highest = std::max(highest, event.gpu);
      return model.names_gpus;
    });
    const std::vector<int> used(job().visible.begin(), job().visible.begin() + highest + 1);
    if (used.size() < job().visible.size())
      consider_variable(visible_devices(used), "hide the GPUs that it does not use");
    const auto room = [](const result::GpuPrediction& gpu) { return gpu.capacity - gpu.occupied; };
    const int emptiest = std::max_element(before_.gpus.begin(), before_.gpus.end(), [&](const auto& a, const auto& b) {
                           return room(a) < room(b);
                         })->index;
    if (highest == 0 && emptiest != used[0] && before_.verdict != Verdict::fits)
      consider_variable(visible_devices({emptiest}), "run on the GPU with the most room");
  }

  const Scenario& scenario_;
  const Prediction& before_;
  const std::vector<Job>& jobs_;
  std::size_t job_ = 0;  // the one being changed
  std::vector<result::Advice> advice_;
};

}  // namespace

bool wastes_much(const Scenario& scenario, const Prediction& prediction) {
  return std::any_of(prediction.gpus.begin(), prediction.gpus.end(), [&](const result::GpuPrediction& gpu) {
    if (gpu.usage.timeline && gpu.usage.timeline->points.back().at.event > kLongestRunForWaste) return false;
    Bytes waste = 0;
    for (const result::Row& row : gpu.usage.breakdown) {
      const bool unavoidable = row.category == "context" || row.category == "framework" || row.category == "library";
      if (!unavoidable) waste += row.bytes - row.requested.value_or(0) + row.stale;
    }
    waste -= scenario.node.gpus[static_cast<std::size_t>(gpu.index)].card->idle_local_memory() * gpu.processes;
    return waste > std::max(gpu.usage.peak / 4, kLeastWaste);
  });
}

std::vector<result::Advice> advise(const Scenario& scenario, const std::vector<Job>& jobs, const Prediction& prediction,
                                   const CardSource& cards) {
  std::future<std::optional<result::Advice>> card =
      std::async(std::launch::async, [&] { return smallest_card(scenario, prediction, cards); });
  std::vector<result::Advice> advice = Adviser(scenario, jobs, prediction).run();
  if (std::optional<result::Advice> found = card.get()) advice.push_back(std::move(*found));
  return advice;
}

}  // namespace vramplan::plan
