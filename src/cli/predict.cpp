#include "sim/predict.hpp"

#include "cli/model_options.hpp"
#include "cli/node_options.hpp"
#include "cli/output.hpp"

namespace vramplan::cli {
namespace {

Exit run_predict(const Arguments& arguments) {
  const std::vector<model::Request> requests = read_requests(arguments);
  const Allowance margin = read_allowance(arguments, "margin");
  std::vector<result::Prediction> predictions;
  for (const device::Node& node : read_nodes(arguments)) {
    std::vector<Job> jobs;
    jobs.reserve(requests.size());
    for (const model::Request& request : requests) jobs.push_back(model::make_job(request, node.facts()));
    predictions.push_back(sim::predict(jobs, node, margin));
  }
  write_report(arguments, report::of_predictions(predictions));
  return result::all_fit(predictions) ? Exit::yes : Exit::no;
}

}  // namespace

Command predict_command() {
  return {"predict", "Say whether a model fits, with its peak and where the memory goes",
          "predict neuroevolution --device gtx-1650 --device 12GB --set population=600",
          combine({{model_operand(Option::Kind::operands)},
                   node_options(),
                   {kLayersOption},
                   model_options(),
                   report_options()}),
          run_predict};
}

}  // namespace vramplan::cli
