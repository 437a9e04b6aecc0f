#include <tuple>

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

std::string oom_sample(const std::string& name) { return repository_path("tests/fuzz/seeds/oom/" + name + ".txt"); }

Json explained(const std::string& log, const std::string& flags = "") {
  const Sandbox box;
  box.write("log", log);
  const Ran ran = box.run("explain - --format json " + flags + " < log");
  REQUIRE(ran.exit_code == 0);
  return ran.json();
}

TEST_CASE("each framework's error gives its request and its cause") {
  const std::vector<std::tuple<std::string, std::string, std::string, Bytes>> cases = {
      {"pytorch-old", "PyTorch", "full", 512 * kMiB},
      {"pytorch-others", "PyTorch", "other_processes", 2 * kGiB},
      {"pytorch-container", "PyTorch", "fragmentation", kGiB},
      {"pytorch-fraction", "PyTorch", "pool_limit", kGiB},
      {"tensorflow", "TensorFlow", "fragmentation", kGiB},
      {"jax", "JAX", "unknown", 3'000'000'000},
      {"cupy", "CuPy", "pool_limit", 1'000'448},
      {"theano", "Theano", "too_large", 5'000'000'000},
      {"llama-cpp", "llama.cpp", "unknown", 1'048'576'032},
      {"nvhpc", "NVHPC", "full", 2'000'000'000}};
  for (const auto& [name, framework, cause, requested] : cases) {
    INFO(name);
    const Json failures = explained(read_text(oom_sample(name)))["failures"];
    REQUIRE(failures.size() == 1);
    CHECK(failures[0]["framework"] == framework);
    CHECK(failures[0]["cause"] == cause);
    CHECK(failures[0]["requested_bytes"] == requested);
  }
}

TEST_CASE("a process in a container is told from the others, and needs what it had and the request") {
  const Json failure = explained(read_text(oom_sample("pytorch-others")))["failures"][0];
  CHECK(failure["process_bytes"] == 5 * kGiB);
  CHECK(failure["other_processes_bytes"] == 18 * kGiB);
  CHECK(failure["needed_bytes"] == 7 * kGiB);
}

TEST_CASE("a named card gives the size that a log lacks") {
  const std::string log = "RESOURCE_EXHAUSTED: Out of memory while trying to allocate 30000000000 bytes.\n";
  CHECK(explained(log)["failures"][0]["cause"] == "unknown");
  CHECK(explained(log, "--device t4")["failures"][0]["cause"] == "too_large");
}

TEST_CASE("an allocator's warning is no failure") {
  const Json report = explained(
      "W bfc_allocator.cc:296] Allocator (GPU_0_bfc) ran out of memory trying to allocate 2.00GiB with "
      "freed_by_count=0. The caller indicates that this is not a failure, but may mean that there could be "
      "performance gains if more memory were available.\n");
  CHECK(report["failures"].empty());
  CHECK_HAS(report["notes"].dump(), "not a failure");
}

TEST_CASE("an error is found anywhere in a long log, or in one long line") {
  const std::string error = read_text(oom_sample("pytorch-others"));
  const Json clean = explained(error);
  for (const std::string filler : {"step 12 loss 0.5\n", "x y "}) {
    for (const std::size_t length : {65'400U, 1'048'400U, 3'000'000U}) {
      std::string log;
      while (log.size() < length) log += filler;
      log += error + log;
      CHECK(explained(log) == clean);
    }
  }
}

TEST_CASE("nvidia-smi shows who holds what") {
  const Json gpus = explained(read_text(repository_path("tests/fuzz/seeds/nvidia-smi/table.txt")))["gpus"];
  CHECK(gpus[0]["state"] == "idle");
  CHECK(gpus[0]["unaccounted_bytes"] == 586 * kMiB);
  CHECK(gpus[0]["processes"][0]["context_only"] == false);
  CHECK(gpus[0]["processes"][1]["context_only"] == true);
  CHECK(gpus[1]["state"] == "free");
}

TEST_CASE("a model is set beside the log") {
  const Sandbox box;
  box.write("m.yaml", "buffers: {a: 1 GiB}");
  const Ran ran = box.run("explain --model m.yaml " + oom_sample("pytorch-old"));
  CHECK_HAS(ran.out, "The model fits where the real run did not");
}

}  // namespace
}  // namespace vramplan::testing
