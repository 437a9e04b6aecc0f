#include "sim/predict.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::sim {
namespace {

using device::Property;
using result::Verdict;
using AssessmentPtr = std::shared_ptr<const Assessment>;

// Processes of one job that do the same on one GPU.
struct Residents {
  AssessmentPtr assessment;
  std::size_t job = 0;
  Count count = 1;
};

struct Occupants {
  result::GpuPrediction prediction;
  Bytes worst_capacity = 0;
  Bytes largest_peak = 0;
  std::vector<Residents> residents;
};

// Windows' share is there before any process, and only once.
void reserve_for_system(result::Usage& usage, const device::Profile& card) {
  if (card.system != device::System::windows) return;
  const device::Figure& reserve = card.figure(Property::windows_reserve);
  usage = {reserve.value, reserve.low, reserve.high};
  usage.shares.outside = reserve.value;
  usage.breakdown.push_back({"Windows", "context", reserve.value, std::nullopt,
                             "kept back by the display driver (WDDM)", std::string(device::kBases[reserve.basis])});
}

void add_counters(result::Usage& total, const result::Usage& one) {
  total.peak = checked_add(total.peak, one.peak);
  total.peak_high = checked_add(total.peak_high, one.peak_high);
  total.peak_low += one.peak_low;
  total.peak_allocated += one.peak_allocated;
  total.peak_reserved += one.peak_reserved;
  total.shares = {total.shares.requested + one.shares.requested, total.shares.rounding + one.shares.rounding,
                  total.shares.unused + one.shares.unused, total.shares.outside + one.shares.outside};
}

class NodePrediction {
 public:
  NodePrediction(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin, Effort effort)
      : jobs_(jobs), node_(node), effort_(effort) {
    for (const device::NodeGpu& gpu : node.gpus) {
      const device::Figure& capacity = gpu.card->figure(Property::capacity);
      Occupants& occupants = gpus_.emplace_back();
      occupants.prediction = {.index = static_cast<int>(gpus_.size() - 1),
                              .card = gpu.card->name,
                              .capacity = capacity.value,
                              .occupied = gpu.used,
                              .margin = margin.of(capacity.value)};
      occupants.worst_capacity = capacity.low;
    }
  }

  result::Prediction run() {
    Names names;
    for (std::size_t job = 0; job < jobs_.size(); ++job) {
      names.push_back(jobs_[job].name);
      start(job);
    }
    result_.models = join(names, " + ");
    result_.device = node_.name;
    if (node_.is_uniform()) result_.product = node_.gpus[0].card->product();
    for (Occupants& gpu : gpus_) {
      gather_rows(gpu);
      if (gpu.prediction.processes == 0) gpu.prediction.margin = 0;
      result_.verdict = std::max(result_.verdict, gpu.prediction.verdict);
      result_.gpus.push_back(std::move(gpu.prediction));
    }
    if (result_.verdict != Verdict::tight) result_.doubt.clear();
    return std::move(result_);
  }

 private:
  // An earlier rank's assessment, and the seat that it had.
  struct Known {
    Seat seat;
    AssessmentPtr assessment;
  };

  Seat seat_at(int gpu) {
    Occupants& there = gpus_[static_cast<std::size_t>(gpu)];
    result::GpuPrediction& so_far = there.prediction;
    const device::Profile& card = *node_.gpus[static_cast<std::size_t>(gpu)].card;
    if (so_far.processes == 0) reserve_for_system(so_far.usage, card);
    const Bytes taken = so_far.occupied + so_far.margin;
    return {&card, std::max<Bytes>(so_far.capacity - taken - so_far.usage.peak, 0),
            std::max<Bytes>(there.worst_capacity - taken - so_far.usage.peak_high, 0)};
  }

  static AssessmentPtr find_known(const std::vector<Known>& known, const Seat& seat) {
    for (const auto& [earlier, assessment] : known) {
      if (earlier.card != seat.card) continue;
      const bool both_ample =
          assessment->same_from && std::min(earlier.worst_free, seat.worst_free) >= *assessment->same_from;
      if (both_ample || (earlier.free == seat.free && earlier.worst_free == seat.worst_free)) return assessment;
    }
    return nullptr;
  }

