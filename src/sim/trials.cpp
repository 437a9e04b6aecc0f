#include "sim/trials.hpp"

#include "core/cancellation.hpp"
#include "sim/peak_recorder.hpp"
#include "sim/timeline_recorder.hpp"

namespace vramplan::sim {
namespace {

constexpr Count kEventsBetweenChecks = 4096;

std::optional<RunOptions> options_among(const TrialOptions& options, int gpu) {
  const auto found = options.find(gpu);
  return found != options.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

struct Trials::ListenedRun {
  explicit ListenedRun(const framework::Framework& framework) : peak(ledger, framework) {}

  Ledger ledger;
  PeakRecorder peak;
  TimelineRecorder timeline;
  std::optional<GpuRun> run;
};

std::unique_ptr<Trials::ListenedRun> Trials::start(int gpu, std::optional<RunOptions> options, bool observed) const {
  if (!options) return nullptr;
  auto listened = std::make_unique<ListenedRun>(framework_);
  if (observed) options->listeners = {&listened->ledger, &listened->peak};
  if (observed && with_timeline_) options->listeners.push_back(&listened->timeline);
  listened->run.emplace(*gpus_.availability(gpu).card, process_, framework_, std::move(*options));
  return listened;
}

Trial Trials::trial_of(ListenedRun& listened, bool observed) const {
  Trial trial{listened.run->outcome()};
  if (!observed) return trial;
  trial.usage = listened.peak.usage(*listened.run);
  if (with_timeline_ && trial.outcome.ran_out() && result::ends_run(trial.outcome.failure->kind))
    trial.usage.at_failure = listened.peak.rows_at_failure(*listened.run, *trial.outcome.failure);
  trial.usage.peak_high += process_.uncertainty;
  if (with_timeline_ && !trial.outcome.ran_out()) trial.usage.timeline = listened.timeline.timeline();
  return trial;
}

RunOptions Trials::with_free(int gpu, Bytes free) const {
  return {.memory = {(*gpus_.availability(gpu).card)[device::Property::capacity], free}};
}

std::map<int, Trial> Trials::observe_as_it_is() const {
  return run([&](int gpu) { return with_free(gpu, gpus_.availability(gpu).free); }, gpus_.reachable, true);
}

std::map<int, Trial> Trials::observe(const TrialOptions& options) const {
  return run([&](int gpu) { return options_among(options, gpu); }, std::ssize(options), true);
}

std::map<int, Trial> Trials::probe(const TrialOptions& options) const {
  return run([&](int gpu) { return options_among(options, gpu); }, std::ssize(options), false);
}

std::map<int, Trial> Trials::run(const OptionsOf& options_of, Count gpu_count, bool observed) const {
  if (gpu_count == 0) return {};
  std::map<int, std::unique_ptr<ListenedRun>> runs;  // null for a GPU that is left out
  const auto run_on = [&](int gpu) -> GpuRun* {
    const auto [entry, is_new] = runs.try_emplace(gpu);
    std::unique_ptr<ListenedRun>& listened = entry->second;
    if (is_new) listened = start(gpu, options_of(gpu), observed);
    return listened ? &*listened->run : nullptr;
  };

  Count unfinished = gpu_count;
  Count number = 0;
  int latest_gpu = -1;  // most events are on the GPU of the one before
  GpuRun* latest = nullptr;
  process_.events([&](const Event& event) {
    if (latest_gpu != event.gpu) {
      latest_gpu = event.gpu;
      latest = run_on(event.gpu);
    }
    if (latest != nullptr && !latest->ended()) {
      latest->apply(event, number);
      if (latest->ended()) --unfinished;
    }
    if (number++ % kEventsBetweenChecks == 0) stop_if_cancelled();
    return unfinished > 0;
  });
  for (int gpu = 0; framework_.start_up.opens_every_gpu && gpu < gpus_.opened_unasked; ++gpu) {
    if (runs.contains(gpu)) continue;
    if (GpuRun* unused = run_on(gpu)) unused->open_unused();
  }

  std::map<int, Trial> trials;
  for (const auto& [gpu, listened] : runs) {
    if (listened) trials[gpu] = trial_of(*listened, observed);
  }
  return trials;
}

}  // namespace vramplan::sim
