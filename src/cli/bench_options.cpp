#include "cli/bench_options.hpp"

#include <fmt/format.h>

#include "alloc/recipe.hpp"
#include "core/quantity.hpp"

namespace vramplan::cli {
namespace {

std::chrono::milliseconds parse_timeout(std::string_view text) {
  const Number seconds = parse_number(text);
  if (seconds.is_zero() || seconds > Number(86'400))
    throw InputError("--timeout must be above 0 and at most 86,400 seconds");
  return std::chrono::milliseconds((seconds * Number(1000)).ceil());
}

}  // namespace

Options bench_options() {
  return {{"allow-busy", Option::Kind::toggle, "", "Measure even if others are using the GPU"},
          {"timeout", Option::Kind::one, "SECONDS", "The longest wait for any one step (default: 120)"}};
}

gpu::Bench open_bench(const Arguments& arguments, Progress& progress) {
  const Argument* timeout = arguments.find("timeout");
  return gpu::Bench(
      {arguments.has("allow-busy"), timeout != nullptr ? timeout->as(parse_timeout) : std::chrono::seconds(120),
       [&progress](Count done, Count total, std::string_view step) { progress.show(done, total, step); }});
}

void require_measurable_allocator(const model::Request& request) {
  const AllocatorKind kind = request.allocator ? request.allocator->kind : request.model->allocator;
  if (kind == AllocatorKind::cuda || kind == AllocatorKind::cuda_async) return;
  throw InputError(
      fmt::format("the {} allocator cannot be measured: replaying vramplan's own simulation of it would prove nothing",
                  kAllocatorKinds[kind]),
      "give `vramplan compare` a PyTorch snapshot or a trace of the real program, or measure the same requests with "
      "--allocator cuda");
}

Process only_process(const model::Request& request, const CardFacts& card) {
  const Job job = model::make_job(request, {card});
  if (job.ranks > 1)
    throw InputError(fmt::format("only one process can be measured, and the model has {} ranks", job.ranks));
  Process process = job.process(0);
  static_cast<void>(alloc::recipe_for(process.allocator));  // checks its settings
  return process;
}

result::Measurement::Pairs parameter_texts(const model::Request& request, const CardFacts& card) {
  result::Measurement::Pairs texts;
  for (const auto& [name, value] : model::parameter_values(request, {card})) texts.emplace_back(name, value.text());
  return texts;
}

}  // namespace vramplan::cli
