#include "sim/predict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/bracket.hpp"
#include "sim/gpu_tally.hpp"

namespace vramplan::sim {
namespace {

class NodePrediction {
 public:
  NodePrediction(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin, Effort effort)
      : jobs_(jobs), node_(node), effort_(effort) {
    gpus_.reserve(node.gpus.size());
    while (gpus_.size() < node.gpus.size()) gpus_.emplace_back(node, gpus_.size(), margin);
    result_.warnings = node.warnings;
    result_.doubts = node.doubts;
    result_.cluster = {0, node.gpus_per_node, node.slurm.partition, node.slurm.gres_type, node.slurm.features};
    for (const Job& job : jobs) result_.cluster.tasks += job.ranks;
  }

  result::Prediction run() {
    Names names;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      names.push_back(jobs_[job].name);
      start_job(job);
    }
    result_.models = join(names, " + ");
    result_.device = node_.name;
    if (node_.is_uniform) result_.product = node_.gpus[0].card->product();
    result_.gpus.reserve(gpus_.size());
    for (GpuTally& gpu : gpus_) result_.gpus.push_back(gpu.finish());
    result_.verdict = result_.with_doubts(result_.simulated_verdict);
    if (result_.simulated_verdict != result::Verdict::tight) result_.why_tight.clear();
    return std::move(result_);
  }

  // After a sketch or a draft: the search that was left, if one was.
  [[nodiscard]] const std::function<Bytes()>& search_left() const { return search_left_; }

 private:
  // An earlier rank of a job whose ranks are alike.
  struct KnownRank {
    GpuAvailability found;
    AssessmentPtr assessment;
  };

  // A process's assessment on one of the node's GPUs.
  struct OnGpu {
    int gpu = 0;
    AssessmentPtr assessment;
  };

  GpuTally& tally(int gpu) { return gpus_[static_cast<std::size_t>(gpu)]; }

  static AssessmentPtr find_same(const std::vector<KnownRank>& known, const GpuAvailability& now) {
    for (const auto& [then, assessment] : known) {
      if (then.card != now.card) continue;
      const bool both_ample =
          assessment->same_from && std::min(then.worst_free, now.worst_free) >= *assessment->same_from;
      if (both_ample || (then.free == now.free && then.worst_free == now.worst_free)) return assessment;
    }
    return nullptr;
  }

  void start_job(std::size_t job_index) {
    const Job& job = jobs_[job_index];
    warn(job.warnings);
    result::add_new(result_.doubts, job.doubts);
    for (const Output& output : job.outputs)
      result_.outputs.push_back({row_prefix(job) + output.name, output.text, output.number});
    if (effort_ >= Effort::full && job.settings) {
      for (const Output& one : job.settings())
        result_.settings.push_back({row_prefix(job) + one.name, one.text, one.number, one.is_shown});
    }
    for (const std::string& source : job.sources) add_once(result_.sources, source);
    if (jobs_.size() == 1) result_.command = job.command;
    std::vector<KnownRank> known;
    for (Count rank = 0; rank < job.ranks && !(effort_ == Effort::verdict && result_.failure); ++rank) {
      const int home = job.home_of(rank);
      const GpuAvailability at_home = tally(home).availability();
      if (const AssessmentPtr same = find_same(known, at_home)) {
        add_process(job_index, rank, {home, same});
        continue;
      }
      const std::vector<OnGpu> touched = assess_rank(job, rank);
      if (job.ranks_alike) known.push_back({at_home, touched.front().assessment});
      for (const OnGpu& one : touched) {
        add_process(job_index, rank, one);
        warn(one.assessment->warnings);
      }
    }
  }

