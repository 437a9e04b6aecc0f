#include <numeric>

#include "core/csv.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

// The small runs of a network, as `learn` takes them.
std::string small_runs(const std::string& network) {
  const bool snapshot = network == "bert" || network == "resnet";
  const std::string start = fmt::format(" {}/{}", snapshot ? VRAMPLAN_SNAPSHOTS : VRAMPLAN_NETWORKS, network);
  std::string runs;
  if (network == "bert" || network == "gpt2" || network == "t5" || network == "lstm") {
    for (const int batch : {2, 3, 5}) {
      for (const int seq : {64, 128, 192})
        runs += fmt::format("{0}-{1}-{2}.{3}:batch={1},seq={2}", start, batch, seq, snapshot ? "pickle" : "csv");
    }
    return runs;
  }
  for (const int batch : {8, 12, 16, 24})
    runs += fmt::format("{0}-{1}{2}:batch={1}", start, batch, snapshot ? "-0.pickle" : ".csv");
  return runs;
}

void check_large_run(const Sandbox& box, const std::string& network, const std::string& settings,
                     const CsvReader& measured, double allowed) {
  INFO(network << ":" << settings);
  if (!box.has(network + ".yaml"))
    REQUIRE(box.run(fmt::format("learn {} -o {}.yaml", small_runs(network), network)).exit_code == 0);
  const Json gpu = box.run(fmt::format("predict {}.yaml:{} --device h200 --no-advice --format json", network, settings))
                       .json()["results"][0]["gpus"][0];
  const double used = std::stod(std::string(measured["used"]));
  CHECK(std::abs(gpu["peak_reserved_bytes"].get<double>() / std::stod(std::string(measured["max_reserved"])) - 1) <=
        allowed);
  CHECK(std::abs(gpu["peak_bytes"].get<double>() / used - 1) <= allowed + 0.0005);
  CHECK(gpu["peak_high_bytes"].get<double>() >= used);
}

TEST_CASE("learn predicts large BERT and ResNet runs from small snapshots") {
  const Sandbox box;
  for (CsvReader runs = pytorch_runs("large-runs-h100.csv"); runs.next_row();) {
    const bool bert = runs["network"] == "bert";
    check_large_run(box, std::string(runs["network"]),
                    fmt::format("batch={}{}{}", runs["batch"], bert ? ",seq=" : "", bert ? runs["seq"] : ""), runs,
                    bert ? 0 : 0.01);
  }
  CHECK_HAS(box.read("bert.yaml"), "- repeat: 4");
  CHECK_HAS(box.read("resnet.yaml"), "# follows no formula");
}

TEST_CASE("learn predicts other networks") {
  const Sandbox box;
  // These are ratchets, and not targets: each is just above the error that docs/accuracy.md states, so that none grows.
  const std::map<std::string, double> allowed = {{"gpt2", 0},    {"t5", 0},     {"resnet18", 0.02},  {"vgg", 0.025},
                                                 {"lstm", 0.04}, {"vit", 0.05}, {"mobilenet", 0.085}};
  for (CsvReader runs = pytorch_runs("networks-h200.csv"); runs.next_row();) {
    const std::vector<std::string_view> run = split(runs["run"], ':');
    check_large_run(box, std::string(run[0]), std::string(run[1]), runs, allowed.at(std::string(run[0])));
  }
  CHECK_HAS(box.read("gpt2.yaml"), "modeling_gpt2_eager_attention_forward_");
}

std::string recorded_runs(const std::string& program, const std::vector<Count>& sizes) {
  std::string runs;
  for (const Count n : sizes) runs += fmt::format(" $ROOT/tests/data/recordings/{0}-{1}.csv:n={1}", program, n);
  return runs;
}