  void start(std::size_t job_index) {
    const Job& job = jobs_[job_index];
    const auto visible = static_cast<int>(job.visible.size());
    const auto node_index = [&](Count gpu) { return job.visible[static_cast<std::size_t>(gpu)]; };
    warn(job.warnings);
    std::vector<Known> known;
    for (Count rank = 0; rank < job.ranks && !(effort_ == Effort::verdict && result_.failure); ++rank) {
      const int home = node_index(rank % visible);
      if (const AssessmentPtr same = known.empty() ? nullptr : find_known(known, seat_at(home))) {
        settle(home, {same, job_index}, rank);
        continue;
      }
      const Process process = job.process(rank);
      const alloc::Recipe recipe = alloc::recipe_for(process.allocator);
      result_.pooled = result_.pooled || recipe.pools;
      warn(recipe.warnings);
      if (recipe.opens_every_gpu && job.ranks > 1 && visible > 1)
        warn({"each rank is taken to open only the GPUs that it uses, as launchers arrange"});
      const Seating seating{[&](int gpu) { return seat_at(node_index(gpu)); }, job.ranks > 1 ? 0 : visible,
                            job.ranks_alike ? 1 : visible};
      std::vector<std::pair<int, AssessmentPtr>> touched;
      for (auto& [gpu, one] : assess(process, recipe, seating, effort_)) {
        touched.emplace_back(node_index(gpu), std::make_shared<const Assessment>(std::move(one)));
      }
      if (job.ranks_alike && job.ranks > 1) known.push_back({seat_at(home), touched.front().second});
      // The failure that is reported is the one that the process meets first.
      const auto when = [](const auto& one) { return one.second->failure ? one.second->failure->at.event : 0; };
      std::stable_sort(touched.begin(), touched.end(), [&](const auto& a, const auto& b) { return when(a) < when(b); });
      for (const auto& [gpu, assessment] : touched) settle(gpu, {assessment, job_index}, rank);
    }
  }

  void warn(const Names& warnings) {
    for (const std::string& warning : warnings) {
      if (std::count(result_.warnings.begin(), result_.warnings.end(), warning) == 0)
        result_.warnings.push_back(warning);
    }
  }

  void settle(int index, const Residents& arrival, Count rank) {
    Occupants& there = gpus_[static_cast<std::size_t>(index)];
    result::GpuPrediction& gpu = there.prediction;
    const Assessment& one = *arrival.assessment;
    gpu.required = gpu.required && one.required ? std::optional(std::max(*gpu.required, gpu.usage.peak + *one.required))
                                                : std::nullopt;
    ++gpu.processes;
    if (gpu.verdict != Verdict::does_not_fit && (one.failure || one.usage.peak > there.largest_peak)) {
      there.largest_peak = one.usage.peak;
      gpu.usage.peak_at = one.usage.peak_at;
      gpu.usage.timeline = one.usage.timeline;
    }
    add_counters(gpu.usage, one.usage);
    gpu.verdict = std::max(gpu.verdict, one.failure         ? Verdict::does_not_fit
                                        : one.doubt.empty() ? Verdict::fits
                                                            : Verdict::tight);
    if (gpu.margin > 0 && !one.failure && !one.same_from) {
      warn({"the pool is simulated without the margin; the real one cannot see it, and may take that memory too"});
    }
    if (result_.doubt.empty()) result_.doubt = one.doubt;
    if (one.failure && !result_.failure) {
      const Job& job = jobs_[arrival.job];
      result_.failure = one.failure;
      result_.failure->gpu = index;
      Names who;
      if (jobs_.size() > 1) who.push_back(job.name);
      if (job.ranks > 1) who.push_back(fmt::format("rank {}", rank));
      result_.failure->process = join(who, ", ");
    }
    if (!there.residents.empty() && there.residents.back().assessment == arrival.assessment) {
      ++there.residents.back().count;
    } else {
      there.residents.push_back(arrival);
      warn(one.warnings);
    }
  }

