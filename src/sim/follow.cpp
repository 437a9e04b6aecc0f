#include "sim/follow.hpp"

#include "core/overloaded.hpp"
#include "sim/gpu_run.hpp"

namespace vramplan::sim {
namespace {

// The rule that an event tests: the overheads that it changed, or else the kind of thing that it is.
std::string part_of(const Event& event, const Context::Charges& before, const Context::Charges& after) {
  Names parts;
  for (std::size_t part = 0; part < before.size(); ++part) {
    if (before.at(part).row.bytes != after.at(part).row.bytes) parts.push_back(after.at(part).row.name);
  }
  const auto* launch = std::get_if<Launch>(&event.action);
  if (launch != nullptr && !launch->kernel->scratch.empty()) parts.emplace_back("scratch");
  if (!parts.empty()) return join(parts, " or ");
  return std::visit(Overloaded{
                        [](const SetLimit& set) { return set.limit == Limit::stack ? "local memory" : "device heap"; },
                        [](const CreateStreams&) { return "streams"; },
                        [](const Launch&) { return "kernel launch"; },
                        [](const auto&) { return "buffers"; },
                    },
                    event.action);
}

}  // namespace

result::PredictedRun follow(const Process& process, const device::Profile& card, Bytes free,
                            const std::vector<Count>& sampled) {
  const alloc::Recipe recipe = alloc::recipe_for(process.allocator);
  GpuRun run(card, process, recipe, {card[device::Property::capacity], free});
  result::PredictedRun predicted;
  Context::Charges charges;
  Count number = 0;
  auto next_sampled = sampled.begin();
  process.events([&](const Event& event) {
    const Count revision = run.context().revision();
    run.apply(event, number);
    if (run.ended()) {
      predicted.stopped_at = number;
      return false;
    }
    const bool wanted = next_sampled != sampled.end() && *next_sampled == number;
    if (wanted) ++next_sampled;
    if (wanted || predicted.steps.empty() || predicted.steps.back().used != run.used_in_event()) {
      predicted.steps.push_back({{number, event.place->line, event.place->describe()},
                                 run.used_in_event(),
                                 part_of(event, charges, run.context().charges())});
    }
    if (revision != run.context().revision()) charges = run.context().charges();
    ++number;
    return true;
  });
  predicted.failure = run.failure();
  return predicted;
}

}  // namespace vramplan::sim