  // In the order that the process fails on them, since the failure that is reported is the one that it meets first.
  std::vector<OnGpu> assess_rank(const Job& job, Count rank) {
    const auto node_index = [&](int gpu) { return job.visible[static_cast<std::size_t>(gpu)]; };
    const auto visible = static_cast<int>(job.visible.size());
    const Process process = job.process(rank);
    const framework::Framework framework = framework::framework_for(process.allocator, process.libraries);
    result_.pooled = result_.pooled || framework.allocator.pools;
    warn(framework.warnings);
    result::add_new(result_.doubts, framework.doubts);
    if (framework.start_up.opens_every_gpu && job.ranks > 1 && visible > 1)
      warn({"each rank is taken to open only the GPUs that it uses, as launchers arrange"});

    const VisibleGpus gpus{.availability = [&](int gpu) { return tally(node_index(gpu)).availability(); },
                           .opened_unasked = job.ranks > 1 ? 0 : visible,
                           .reachable = job.ranks_alike ? 1 : visible};
    std::vector<OnGpu> touched;
    for (auto& [gpu, one] : assess(process, framework, gpus, effort_))
      touched.push_back({node_index(gpu), std::make_shared<const Assessment>(std::move(one))});
    const auto is_on_windows = [&](const OnGpu& one) { return tally(one.gpu).availability().card->facts().on_windows; };
    if (std::ranges::any_of(touched, is_on_windows)) warn(framework.warnings_on_windows);
    const auto failing_event = [](const OnGpu& one) {
      return one.assessment->failure ? one.assessment->failure->at.event : 0;
    };
    std::stable_sort(touched.begin(), touched.end(),
                     [&](const OnGpu& a, const OnGpu& b) { return failing_event(a) < failing_event(b); });
    return touched;
  }

  [[nodiscard]] std::string row_prefix(const Job& job) const { return jobs_.size() > 1 ? job.name + ": " : ""; }

  // The breakdown stays, since it says what the run would take elsewhere.
  static AssessmentPtr refused(Assessment assessment, const std::string& reason, std::optional<Bytes> required) {
    assessment.failure = {.kind = result::FailureKind::cannot_run, .reason = reason, .at = {.step = "the start"}};
    assessment.required = required;
    assessment.find_required = nullptr;
    assessment.usage.at_failure.clear();
    return std::make_shared<const Assessment>(std::move(assessment));
  }

  void add_process(std::size_t job_index, Count rank, OnGpu where) {
    const Job& job = jobs_[job_index];
    const std::string obstacle = job.cannot_run.empty() ? tally(where.gpu).why_closed() : job.cannot_run;
    if (!obstacle.empty()) {
      const Bytes free = tally(where.gpu).availability().free;
      where.assessment =
          refused(*where.assessment, obstacle, job.lacks ? std::optional(checked_add(free, *job.lacks)) : std::nullopt);
    }
    const Assessment& one = *where.assessment;
    if (one.find_required) {
      search_left_ = [held_before = tally(where.gpu).peak(), find = one.find_required] { return held_before + find(); };
    }
    tally(where.gpu).add({.assessment = where.assessment,
                          .job = job_index,
                          .row_prefix = row_prefix(job),
                          .doubted = any_could_be_larger(result_.doubts)});
    result_.simulated_verdict = std::max(result_.simulated_verdict, one.verdict());
    if (result_.why_tight.empty()) result_.why_tight = one.why_tight;
    if (tally(where.gpu).margin() > 0 && !one.failure && !one.same_from)
      warn({"the pool is simulated without the margin; the real one cannot see it, and may take that memory too"});
    if (!one.failure || result_.failure) return;

    Names who;
    if (jobs_.size() > 1) who.push_back(job.name);
    if (job.ranks > 1) who.push_back(fmt::format("rank {}", rank));
    result_.failure = one.failure;
    result_.failure->gpu = where.gpu;
    result_.failure->process = join(who, ", ");
  }

  void warn(const Names& warnings) {
    for (const std::string& warning : warnings) add_once(result_.warnings, warning);
  }

  const std::vector<Job>& jobs_;
  const device::Node& node_;
  Effort effort_;
  std::vector<GpuTally> gpus_;
  result::Prediction result_;
  std::function<Bytes()> search_left_;
};

// The search for what several pooled processes on one GPU need together. It doubles until they pass, and then bisects.
class SharedSearch {
 public:
  explicit SharedSearch(const result::GpuPrediction& gpu)
      : has_passed_(gpu.verdict != result::Verdict::does_not_fit), size_(std::max(gpu.capacity, gpu.usage.peak)) {
    const Bytes free = gpu.capacity - gpu.occupied - gpu.margin;
    const Bytes requested = gpu.usage.shares.requested;
    bracket_ = {.fails = has_passed_ ? requested : std::max(free, requested), .passes = free, .precision = 2 * kMiB};
  }

