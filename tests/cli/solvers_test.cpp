// What simulation codes have beside their arrays: FFT plans, managed memory, communicators and GCC's runtime.
#include "support/testing.hpp"
#include "trace/recording.hpp"

namespace vramplan::testing {
namespace {

Json solver_result(const std::string& arguments, const std::string& model = "") {
  const Sandbox box;
  box.write("m.yaml", model);
  const Ran ran = box.run("predict --format json " + arguments);
  INFO(ran.err);
  REQUIRE(ran.exit_code < 2);
  return ran.json()["results"][0];
}

Json solver_gpu(const std::string& arguments, const std::string& model = "") {
  return solver_result(arguments, model)["gpus"][0];
}

TEST_CASE("the pseudo-spectral example is within 1% of the real program, whatever the prime factors") {
  Count sizes = 0;
  for (CsvReader runs(read_source(repository_path("tests/data/spectral-h100.csv")), "used"); runs.next_row(); ++sizes) {
    const Json gpu = solver_gpu(fmt::format("pseudo-spectral:n={} --device h100-80gb --no-advice", runs["n"]));
    const double used = std::stod(std::string(runs["used"]));
    INFO(runs["n"]);
    CHECK(gpu["peak_bytes"].get<double>() == Approx(used).epsilon(0.01));
    CHECK(gpu["peak_high_bytes"].get<double>() >= used);
  }
  CHECK(sizes >= 5);
}

TEST_CASE("a size with a small FFT workspace is advised, and saves what is said") {
  const std::string job = "pseudo-spectral --device h100-80gb --set n=509 ";
  const Json before = solver_result(job);
  REQUIRE_FALSE(before["advice"].empty());
  for (const Json& advice : before["advice"]) {
    const Bytes after = solver_gpu(job + advice["flags"].get<std::string>())["peak_bytes"];
    CHECK(before["gpus"][0]["peak_bytes"].get<Bytes>() - after == advice["saved_bytes"]);
  }
  CHECK_HAS(before["advice"].dump(), "--set n=512");
  CHECK(solver_result("pseudo-spectral --device h100-80gb --set n=512")["advice"].empty());
}

TEST_CASE("a workspace on a card that was not measured may be twice as large") {
  const std::string model = "buffers: {plan: {fft: {shape: [9100, 9100], type: z2z}}}";
  const auto allowance = [&](const std::string& card) {
    const Json gpu = solver_gpu("m.yaml --device " + card, model);
    return gpu["peak_high_bytes"].get<Bytes>() - gpu["peak_bytes"].get<Bytes>();
  };
  CHECK(allowance("h100-80gb") < 10 * kMiB);
  CHECK(allowance("a100-40gb") >= 1'324'960'000);
}

TEST_CASE("a buffer that makes no sense is refused with the reason") {
  for (const auto& [buffer, reason] : std::map<std::string, std::string>{
           {"{fft: {shape: [8], type: z2c}}", "z2c"},
           {"{fft: {shape: [8, 8, 8, 8], type: z2z}}", "one to three positive sides"},
           {"{fft: {shape: [8], type: z2z}, size: 4}", "`fft` gives the buffer its size"},
           {"{size: 4, managed: true, pool: g}", "cannot have a `pool`"}})
    CHECK_HAS(error_of([&, &buffer = buffer] { predict_text("buffers: {a: " + buffer + "}"); }), reason);
}

TEST_CASE("managed memory spills on Linux, which is never a plain fit") {
  const std::string model = "params: {field: 30 GiB}\nbuffers: {a: {size: field, managed: true}, b: 4 GiB}";
  const Json spilling = solver_result("m.yaml --device rtx-4090", model);
  const Json& gpu = spilling["gpus"][0];
  CHECK(spilling["verdict"] == "tight");
  CHECK(gpu["managed"]["bytes"] == 30 * kGiB);
  CHECK(gpu["managed"]["resident_bytes"] == solver_gpu("m.yaml:field=0 --device rtx-4090", model)["required_bytes"]);
  CHECK(gpu["managed"]["spilled_bytes"] == -gpu["headroom_bytes"].get<Bytes>());

  CHECK(solver_result("m.yaml:field=1GiB --device rtx-4090", model)["verdict"] == "fits");
  CHECK(solver_result("m.yaml --device rtx-4090:os=windows", model)["verdict"] == "does_not_fit");
  CHECK(solver_result("m.yaml --device gtx-1050-2gb", model)["verdict"] == "does_not_fit");

  const Sandbox box;
  box.write("m.yaml", model);
  box.write("node.yaml", "host_memory: 8 GiB\ngpus: [rtx-4090]");
  CHECK_HAS(box.run("predict m.yaml --node node.yaml").out, "the host has only 8.00 GiB");
  CHECK(box.run("solve m.yaml --maximize field --device rtx-4090 --format json").json()["results"][0]["value"] <
        20 * kGiB);
}

TEST_CASE("NCCL takes what it did for one rank on an H100, with each number of channels") {
  Count cases = 0;
  for (CsvReader runs(read_source(repository_path("tests/data/nccl-h100.csv")), "open"); runs.next_row();) {
    const std::string variables(runs["variables"]);
    if (runs["ranks"] != "1" || variables.find("CONNECT") != std::string::npos) continue;
    const std::string step =
        fmt::format("  - communicator: {{{}}}\n",
                    variables.empty() ? "" : "channels: " + variables.substr(variables.find('=') + 1));
    const Bytes first = std::stoll(std::string(runs["open"]));
    CHECK(peak_beyond_context("steps:\n" + step) == first);
    CHECK(peak_beyond_context(fmt::format("steps:\n{0}{0}", step)) ==
          first + std::stoll(std::string(runs["second_open"])));
    ++cases;
  }
  CHECK(cases == 3);
}

// The rows of tests/data/nccl-public.csv that name a card and a number of ranks.
TEST_CASE("NCCL's published figures are within its bounds") {
  for (const auto& [card, step, mebibytes] :
       std::vector<std::tuple<std::string, std::string, Bytes>>{{"a100-40gb", "{ranks: 2}", 544},
                                                                {"a100-40gb", "{ranks: 4}", 688},
                                                                {"a100-80gb", "{ranks: 4}", 950},
                                                                {"rtx-3090", "{ranks: 1}", 484},
                                                                {"t4", "{ranks: 2}", 110},
                                                                {"h100-80gb", "{ranks: 2}", 1044},
                                                                {"h100-80gb", "{ranks: 4}", 1065},
                                                                {"h100-80gb", "{ranks: 8, peers: 7}", 4444}}) {
    const Json with = solver_gpu("m.yaml --device " + card, "steps: [communicator: " + step + "]");
    const Json without = solver_gpu("m.yaml --device " + card, "steps: [sync]");
    INFO(card << " " << step);
    CHECK(with["peak_high_bytes"].get<Bytes>() - without["peak_high_bytes"].get<Bytes>() >= mebibytes * kMiB);
    CHECK(with["peak_bytes"].get<Bytes>() - without["peak_bytes"].get<Bytes>() <= 2 * mebibytes * kMiB);
  }
}

TEST_CASE("GCC's runtime takes what it did on an H100") {
  const auto peak = [](const std::string& settings) {
    return solver_gpu("--device h100-80gb --no-advice gcc-convolution" + settings)["peak_bytes"].get<double>();
  };
  CHECK(peak("") == Approx(3'708'616'704).epsilon(0.001));
  CHECK(peak(":nx=1024,ny=512") == Approx(7'338'786'816).epsilon(0.001));
  const std::string compare = "compare gcc-convolution --tolerance 2MiB $ROOT/tests/data/recordings/gcc-";
  CHECK(Sandbox().run(compare + "openacc.csv").exit_code == 0);
  CHECK(Sandbox().run(compare + "openacc-wide.csv --set nx=300 --set ny=700 --set window=2048").exit_code == 0);
  CHECK(Sandbox().run(compare + "openmp.csv --allocator gomp:directives=openmp").exit_code == 0);
}

TEST_CASE("managed blocks that share pages are near what an H100 showed") {
  const std::string files = " $ROOT/tests/data/measured/near/managed-mixed.";
  CHECK(Sandbox().run("compare --tolerance 1%" + files + "yaml" + files + "json").exit_code == 0);
}

TEST_CASE("recordings of graphs, of several pools and of managed memory replay as they ran") {
  for (const std::string program : {"streams", "kept", "by-hand", "pools", "managed"}) {
    const std::string file = "tests/data/recordings/graphs-" + program + ".csv";
    const Json result = solver_result("--device h100-80gb $ROOT/" + file);
    INFO(program);
    CHECK(result["verdict"] == "fits");
    CHECK(result["gpus"][0]["peak_bytes"] == trace::read_recording(read_source(repository_path(file))).gpus[0].peak);
    CHECK(result["gpus"][0]["categories"].value("unattributed", Bytes{0}) <= 4 * kMiB);
  }
}

TEST_CASE("a decomposition is of the fullest rank") {
  const std::string model = R"(
import: {grid: lib/decomposition}
params: {nx: 100, ny: 50, nz: 7}
ranks: gpus
buffers: {u: grid.padded_cells}
outputs: {shape: grid.padded_shape, neighbours: grid.neighbours}
)";
  const auto outputs = [&](const std::string& flags) {
    return solver_result("m.yaml --device t4 " + flags, model)["outputs"];
  };
  CHECK(outputs("--gpus 12") == Json{{"shape", "[6, 27, 36]"}, {"neighbours", 4}});
  CHECK(outputs("--gpus 12 --set split=2") == Json{{"shape", "[9, 19, 27]"}, {"neighbours", 4}});
  CHECK(outputs("--gpus 7 --set split=1,halo=2") == Json{{"shape", "[11, 54, 19]"}, {"neighbours", 2}});
  CHECK(outputs("--set nz=1") == Json{{"shape", "[1, 52, 102]"}, {"neighbours", 0}});
}

}  // namespace
}  // namespace vramplan::testing
