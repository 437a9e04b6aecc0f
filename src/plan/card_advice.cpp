#include "plan/card_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include "device/catalogue.hpp"

namespace vramplan::plan {
namespace {

struct Fit {
  device::CardPtr card;
  Bytes asked = 0;                                  // by the run, on that card
  result::Verdict verdict = result::Verdict::fits;  // with the doubts that it has there
};

// Nothing where the model rules the card out.
std::optional<result::Prediction> predict_on(const Scenario& scenario, const device::CardPtr& card,
                                             sim::Effort effort) {
  const Scenario moved{scenario.requests, device::uniform_node(card, std::ssize(scenario.node.gpus)), scenario.margin};
  try {
    const std::vector<Job> jobs = moved.jobs();
    if (std::ranges::any_of(jobs, &Job::objects_to_card)) return std::nullopt;
    return sim::predict(jobs, moved.node, moved.margin, effort);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Bytes asked_by(const result::Prediction& prediction) { return prediction.critical_gpu().usage.shares.requested; }

std::optional<Fit> try_card(const Scenario& scenario, const device::CardPtr& card) {
  const std::optional<result::Prediction> prediction = predict_on(scenario, card, sim::Effort::verdict);
  if (!prediction || prediction->simulated_verdict != result::Verdict::fits) return std::nullopt;
  return Fit{card, asked_by(*prediction), prediction->verdict};
}

std::vector<device::CardPtr> smallest_first(std::vector<device::CardPtr> cards) {
  std::stable_sort(cards.begin(), cards.end(),
                   [](const auto& a, const auto& b) { return a->facts().memory < b->facts().memory; });
  return cards;
}

// Among the cards with at least `least` bytes, and under `below`.
std::optional<Fit> first_fit(const Scenario& scenario, const CardSource& source, Bytes least, Bytes below) {
  for (const device::CardPtr& card : smallest_first(source(least))) {
    if (card->facts().memory < least || card->facts().memory >= below) continue;
    if (std::optional<Fit> fit = try_card(scenario, card)) return fit;
  }
  return std::nullopt;
}

Bytes asked_on_smallest_card(const Scenario& scenario, const CardSource& source) {
  for (const device::CardPtr& card : smallest_first(source(0))) {
    if (const auto prediction = predict_on(scenario, card, sim::Effort::peak)) return asked_by(*prediction);
  }
  return 0;
}

// A card with less memory than the run asks for is not tried. Where what it asks for follows the card's size, the
// smallest card shows how little that may be. Where it follows the architecture, as when an old card lacks a kernel, a
// card that fits does.
std::optional<Fit> smallest_fit(const Scenario& scenario, const std::vector<Job>& jobs, Bytes asked,
                                const CardSource& source) {
  const auto any_job = [&](bool JobTraits::*trait) {
    return std::any_of(jobs.begin(), jobs.end(), [&](const Job& job) { return job.traits.*trait; });
  };
  if (any_job(&JobTraits::follows_card_size)) asked = std::min(asked, asked_on_smallest_card(scenario, source));
  std::optional<Fit> fit = first_fit(scenario, source, asked, kLargestSize);
  if (!any_job(&JobTraits::follows_architecture)) return fit;

  if (!fit) {
    const device::CardPtr largest = smallest_first(source(0)).back();
    if (largest->facts().memory < asked) fit = try_card(scenario, largest);
  }
  if (!fit || fit->asked >= asked) return fit;
  const std::optional<Fit> smaller = first_fit(scenario, source, fit->asked, asked);
  return smaller ? smaller : fit;
}

}  // namespace

CardSource catalogue_source(const Executor& executor) {
  struct Kept {
    std::optional<Bytes> least;
    std::vector<device::CardPtr> cards;
  };
  return [&executor, kept = std::make_shared<Kept>()](Bytes least) {
    std::vector<device::CardPtr> cards;
    executor.exclusively([&] {
      if (!kept->least || least < *kept->least) {
        *kept = {least};
        for (device::CardSpec& card : device::whole_cards(least))
          kept->cards.push_back(device::complete(std::move(card)));
      }
      cards = kept->cards;
    });
    return cards;
  };
}

std::optional<result::Advice> smallest_card(const Scenario& scenario, const std::vector<Job>& jobs,
                                            const result::Prediction& prediction, const CardSource& source) {
  const bool heap_fails = prediction.failure && prediction.failure->kind == result::FailureKind::heap_exhausted;
  if (prediction.simulated_verdict == result::Verdict::fits || heap_fails) return std::nullopt;
  const std::optional<Fit> fit = smallest_fit(scenario, jobs, asked_by(prediction), source);
  if (!fit) return std::nullopt;
  return result::Advice{
      .change = fmt::format("use the smallest card of the catalogue that fits when idle, of {}", fit->card->sold_as),
      .to_try = {{"device", fit->card->name}},
      .verdict = prediction.with_doubts(fit->verdict)};
}

}  // namespace vramplan::plan
