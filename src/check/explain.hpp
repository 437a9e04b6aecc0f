#pragma once

#include "read/nvidia_smi.hpp"
#include "read/oom_log.hpp"
#include "result/diagnosis.hpp"

namespace vramplan::check {

// `capacity` is the card's, for a log that does not give it.
result::Diagnosis explain(const read::OomLog& log, std::optional<Bytes> capacity);

// Which GPUs are free, and who holds the rest.
std::vector<result::SurveyedGpu> survey_gpus(const device::Listing& listing);

}  // namespace vramplan::check
