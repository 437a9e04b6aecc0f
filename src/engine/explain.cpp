// The command that reads an out-of-memory log, and sets a model's prediction beside it.
#include "explain/explain.hpp"

#include <fmt/format.h>

#include "core/option.hpp"
#include "device/catalogue.hpp"
#include "engine/clusters.hpp"
#include "engine/engine.hpp"
#include "engine/machines.hpp"
#include "engine/program.hpp"
#include "import/errors/log_excerpt.hpp"
#include "import/recognise.hpp"
#include "import/slurm/slurm.hpp"
#include "plan/scenario.hpp"

namespace vramplan::engine {
namespace {

// A log with errors may quote nvidia-smi's table, and one without may be any of its outputs.
device::Listing listing_in(const Source& source, const importing::OomLog& log) {
  if (device::Listing monitored = importing::read_monitor(source.text); !monitored.gpus.empty()) return monitored;
  return log.says_nothing() ? importing::read_nvidia_smi(source.text) : importing::read_quoted_smi(source.text);
}

void add_prediction(result::Diagnosis& diagnosis, const ExplainRequest& request, device::CardPtr card, Task& task) {
  const result::ExplainedFailure failure =
      diagnosis.failures.empty() ? result::ExplainedFailure() : diagnosis.failures.front();
  if (!card) {
    if (!failure.total)
      throw InputError("the log does not say how large the card is", "name it with " + option("device"));
    card = device::card_of_size(*failure.total, "the log");
    diagnosis.notes.push_back(
        fmt::format("the card is taken to be like {}, by its size; {} names another", card->name, option("device")));
  }
  plan::Scenario scenario{read_program(request.program, task), device::uniform_node(card, 1), {}};
  scenario.node.gpus[0].used = failure.others.value_or(0);
  if (request.gpus) scenario.set("gpus", request.gpus->text, request.gpus->position);
  diagnosis.prediction = scenario.predict(sim::Effort::full);
}

}  // namespace

Answer<result::Diagnosis> explain(const ExplainRequest& request, const Environment& environment) {
  if (!request.log) throw InputError("a log is needed", "give a file, or - for standard input");
  Task task(environment);
  const device::CardPtr card = read_one_card(request.devices, task.files());
  const importing::LogExcerpt excerpt = importing::read_log(request.log->text, task.files());
  const importing::OomLog log = importing::read_oom_log(excerpt.source->text);
  const device::Listing listing = listing_in(*excerpt.source, log);
  const bool is_other = log.says_nothing() && listing.gpus.empty();
  if (const auto cluster = is_other ? importing::read_slurm(excerpt.source->text) : std::nullopt)
    return task.answer(result::Diagnosis{.notes = describe(*cluster)});
  if (is_other) {
    throw InputError(
        fmt::format("'{}' has no out-of-memory error or nvidia-smi output that vramplan knows", excerpt.source->name),
        importing::not_recognised("").hint());
  }
  warn_of_listing(listing, task);

  result::Diagnosis diagnosis =
      explain::explain(log, card ? std::optional(card->facts().memory) : std::nullopt, listing);
  diagnosis.gpus = explain::survey_gpus(listing);
  if (excerpt.cut_short)
    diagnosis.notes.emplace_back("the log says so much about memory that only its first part was read");
  if (!request.program.models.empty()) add_prediction(diagnosis, request, card, task);
  return task.answer(std::move(diagnosis));
}

}  // namespace vramplan::engine
