#include "check/explain.hpp"

#include "cli/inputs.hpp"
#include "cli/scenarios.hpp"
#include "device/catalogue.hpp"
#include "learn/overheads.hpp"
#include "read/log_excerpt.hpp"
#include "read/nvidia_smi.hpp"
#include "read/recognise.hpp"

namespace vramplan::cli {
namespace {

// The catalogue's card that is nearest in size, with the log's own total.
device::ProfilePtr card_of_size(Bytes total) {
  const std::vector<device::Profile> cards = device::whole_cards();
  const auto distance = [&](const device::Profile& card) {
    return std::abs(learn::complete(card)->facts().memory - total);
  };
  device::Profile card = *std::min_element(cards.begin(), cards.end(),
                                           [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
  card.slot(device::Property::capacity) =
      device::Figure::exactly(std::max(total, kMiB), device::Basis::given, "the log");
  return learn::complete(card);
}

result::Prediction predict_beside(const Arguments& arguments, result::Diagnosis& diagnosis, device::ProfilePtr card) {
  const result::ExplainedFailure failure =
      diagnosis.failures.empty() ? result::ExplainedFailure() : diagnosis.failures.front();
  if (!card && !failure.total) throw InputError("the log does not say how large the card is", "name it with --device");
  if (!card) {
    card = card_of_size(*failure.total);
    diagnosis.notes.push_back("the card is taken to be like " + card->name + ", by its size; --device names another");
  }
  const Argument* gpus = arguments.find("gpus");
  plan::Scenario scenario{read_requests(arguments), device::uniform_node(card, 1), {}};
  scenario.node.gpus[0].used = failure.others.value_or(0);
  if (gpus != nullptr) scenario.set("gpus", gpus->text, gpus->position);
  return scenario.predict(sim::Effort::full);
}

Exit run_explain(const Arguments& arguments) {
  const Argument* path = arguments.find("log");
  if (path == nullptr) throw InputError("a log is needed", "give a file, or - for standard input");
  const device::ProfilePtr card = read_one_card(arguments);
  const read::LogExcerpt excerpt = read::read_log(path->text);
  const read::OomLog log = read::read_oom_log(excerpt.source->text);
  const device::Listing listing = log.says_nothing() ? read::read_nvidia_smi(excerpt.source->text)
                                                     : read::read_smi_table(read::Paste(excerpt.source->text).all());
  if (log.says_nothing() && listing.empty()) {
    throw InputError(
        "'" + excerpt.source->name + "' has no out-of-memory error or nvidia-smi output that vramplan knows",
        read::not_recognised("").hint());
  }
  remark_on(listing);
  result::Diagnosis diagnosis = check::explain(log, card                  ? std::optional(card->facts().memory)
                                                    : listing.size() == 1 ? listing[0].total
                                                                          : std::nullopt);
  diagnosis.gpus = check::survey_gpus(listing);
  if (excerpt.cut_short)
    diagnosis.notes.emplace_back("the log says so much about memory that only its first part was read");
  if (arguments.has("model")) diagnosis.prediction = predict_beside(arguments, diagnosis, card);
  write_report(arguments, report::of_diagnosis(diagnosis));
  return Exit::yes;
}

}  // namespace

Command explain_command() {
  const Options own = {
      {"log", Option::Kind::operand, "LOG", "A log with an out-of-memory error, or nvidia-smi's output, or -"},
      {"model", Option::Kind::one, "MODEL", "Set this model's prediction beside the log"},
      {"device", Option::Kind::many, "NAME|FILE", "The card, where the log does not say"},
      {"gpus", Option::Kind::one, "N", "That many of the card, for the model"}};
  return {"explain", "Say why an out-of-memory error happened, or who is using a machine's GPUs", "explain train.log",
          combine({own, model_options(), report_options()}), run_explain};
}

}  // namespace vramplan::cli