  [[nodiscard]] Bytes next() const { return has_passed_ ? bracket_.midpoint() : std::max(2 * bracket_.fails, kGiB); }

  // How the run with `next` went.
  void take(bool passed) {
    const Bytes tried = next();
    if (passed) {
      bracket_.passes = tried;
      has_passed_ = true;
    } else {
      bracket_.fails = tried;
    }
  }

  [[nodiscard]] bool is_over() const { return has_passed_ ? !bracket_.is_open() : bracket_.fails / kMaxSizes > size_; }
  [[nodiscard]] std::optional<Bytes> required() const {
    return has_passed_ ? std::optional(bracket_.passes) : std::nullopt;
  }

 private:
  static constexpr Count kMaxSizes = 64;  // if this many times the card, or the peak, is not enough, nothing is

  bool has_passed_;
  Bytes size_;
  Bracket bracket_;
};

// A pool takes more when more is free, so where pools share a GPU the sum of their needs may not pass. The least that
// does is found by running them all again.
void find_shared_requirements(const std::vector<Job>& jobs, device::Node node, result::Prediction& prediction) {
  std::map<std::size_t, SharedSearch> searches;
  for (const result::GpuPrediction& gpu : prediction.gpus) {
    if (gpu.processes > 1 && gpu.required) searches.try_emplace(static_cast<std::size_t>(gpu.index), gpu);
  }
  while (!searches.empty()) {
    for (const auto& [gpu, search] : searches) node.gpus[gpu].used = prediction.gpus[gpu].capacity - search.next();
    const result::Prediction probed = NodePrediction(jobs, node, {}, Effort::peak).run();
    for (auto& [gpu, search] : searches) {
      search.take(probed.gpus[gpu].verdict != result::Verdict::does_not_fit);
      prediction.gpus[gpu].required = search.required();
    }
    std::erase_if(searches, [](const auto& entry) { return entry.second.is_over(); });
  }
}

// A pool may do better with less free, as TensorFlow's does where it then keeps less back.
bool is_helped_by_margin(const result::Prediction& prediction, const std::vector<Job>& jobs, const device::Node& node) {
  const auto has_margin = [](const result::GpuPrediction& gpu) { return gpu.margin > 0; };
  if (!prediction.pooled || prediction.failure || std::ranges::none_of(prediction.gpus, has_margin)) return false;
  return NodePrediction(jobs, node, {}, Effort::verdict).run().simulated_verdict > prediction.simulated_verdict;
}

}  // namespace

result::Prediction predict(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin,
                           Effort effort) {
  result::Prediction prediction = NodePrediction(jobs, node, margin, effort).run();
  if (is_helped_by_margin(prediction, jobs, node)) {
    prediction = NodePrediction(jobs, node, {}, effort).run();
    prediction.warnings.emplace_back(
        "the margin is left out: the pool would do better with less free, and cannot see it");
  }
  if (prediction.pooled && effort >= Effort::required) find_shared_requirements(jobs, node, prediction);
  return prediction;
}

result::Prediction Draft::finish() {
  if (has_search_left()) search();
  if (required_) prediction_.gpus.front().required = required_;
  return std::move(prediction_);
}

Draft draft(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin, Effort effort) {
  const bool is_alone = node.gpus.size() == 1 && jobs.size() == 1 && jobs.front().ranks == 1;
  if (!is_alone || margin.of(node.gpus.front().card->facts().memory) > 0)
    return {predict(jobs, node, margin, effort), nullptr};
  NodePrediction started(jobs, node, margin, effort == Effort::full ? Effort::draft : Effort::sketch);
  result::Prediction prediction = started.run();
  return {std::move(prediction), started.search_left()};
}

}  // namespace vramplan::sim