TEST_CASE("a solver that is recorded small is predicted at 36 GiB, and so is cuFFT's unseen workspace") {
  const Sandbox box;
  const Json report = box.run("learn -o m.yaml --format json" + recorded_runs("solver", {64, 100, 128, 160})).json();
  CHECK(report["left_out_error"] == 0);
  CHECK(report["unsettled"].empty());
  CHECK(report["further_run"].is_null());
  CHECK_HAS(box.read("m.yaml"), "8 * (n + 2) ** 3");
  CHECK(box.run("compare m.yaml $ROOT/tests/data/recordings/solver-1024.csv:n=1024 --tolerance 0").exit_code == 0);
  const auto on = [&](const std::string& model) {
    return box.run("predict --device a100-40gb --format json " + model).json()["results"][0];
  };
  CHECK(on("$ROOT/tests/data/recordings/solver-1000.csv")["verdict"] == "does_not_fit");
  CHECK(box.run("compare m.yaml $ROOT/tests/data/recordings/solver-1000.csv:n=1000 --tolerance 0.1%").exit_code == 0);
}

TEST_CASE("learn follows a heap limit, a pool, and a loop whose length changes") {
  const Sandbox box;
  for (const std::string program : {"heap", "async", "thrust"}) {
    CHECK(box.run("learn -o m.yaml" + recorded_runs(program, {1'000'000, 2'000'000, 5'000'000})).exit_code == 0);
    CHECK(box.run(fmt::format("compare m.yaml:n=50000000 $ROOT/tests/data/recordings/{}-50000000.csv", program))
              .exit_code == 0);
  }
}

TEST_CASE("learn follows real pitched arrays") {
  const Sandbox box;
  CHECK(box.run("learn -o m.yaml" + recorded_runs("pitched", {1000, 2000, 3001, 4100})).exit_code == 0);
  CHECK(box.run("compare m.yaml:n=40000 $ROOT/tests/data/recordings/pitched-40000.csv --tolerance 0").exit_code == 0);
}

using Blocks = std::function<std::vector<Bytes>(Count n)>;

// Learns from traces that allocate these blocks, and then free them all.
Ran learn_blocks(const Sandbox& box, const std::vector<Count>& sizes, const Blocks& blocks) {
  std::string runs;
  for (const Count n : sizes) {
    std::string allocs = "op,id,bytes\n";
    std::string frees;
    for (int id = 0; const Bytes block : blocks(n)) {
      allocs += fmt::format("alloc,b{},{}\n", ++id, block);
      frees += fmt::format("free,b{},\n", id);
    }
    box.write(fmt::format("{}.csv", n), allocs + frees);
    runs += fmt::format(" {0}.csv:n={0}", n);
  }
  return box.run("learn -o m.yaml" + runs);
}

TEST_CASE("a learned model grows as fast as its program") {
  const auto check = [](const std::vector<Count>& sizes, Count large, const Blocks& blocks) {
    const Sandbox box;
    REQUIRE(learn_blocks(box, sizes, blocks).exit_code == 0);
    INFO(box.read("m.yaml"));
    const std::vector<Bytes> real = blocks(large);
    const Json gpu =
        box.run(fmt::format("predict m.yaml:n={} --device h200 --format json", large)).json()["results"][0]["gpus"][0];
    CHECK(std::abs(gpu["at_peak"]["requested_bytes"].get<double>() / std::accumulate(real.begin(), real.end(), 0.0) -
                   1) < 0.06);
  };
  // Levels that double, as the parameter does.
  check({2, 4, 8, 16}, 2400, [](Count n) {
    std::vector<Bytes> levels(16);
    for (std::size_t level = 0; level < levels.size(); ++level) levels[level] = (n * kKiB) << level;
    return levels;
  });
  // Faster than any exact array: rounded, with a jitter, and from two runs.
  check({1001, 2003, 3005, 4007}, 100'000, [](Count n) { return std::vector{8 * n, round_up(4 * n * n, 256)}; });
  check({1000, 2000, 4000}, 100'000, [](Count n) { return std::vector{16 * n, 4 * n * n + n * n % 31'013}; });
  check({64, 128}, 1300, [](Count n) { return std::vector{16 * n, 8 * (n + 2) * (n + 2) * (n + 2) + 256}; });
  // The smallest run lacks the largest block.
  check({64, 96, 128}, 1300, [](Count n) {
    std::vector<Bytes> blocks(12, 8 * n * n);
    if (n >= 96) blocks.insert(blocks.begin() + 6, 8 * n * n * n);
    return blocks;
  });
}

