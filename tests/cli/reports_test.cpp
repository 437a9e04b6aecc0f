// `explain` on tests/data/reports: what people paste, as it is and as a terminal would break it.
#include <sstream>

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

std::string report_text(const std::string& file) { return read_text(repository_path("tests/data/reports/" + file)); }

Json reading_of(const std::string& log, const std::string& flags = "") {
  const Sandbox box;
  box.write("log", log);
  const Ran ran = box.run("explain log --format json " + flags);
  INFO(log << ran.err);
  REQUIRE(ran.exit_code == 0);
  return ran.json();
}

// Each has the file, the tool, the requested, total and free bytes, and the cause. Configs are no logs, and Slurm's
// output is not read.
std::vector<Names> indexed_logs() {
  std::vector<Names> rows;
  std::istringstream lines(report_text("index.tsv"));
  for (std::string line; std::getline(lines, line);) {
    Names cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, '\t');) cells.push_back(cell);
    if (cells[1] != "tool" && cells[1] != "config.json") rows.push_back(cells);
  }
  return rows;
}

Json size_or_null(const std::string& cell) { return cell.empty() ? Json() : Json(std::stoll(cell)); }

// With `at_spaces`, as a mail program wraps; otherwise as a terminal does.
std::string folded(const std::string& text, std::size_t width, bool at_spaces) {
  std::string result;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); result += line + "\n") {
    while (line.size() > width) {
      const std::size_t end = at_spaces ? std::min(line.rfind(' ', width), line.find(' ', width)) : width;
      if (end == std::string::npos || end == 0) break;
      result += line.substr(0, end) + "\n";
      line.erase(0, end + (at_spaces ? 1 : 0));
    }
  }
  return result;
}

std::string with_replaced(std::string text, const std::map<std::string, std::string>& changes) {
  for (const auto& [from, to] : changes) {
    REQUIRE(text.find(from) != std::string::npos);
    text.replace(text.find(from), from.size(), to);
  }
  return text;
}

TEST_CASE("each report is read as its index says") {
  for (const Names& row : indexed_logs()) {
    INFO(row[0]);
    const Json reading = reading_of(report_text(row[0]));
    if (row[5] == "none") {
      CHECK(reading["failures"].empty());
      CHECK(reading["gpus"].empty() != reading["notes"].empty());
      if (reading["gpus"].empty()) continue;
      CHECK(reading["gpus"][0]["total_bytes"] == size_or_null(row[3]));
      CHECK(reading["gpus"][0]["free_bytes"] == size_or_null(row[4]));
      CHECK(reading["gpus"][0]["state"] == "busy");
      continue;
    }
    REQUIRE(reading["failures"].size() == (row[0] == "40-torchrun.txt" ? 2 : 1));
    const Json& failure = reading["failures"][0];
    std::string tool = to_lower(failure["framework"].get<std::string>());
    std::erase(tool, ' ');
    CHECK(row[1].starts_with(tool));
    CHECK(failure["requested_bytes"] == size_or_null(row[2]));
    CHECK(failure["total_bytes"] == size_or_null(row[3]));
    CHECK(failure["free_bytes"] == size_or_null(row[4]));
    CHECK(failure["cause"] == row[5]);
    CHECK(failure["times"] == 1);
    CHECK_HAS(failure["remedies"].back().get<std::string>(), "`vramplan ");
  }
}

TEST_CASE("a report that is broken into other lines is read the same") {
  for (const Names& row : indexed_logs()) {
    const std::string text = report_text(row[0]);
    const Json whole = reading_of(text);
    if (!whole["gpus"].empty() || row[0] == "31-ipynb.txt") continue;  // tables and notebooks are not wrapped
    for (const auto& [width, at_spaces] :
         {std::pair{61U, true}, {80U, true}, {61U, false}, {80U, false}, {107U, false}}) {
      INFO(row[0] << " at " << width << (at_spaces ? ", at spaces" : ""));
      CHECK(reading_of(folded(text, width, at_spaces))["failures"] == whole["failures"]);
    }
  }
}

