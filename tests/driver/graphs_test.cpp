// Graphs' allocation nodes and managed memory, held to what an H100 did with the same calls.
#include <sstream>

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

struct GraphCall {
  std::string experiment;
  Names words;
  Bytes used = 0;
  Bytes for_graphs = 0;
};

std::vector<GraphCall> graph_calls() {
  std::vector<GraphCall> calls;
  std::istringstream lines(read_text(repository_path("tests/data/h100-graphs.tsv")));
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    const std::vector<std::string_view> cells = split(line, '\t');
    const std::vector<std::string_view> words = split(cells[1], ' ');
    calls.push_back({std::string(cells[0]), Names(words.begin(), words.end()), std::stoll(std::string(cells[3])),
                     std::stoll(std::string(cells[4]))});
  }
  return calls;
}

std::string model_of_nodes(const std::string& nodes) {
  std::string yaml = "steps:\n";
  for (const std::string_view node : split(nodes, ',')) {
    const std::vector<std::string_view> parts = split(node.substr(1), ':');
    yaml += node[0] == '+' ? fmt::format("  - alloc: {{{}_: {{size: {}, pool: g}}}}\n", parts[0], parts[1])
                           : fmt::format("  - free: {}_\n", parts[0]);
  }
  return yaml;
}

TEST_CASE("a graph takes what it did on an H100, or else that is within the bounds") {
  std::string nodes;
  Count exact = 0;
  for (const GraphCall& call : graph_calls()) {
    if (call.words[0] == "graph") nodes = call.words[2];
    const bool is_alone = call.experiment == "sizes" || call.experiment == "in-turn" || call.experiment == "together";
    if (call.words[0] != "run" || (!is_alone && call.experiment != "random")) continue;
    const result::Usage usage = predict_text(model_of_nodes(nodes)).gpus[0].usage;
    INFO(nodes);
    if (is_alone) CHECK(usage.peak - kH100Context == call.for_graphs);
    CHECK(usage.peak_high - kH100Context >= call.for_graphs);
    if (!is_alone && usage.peak - kH100Context == call.for_graphs) ++exact;
  }
  CHECK(exact >= 30);
}

TEST_CASE("managed memory that has been touched takes what it did on an H100") {
  std::map<std::string, std::string> models;
  for (const GraphCall& call : graph_calls()) {
    std::string& yaml = models.try_emplace(call.experiment, "buffers:\n").first->second;
    if (call.words[0] == "managed")
      yaml += fmt::format("  {}_: {{size: {}, managed: true}}\n", call.words[1], call.words[2]);
    if (call.words[0] == "touch") CHECK(predict_text(yaml).gpus[0].usage.peak == call.used);
  }
  CHECK(models.contains("managed-many"));
}

TEST_CASE("a graph's memory stays until it is released, or the card is short") {
  const std::string graph = "steps:\n  - alloc: {a: {size: 8 GiB, pool: g}}\n  - free: a\n";
  CHECK(peak_beyond_context(graph + "  - alloc: {b: 8 GiB}") == 16 * kGiB);
  CHECK(peak_beyond_context(graph + "  - release\n  - alloc: {b: 8 GiB}") == 8 * kGiB);
  CHECK(peak_beyond_context(graph + "  - alloc: {b: {size: 8 GiB, pool: other}}") == 16 * kGiB);
  CHECK_FALSE(predict_text(graph + "  - alloc: {b: 76 GiB}").failure);
}

TEST_CASE("PyTorch keeps a private pool apart, and never releases it") {
  const std::string graph =
      "allocator: pytorch\nsteps:\n  - alloc: {a: {size: 40 GiB, pool: g}}\n  - free: a\n  - release\n";
  CHECK(predict_text(graph + "  - alloc: {b: 40 GiB}").failure);
  CHECK_FALSE(predict_text(graph + "  - alloc: {b: {size: 40 GiB, pool: g}}").failure);
}

}  // namespace
}  // namespace vramplan::testing
