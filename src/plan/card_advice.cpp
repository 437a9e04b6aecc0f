#include "plan/card_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vramplan::plan {
namespace {

// What the run asks for, if it fits this card.
std::optional<Bytes> asked_if_fitting(const Scenario& scenario, const device::ProfilePtr& card) {
  const Scenario moved{scenario.requests, device::uniform_node(card, std::ssize(scenario.node.gpus)), scenario.margin};
  try {
    const result::Prediction prediction =
        sim::predict(moved.taped_jobs(), moved.node, moved.margin, sim::Effort::verdict);
    if (prediction.verdict == result::Verdict::fits) return prediction.critical_gpu().usage.shares.requested;
  } catch (const InputError&) {  // the model rules this card out
  }
  return std::nullopt;
}

bool any_model(const Scenario& scenario, bool (*test)(const model::Model&)) {
  return std::any_of(scenario.requests.begin(), scenario.requests.end(),
                     [&](const model::Request& request) { return test(*request.model); });
}

// A card with less memory than the run asks for is not tried, unless what it asks for follows the card's size.
Bytes least_worth_trying(const Scenario& scenario, const result::Prediction& prediction, const CardSource& source) {
  const Bytes asked = prediction.critical_gpu().usage.shares.requested;
  if (any_model(scenario, [](const model::Model& model) {
        return !model.kernels.empty() || model.symbols.find("device.memory") || model.symbols.find("device.sms");
      }))
    return 0;
  // An old card may lack a kernel, as for attention, and so ask for far more than any newer one.
  constexpr int kAmpere = 8;
  const bool old = scenario.node.gpus.front().card->compute_capability.major < kAmpere;
  if (!old || !any_model(scenario, [](const model::Model& model) {
        return model.symbols.find("device.compute_capability").has_value();
      }))
    return asked;
  const std::vector<device::ProfilePtr> cards = source(0);
  const device::ProfilePtr& largest = *std::max_element(
      cards.begin(), cards.end(), [](const auto& a, const auto& b) { return a->facts().memory < b->facts().memory; });
  return std::min(asked, asked_if_fitting(scenario, largest).value_or(asked));
}

}  // namespace

std::optional<result::Advice> smallest_card(const Scenario& scenario, const result::Prediction& prediction,
                                            const CardSource& source) {
  const bool heap_fails = prediction.failure && prediction.failure->kind == result::FailureKind::heap_exhausted;
  if (prediction.verdict == result::Verdict::fits || heap_fails) return std::nullopt;
  const Bytes least = least_worth_trying(scenario, prediction, source);
  std::vector<device::ProfilePtr> cards = source(least);
  std::stable_sort(cards.begin(), cards.end(),
                   [](const auto& a, const auto& b) { return a->facts().memory < b->facts().memory; });
  for (const device::ProfilePtr& card : cards) {
    if (card->facts().memory < least || !asked_if_fitting(scenario, card)) continue;
    return result::Advice{
        fmt::format("use the smallest card of the catalogue that fits when idle, of {}", card->sold_as),
        "--device " + card->name, std::nullopt, result::Verdict::fits};
  }
  return std::nullopt;
}

}  // namespace vramplan::plan