TEST_CASE("learn refuses more blocks and exponential sizes, and distrusts a model that fails its check") {
  const Sandbox box;
  const Blocks chunks = [](Count n) {
    return std::vector<Bytes>(static_cast<std::size_t>(ceil_div(n, 1000)), 256 * kMiB);
  };
  CHECK_HAS(learn_blocks(box, {500, 1000, 3000, 6000}, chunks).err, "the number of live blocks grows with n");
  CHECK_HAS(learn_blocks(box, {2000, 4000}, chunks).err, "the number of live blocks grows with n");
  CHECK_HAS(learn_blocks(box, {10, 12, 14, 16}, [](Count n) { return std::vector{Bytes{16} << n}; }).err,
            "faster than a fourth power");
  CHECK_HAS(learn_blocks(box, {1, 2, 3, 4}, [](Count n) { return std::vector{(n == 2 ? 9 : n) * 100 * kMiB + 1}; }).out,
            "UNRELIABLE");
  CHECK(box.run("predict m.yaml --device h200").out.starts_with("TIGHT"));
  CHECK(box.run("predict m.yaml --device h200 --strict").exit_code == 1);
}

TEST_CASE("a learned model keeps a pitched block's rows, and what bypasses a pool") {
  const Sandbox box;
  std::string runs;
  for (const Count n : {32, 64, 100, 128}) {
    box.write(fmt::format("{}.csv", n),
              recording_of(fmt::format("limit,release_threshold,18446744073709551615,,ok,1,0,,,\nalloc,0x1,{0},,ok,1,0,"
                                       ",,api=async\nfree,0x1,0,,ok,1,0,,,\n"
                                       "alloc,0x2,{1},,ok,1,0,,,api=pitched width={2} rows={3}\n",
                                       n * kMiB, 512 * n, 4 * n, n)));
    runs += fmt::format(" {0}.csv:n={0}", n);
  }
  REQUIRE(box.run("learn -o m.yaml" + runs).exit_code == 0);
  const Json gpu = box.run("predict m.yaml:n=65536 --device h200 --format json").json()["results"][0]["gpus"][0];
  CHECK(gpu["peak_reserved_bytes"] == 64 * kGiB + 16 * kGiB);
}

TEST_CASE("learn refuses what it cannot learn, and says why") {
  const Sandbox box;
  for (const int n : {2, 4, 6}) {
    std::string trace = "op,id,bytes\n";
    for (int block = 0; block < n; ++block) trace += fmt::format("alloc,b{},1000\n", block);
    box.write(fmt::format("{}.csv", n), trace);
  }
  box.write("m.yaml", "old");
  for (const auto& [runs, message] : std::vector<std::pair<std::string, std::string>>{
           {"2.csv:n=2 4.csv:n=4 6.csv:n=6", "the number of live blocks grows with n"},
           {"2.csv:n=2", "at least two runs"},
           {"2.csv 4.csv", "needs the values that it was made with"},
           {"2.csv:n=2 4.csv:m=4", "the same parameters"},
           {"2.csv:n=2 4.csv:n=2", "the values of '2.csv' too"},
           {"2.csv:rank=2 4.csv:rank=4", "built-in name"},
           {"2.csv:n=0 4.csv:n=4", "from 1 to"},
           {"2.csv:n=2 $ROOT/tests/data/recordings/crash.csv:n=4", "did not end well"},
           {fmt::format("{0}/gpt2-2-64.csv:n=1 {0}/vgg-8.csv:n=2", VRAMPLAN_NETWORKS), "do not line up"}}) {
    const Ran ran = box.run("learn -o m.yaml " + runs);
    CHECK(ran.exit_code == 2);
    CHECK_HAS(ran.err, message);
  }
  CHECK(box.read("m.yaml") == "old");
}

TEST_CASE("a parameter that never varied cannot be changed") {
  const Sandbox box;
  CHECK(box.run(fmt::format("learn {0}/bert-2-64.pickle:batch=2,seq=64 {0}/bert-3-64.pickle:batch=3,seq=64 -o m.yaml",
                            VRAMPLAN_SNAPSHOTS))
            .exit_code == 0);
  CHECK_HAS(box.run("predict m.yaml:seq=512 --device h200").err, "above its maximum of 64");
}

}  // namespace
}  // namespace vramplan::testing