TEST_CASE("remedies are in the tool's own flags, with figures that follow the message's") {
  const auto remedy = [](const std::string& file, const std::map<std::string, std::string>& changes = {}) {
    return reading_of(with_replaced(report_text(file), changes))["failures"][0]["remedies"][0].get<std::string>();
  };
  CHECK_HAS(remedy("08-llamacpp-log.txt"), "-c 21504");
  CHECK_HAS(remedy("08-llamacpp-log.txt", {{"8210.50", "10430.00"}}), "-c 8192");
  CHECK_HAS(remedy("13-vllm-startup.txt"), "--gpu-memory-utilization to 0.38");
  CHECK_HAS(remedy("13-vllm-startup.txt", {{"(9.12/23.55", "cuda:0 (40.0/79.19"}}), "to 0.5,");
  CHECK_HAS(remedy("14-vllm-kv-cache.txt", {{"models's", "model's"}, {"45056", "1200"}}), "--max-model-len 1200");
  CHECK_HAS(remedy("16-sglang.txt"), "--mem-fraction-static above 0.66");
  CHECK_HAS(remedy("25-amrex.txt"), "amrex.the_arena_init_size=0");
  CHECK_LACKS(remedy("04-numba.txt"), "num_gangs");
}

TEST_CASE("other units, other wordings and near kin are read") {
  const std::vector<std::tuple<std::string, std::string, Json>> cases{
      {with_replaced(report_text("06-xgboost.txt"), {{"5368709120", "5.5GB"}}), "XGBoost", 5632 * kMiB},
      {with_replaced(report_text("07-kokkos.txt"), {{"2.375 GiB", "128 MiB"}}), "Kokkos", 128 * kMiB},
      {"RMM failure at: pool_memory_resource.hpp:262: Maximum pool size exceeded (failed to allocate 2.5 GiB)", "RMM",
       2560 * kMiB},
      {"BFCArena::AllocateRawInternal Available memory of 1024 is smaller than requested bytes of 4096", "ONNX Runtime",
       4096},
      {report_text("19-tensorrt.txt") + "[TRT] [E] Could not find any implementation for node x", "TensorRT", 6 * kGiB},
      {"Error: llama runner process has terminated: cudaMalloc failed: out of memory", "Ollama", nullptr},
      {"CUFFT_ALLOC_FAILED, and then Out of memory allocating 1,024 bytes (allocated so far: 0 bytes)", "CuPy", 1024},
      {"ValueError: No available memory for the cache blocks.", "vLLM", nullptr},
      {"pycuda._driver.MemoryError: cuMemAlloc failed: out of memory", "PyCUDA", nullptr},
      {"instance of 'thrust::system::detail::bad_alloc'\n what(): std::bad_alloc: cudaErrorMemoryAllocation: out of "
       "memory",
       "Thrust", nullptr}};
  for (const auto& [log, tool, requested] : cases) {
    const Json failures = reading_of(log)["failures"];
    INFO(log);
    REQUIRE(failures.size() == 1);
    CHECK(failures[0]["framework"] == tool);
    CHECK(failures[0]["requested_bytes"] == requested);
  }
  CHECK(reading_of(report_text("05-rmm.txt"), "--device gtx-1650")["failures"][0]["cause"] == "too_large");
}

TEST_CASE("a boxed traceback does not make nvidia-smi's table nvitop's") {
  const std::string log = report_text("09-log-plus-smi.txt");
  CHECK(reading_of("│ train.py:9 in <module> │\n" + log) == reading_of(log));
}

TEST_CASE("the host's memory is said to be that") {
  for (const std::string log : {"DefaultCPUAllocator: can't allocate memory: you tried to allocate 64000000000 bytes",
                                "Unable to allocate 74.5 GiB for an array with shape (100000, 100000)",
                                "slurmstepd: error: Detected 1 oom_kill event in StepId=1.batch",
                                "alloc_tensor_range: failed to allocate CUDA_Host buffer of size 437944320",
                                "Kokkos ERROR: Host memory space failed to allocate 2 GiB (label=\"x\")"}) {
    const Json reading = reading_of(log);
    CHECK(reading["failures"].empty());
    CHECK_HAS(reading["notes"].dump(), "the host's memory ran out");
  }
}

TEST_CASE("a tool's message is found in a log that is too long to keep") {
  std::string filler;
  while (filler.size() < 3'000'000) filler += "step 12 loss 0.5\n";
  for (const std::string file :
       {"07-kokkos.txt", "08-llamacpp-log.txt", "13-vllm-startup.txt", "16-sglang.txt", "17-comfyui.txt"})
    CHECK(reading_of(filler + report_text(file)) == reading_of(report_text(file)));
}

}  // namespace
}  // namespace vramplan::testing
