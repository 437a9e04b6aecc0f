#pragma once

#include "report/document.hpp"
#include "report/json.hpp"
#include "result/prediction.hpp"

// The pieces of a prediction that several reports show.
namespace vramplan::report {

Tone tone_of(result::Verdict verdict);
Cell verdict_cell(result::Verdict verdict);

// "Out of memory on GPU 2 at line 31, alloc act[i] (step 1): ...". The prediction must have a failure.
std::string failure_text(const result::Prediction& prediction);

Document prediction_document(const std::vector<result::Prediction>& predictions);

Json failure_json(const std::optional<result::Failure>& failure);
Json prediction_json(const result::Prediction& prediction);

}  // namespace vramplan::report
