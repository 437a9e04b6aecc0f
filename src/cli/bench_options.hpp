#pragma once

#include "cli/output.hpp"
#include "gpu/bench.hpp"
#include "model/job.hpp"

// What the commands that measure, or that check a measurement, share.
namespace vramplan::cli {

// --allow-busy and --timeout.
Options bench_options();

gpu::Bench open_bench(const Arguments& arguments, Progress& progress);

// Refuses what the micro-benchmark cannot do for real.
void require_measurable_allocator(const model::Request& request);
Process only_process(const model::Request& request, const CardFacts& card);

result::Measurement::Pairs parameter_texts(const model::Request& request, const CardFacts& card);

}  // namespace vramplan::cli