  // A job's rows of one name become one row.
  void gather_rows(Occupants& there) const {
    struct Merged {
      std::size_t row = 0;
      Count processes = 0;
      Bytes each = 0;
      bool alike = true;
    };
    std::vector<result::Row>& rows = there.prediction.usage.breakdown;
    std::map<std::tuple<std::size_t, std::string_view, std::string_view>, Merged> merged;
    for (const auto& [assessment, job, count] : there.residents) {
      for (const result::Row& one : assessment->usage.breakdown) {
        const auto [found, added] =
            merged.try_emplace({job, one.name, one.category}, Merged{rows.size(), 0, one.bytes});
        if (added)
          rows.push_back({jobs_.size() > 1 ? jobs_[job].name + ": " + one.name : one.name, one.category, 0,
                          std::nullopt, one.arithmetic, one.basis});
        Merged& sum = found->second;
        sum.processes += count;
        sum.alike = sum.alike && sum.each == one.bytes;
        result::Row& row = rows[sum.row];
        row.bytes += count * one.bytes;
        row.stale += count * one.stale;
        if (one.requested) row.requested = row.requested.value_or(0) + count * *one.requested;
      }
    }
    for (const auto& [key, sum] : merged) {
      if (sum.processes == 1) continue;
      std::string& arithmetic = rows[sum.row].arithmetic;
      arithmetic =
          fmt::format("{}, {} {}", plural(sum.processes, "process"), sum.alike ? "each" : "the first", arithmetic);
    }
    std::stable_sort(rows.begin(), rows.end(),
                     [](const result::Row& a, const result::Row& b) { return a.bytes > b.bytes; });
  }

  const std::vector<Job>& jobs_;
  const device::Node& node_;
  Effort effort_;
  std::vector<Occupants> gpus_;
  result::Prediction result_;
};

// The least free memory that passes is above `fails`, and at most `passes` once one is known.
struct SharedBracket {
  Bytes fails = 0;
  Bytes passes = 0;  // 0 until then

  [[nodiscard]] Bytes probe() const { return passes > 0 ? (fails + passes) / 2 : std::max(2 * fails, kGiB); }
};

// A pool takes more when more is free, so where pools share a GPU the sum of their needs may not pass. The least that
// does is found by running them all again: doubling until it passes, and then bisecting.
void find_shared_requirements(const std::vector<Job>& jobs, device::Node node, result::Prediction& prediction) {
  constexpr Count kMostCapacities = 64;
  std::map<std::size_t, SharedBracket> brackets;
  for (const result::GpuPrediction& gpu : prediction.gpus) {
    if (gpu.processes < 2 || !gpu.required) continue;
    const Bytes free = gpu.capacity - gpu.occupied - gpu.margin;
    const Bytes requested = gpu.usage.shares.requested;
    brackets[static_cast<std::size_t>(gpu.index)] = gpu.verdict == Verdict::does_not_fit
                                                        ? SharedBracket{std::max(free, requested), 0}
                                                        : SharedBracket{requested, free};
  }
  while (!brackets.empty()) {
    for (const auto& [gpu, bracket] : brackets) node.gpus[gpu].used = prediction.gpus[gpu].capacity - bracket.probe();
    const result::Prediction probed = NodePrediction(jobs, node, {}, Effort::peak).run();
    for (auto& [gpu, bracket] : brackets) {
      (probed.gpus[gpu].verdict == Verdict::does_not_fit ? bracket.fails : bracket.passes) = bracket.probe();
      prediction.gpus[gpu].required = bracket.passes > 0 ? std::optional(bracket.passes) : std::nullopt;
    }
    std::erase_if(brackets, [&](const auto& entry) {
      const auto [fails, passes] = entry.second;
      const result::GpuPrediction& gpu = prediction.gpus[entry.first];
      return passes > 0 ? passes - fails <= 2 * kMiB : fails / kMostCapacities > std::max(gpu.capacity, gpu.usage.peak);
    });
  }
}

}  // namespace

result::Prediction predict(const std::vector<Job>& jobs, const device::Node& node, const Allowance& margin,
                           Effort effort) {
  result::Prediction prediction = NodePrediction(jobs, node, margin, effort).run();
  if (prediction.pooled && effort >= Effort::required) find_shared_requirements(jobs, node, prediction);
  return prediction;
}

}  // namespace vramplan::sim
