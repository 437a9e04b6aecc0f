#include "sim/gpu_tally.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::sim {
namespace {

// Windows' share is there before any process, and only once.
result::Usage system_usage(const device::Card& card) {
  if (card.system != device::System::windows) return {};
  const device::Figure& reserve = card.figure(device::Property::windows_reserve);
  return {.peak = reserve.value,
          .peak_low = reserve.low,
          .peak_high = reserve.high,
          .shares = {.outside = reserve.value},
          .breakdown = {{.name = "Windows",
                         .category = "context",
                         .kind = result::RowKind::context,
                         .bytes = reserve.value,
                         .arithmetic = "kept back by the display driver (WDDM)",
                         .basis = std::string(device::kBases[reserve.basis])}}};
}

// Only Linux lets managed memory exceed the card, and only from Pascal on. A node's GPUs share its host's memory.
Bytes host_room_of(const device::Node& node, const device::Card& card) {
  if (!node.lets_managed_spill || card.system == device::System::windows || card.compute_capability.major < 6) return 0;
  const Count sharers =
      node.gpus_per_node > 0 ? std::min<Count>(node.gpus_per_node, std::ssize(node.gpus)) : std::ssize(node.gpus);
  return node.host_memory ? *node.host_memory / sharers : kLargestSize;
}

void add_counters(result::Usage& total, const result::Usage& one) {
  total.peak = checked_add(total.peak, one.peak);
  total.peak_high = checked_add(total.peak_high, one.peak_high);
  total.peak_low += one.peak_low;
  total.peak_allocated += one.peak_allocated;
  total.peak_reserved += one.peak_reserved;
  total.shares.requested += one.shares.requested;
  total.shares.rounding += one.shares.rounding;
  total.shares.unused += one.shares.unused;
  total.shares.outside += one.shares.outside;
}

}  // namespace

GpuTally::GpuTally(const device::Node& node, std::size_t place, const Allowance& margin)
    : installed_(node.gpus[place]),
      card_(*installed_.card),
      host_room_(host_room_of(node, card_)),
      gpu_{.index = static_cast<int>(place),
           .id = node.id_of(place),
           .card = card_.name,
           .capacity = card_[device::Property::capacity],
           .occupied = installed_.used,
           .margin = margin.of(card_[device::Property::capacity]),
           .usage = system_usage(card_)} {}

GpuAvailability GpuTally::availability() const {
  const Bytes held_back = gpu_.occupied + gpu_.margin;
  const Bytes least_capacity = card_.figure(device::Property::capacity).low;
  return {&card_, std::max<Bytes>(gpu_.capacity - held_back - gpu_.usage.peak, 0),
          std::max<Bytes>(least_capacity - held_back - gpu_.usage.peak_high, 0), host_room_};
}

void GpuTally::add(const Arrival& arrival) {
  const Assessment& one = *arrival.assessment;
  if (gpu_.required && one.required) {
    gpu_.required = std::max(*gpu_.required, gpu_.usage.peak + *one.required);
  } else {
    gpu_.required.reset();
  }
  // The moment and the timeline are those of the first process that fails, or else of the largest.
  if (gpu_.verdict != result::Verdict::does_not_fit && (one.failure || one.usage.peak > largest_peak_)) {
    largest_peak_ = one.usage.peak;
    gpu_.usage.peak_at = one.usage.peak_at;
    gpu_.usage.timeline = one.usage.timeline;
  }
  add_counters(gpu_.usage, one.usage);
  if (one.managed) {
    const result::ManagedUse before = gpu_.managed.value_or(result::ManagedUse{});
    gpu_.managed = {before.bytes + one.managed->bytes, before.resident + one.managed->resident,
                    before.spilled + one.managed->spilled};
  }
  gpu_.verdict = std::max(gpu_.verdict, one.verdict());
  if (arrival.doubted) gpu_.verdict = std::max(gpu_.verdict, result::Verdict::tight);

  ++gpu_.processes;
  if (!processes_.empty() && processes_.back().first.assessment == arrival.assessment) {
    ++processes_.back().count;
  } else {
    processes_.push_back({arrival});
  }
}

// A job's rows of one name become one row.
void GpuTally::merge_rows() {
  struct Merged {
    std::size_t row = 0;
    Bytes first_bytes = 0;
    Count processes = 0;
    bool alike = true;
  };
  std::vector<result::Row>& rows = gpu_.usage.breakdown;
  std::map<std::tuple<std::size_t, std::string_view, std::string_view, result::RowKind>, Merged> merged;
  for (const auto& [arrival, count] : processes_) {
    for (const result::Row& one : arrival.assessment->usage.breakdown) {
      const auto [found, is_new] =
          merged.try_emplace({arrival.job, one.name, one.category, one.kind}, Merged{rows.size(), one.bytes});
      if (is_new) {
        rows.push_back({.name = arrival.row_prefix + one.name,
                        .category = one.category,
                        .kind = one.kind,
                        .arithmetic = one.arithmetic,
                        .basis = one.basis});
      }
      Merged& sum = found->second;
      sum.processes += count;
      sum.alike = sum.alike && sum.first_bytes == one.bytes;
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

// Where one ran out, those that started before it are at their fullest, and later ones never began.
void GpuTally::gather_deciding_rows() {
  const auto has_its_own = [](const auto& alike) {
    const result::Usage& usage = alike.first.assessment->usage;
    return &usage.deciding_rows() != &usage.breakdown;
  };
  if (std::ranges::none_of(processes_, has_its_own)) return;
  std::vector<result::Row> rows = system_usage(card_).breakdown;
  for (const auto& [arrival, count] : processes_) {
    const result::Usage& usage = arrival.assessment->usage;
    const bool ran_out = !usage.at_failure.empty();
    for (result::Row row : usage.deciding_rows()) {
      row.name = arrival.row_prefix + row.name;
      if (!ran_out) row.bytes *= count;
      rows.push_back(std::move(row));
    }
    if (!ran_out) continue;
    gpu_.usage.at_failure = std::move(rows);
    return;
  }
  gpu_.usage.at_fullest = std::move(rows);
}

result::GpuPrediction GpuTally::finish() {
  if (gpu_.processes == 0) {
    gpu_.usage = {};
    gpu_.margin = 0;
  }
  merge_rows();
  gather_deciding_rows();
  return std::move(gpu_);
}

}  // namespace vramplan::sim
