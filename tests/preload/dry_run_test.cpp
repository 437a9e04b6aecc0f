// `dry-run` on CUDA programs, from the command line. tests/pytorch has what needs PyTorch.
#include <cstdlib>

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

// The sanitizers' runtime would insist on being loaded before the stand-in.
constexpr const char* kUnderStandIn = "--env ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0";

Ran dry_run(const Sandbox& box, const std::string& verbs,
            const std::string& flags = "--device h100-80gb --format json") {
  return box.run(fmt::format("dry-run {} {} -- {} {}", flags, kUnderStandIn, VRAMPLAN_PRETEND_PROGRAM, verbs));
}

Json dry_result(const Ran& ran) {
  INFO(ran.err);
  REQUIRE_FALSE(ran.out.empty());
  return ran.json()["results"][0];
}

Bytes dry_peak(const std::string& verbs) { return dry_result(dry_run(Sandbox(), verbs))["gpus"][0]["peak_bytes"]; }

TEST_CASE("a dry run takes what a model of the same calls does") {
  const auto modelled = [](const std::string& yaml) { return predict_text(yaml).gpus[0].usage.peak; };
  CHECK(dry_peak("take=100 take=3 free take=5") == modelled("buffers: {a: 100 MiB, b: 5 MiB}"));
  CHECK(dry_peak("stack=8 cublas take=1") ==
        modelled("context: {stack: 8 KiB, libraries: [cublas]}\nbuffers: {a: 1 MiB}"));
  CHECK(dry_peak("async=100 free async=10") == modelled("allocator: cuda_async\nbuffers: {a: 100 MiB}"));
  CHECK(dry_peak("mapped=64 take=64") == kH100Context + 128 * kMiB);
  CHECK(dry_peak("child=100 child=300 child=200") == kH100Context + 300 * kMiB);
  CHECK(dry_peak("fft") == modelled("context: {libraries: [cufft]}\nbuffers: {workspace: 1324960000}"));
}

TEST_CASE("graphs in a dry run share memory only once the program has waited, and keep it until it is trimmed") {
  const Bytes with_streams = kH100Context + 2 * kMiB;
  CHECK(dry_peak("graph=100 graph=100") == with_streams + 256 * kMiB);
  CHECK(dry_peak("graph=100 sync graph=100 take=10") == with_streams + 138 * kMiB);
  CHECK(dry_peak("graph=100 trim take=200") == kH100Context + 200 * kMiB);
  CHECK(dry_result(dry_run(Sandbox(), "graph=40000 sync take=60000"))["verdict"] == "fits");
}

TEST_CASE("managed memory in a dry run may exceed the card, but not on Windows") {
  const Json result = dry_result(dry_run(Sandbox(), "take=1000 managed=100000"));
  CHECK(result["verdict"] == "tight");
  CHECK(result["gpus"][0]["managed"]["spilled_bytes"] > 20'000 * kMiB);
  CHECK(dry_run(Sandbox(), "managed=30000", "--device rtx-4090:os=windows").exit_code == 1);
}

TEST_CASE("a program sees the card that is named, whatever GPUs its shell has") {
  const Ran ran = Sandbox().run(
      fmt::format("dry-run --device rtx-3060 {} -- {} describe half", kUnderStandIn, VRAMPLAN_PRETEND_PROGRAM),
      "CUDA_VISIBLE_DEVICES=5");
  CHECK(ran.exit_code == 0);
  CHECK_HAS(ran.err, fmt::format("NVIDIA GeForce RTX 3060 8.6 28 101376 {}", card("rtx-3060")->facts().memory));
  CHECK_LACKS(ran.out, "101376");
}

TEST_CASE("a program that runs out is told what the whole run needs") {
  const Ran ran = dry_run(Sandbox(), "take=90000 take=10000");
  const Json result = dry_result(ran);
  CHECK(ran.exit_code == 1);
  CHECK(result["failure"]["requested_bytes"] == 90'000 * kMiB);
  CHECK(result["gpus"][0]["required_bytes"] == kH100Context + 100'002 * kMiB);
  CHECK(result["dry_run"]["complete"] == true);
  CHECK(dry_result(dry_run(Sandbox(), "take=900000000"))["verdict"] == "does_not_fit");
  CHECK(dry_run(Sandbox(), "take=8000", "--device t4 --occupied 8GiB").exit_code == 1);
  CHECK(dry_run(Sandbox(), "take=8000", "--device t4 --margin 8GiB").exit_code == 1);
}

TEST_CASE("a refusal that the program goes on after is no failure, but a doubt") {
  const Json result = dry_result(dry_run(Sandbox(), "try=90000 take=10"));
  CHECK(result["verdict"] == "tight");
  CHECK_HAS(result["doubts"].dump(), "was refused");
}

TEST_CASE("what the stand-in does not know is a doubt, and the verdict is tight") {
  const Json unknown = dry_result(dry_run(Sandbox(), "take=1000 ask"));
  CHECK(unknown["verdict"] == "tight");
  CHECK_HAS(unknown["doubts"].dump(), "cusparseSpMV_bufferSize");
  CHECK(unknown["gpus"][0]["peak_high_bytes"] >= kH100Context + 2000 * kMiB);

  CHECK(dry_result(dry_run(Sandbox(), "take=100 read=100 take=1"))["verdict"] == "tight");
  CHECK(dry_result(dry_run(Sandbox(), "take=100 read=100"))["verdict"] == "fits");
  CHECK(dry_result(dry_run(Sandbox(), "take=100 read=1 take=1"))["verdict"] == "fits");
}

TEST_CASE("a program that fails otherwise, or never uses the GPU, gets no verdict") {
  for (const auto& [verbs, message] : {std::pair{"take=1 fail", "not for lack of GPU memory: error: invalid argument"},
                                       {"take=90000 fail", "not for lack of GPU memory"},
                                       {"describe gpu=0", "never used the GPU"},
                                       {"gpu=1", "invalid device ordinal"},
                                       {"private", "nvcc -cudart shared"}}) {
    const Ran ran = dry_run(Sandbox(), verbs);
    CHECK(ran.exit_code == 2);
    CHECK(ran.out.empty());
    CHECK_HAS(ran.err, message);
  }
  CHECK_HAS(Sandbox().run("dry-run --device t4 -- no-such-program").err, "no-such-program");
  CHECK_HAS(Sandbox().run("dry-run --device t4").err, "a program is needed");
}

TEST_CASE("a JAX or TensorFlow program is told what to use instead") {
#ifdef __SANITIZE_ADDRESS__
  SKIP_UNLESS(false, "Python lacks the sanitizers' runtime");
#endif
  for (const std::string framework : {"jax", "tensorflow"}) {
    const Sandbox box;
    box.write(framework + ".py", "");
    const Ran ran = box.run(fmt::format("dry-run --device t4 -- python3 -c 'import {}'", framework));
    CHECK(ran.exit_code == 2);
    CHECK_HAS(ran.err, fmt::format("`allocator: {}`", framework));
  }
}

TEST_CASE("a program that is stopped fits only so far") {
  const Ran ran = dry_run(Sandbox(), "take=1 hang", "--device t4 --time-limit 1");
  CHECK(ran.exit_code == 0);
  CHECK_HAS(ran.out, "FITS SO FAR");
  CHECK_HAS(ran.out, "did not reach the rest of the program after 1 s");
}

TEST_CASE("nvidia-smi answers for the pretend cards") {
#ifdef __SANITIZE_ADDRESS__
  SKIP_UNLESS(false, "the shell lacks the sanitizers' runtime");
#endif
  const Sandbox box;
  box.write("job.sh", fmt::format("nvidia-smi -i 1 --query-gpu=index,name,memory.total --format=csv,noheader,nounits\n"
                                  "nvidia-smi -L\nnvidia-smi\n{} take=1\n",
                                  VRAMPLAN_PRETEND_PROGRAM));
  const Ran ran = box.run("dry-run --device rtx-3060 --gpus 2 -- sh job.sh");
  const Bytes mebibytes = card("rtx-3060")->facts().memory / kMiB;
  CHECK_HAS(ran.err, fmt::format("\n1, NVIDIA GeForce RTX 3060, {}\nGPU 0: NVIDIA GeForce RTX 3060", mebibytes));
  CHECK_HAS(ran.err, fmt::format("0MiB /  {}MiB", mebibytes));
}

TEST_CASE("each GPU of a process is judged") {
  const Json result = dry_result(dry_run(Sandbox(), "gpu=1 take=90000", "--device h100-80gb --gpus 3 --format json"));
  CHECK(result["failure"]["gpu"] == 1);
  CHECK(result["gpus"][0]["processes"] == 0);
}

TEST_CASE("the search finds the largest value that fits, and says how to use it") {
  const Json best =
      dry_result(dry_run(Sandbox(), "take={n}", "--device h100-80gb --maximize n=1000..100000:1000 --format json"));
  CHECK(best["value"] == 80'000);
  CHECK(best["limited_by"]["value"] == 81'000);
  CHECK(dry_run(Sandbox(), "take={n}", "--device h100-80gb " + best["flags"].get<std::string>()).exit_code == 0);
  CHECK(dry_run(Sandbox(), "take={n}", "--device t4 --maximize n=50000,60000").exit_code == 1);
  CHECK_HAS(dry_run(Sandbox(), "take=1", "--device t4 --maximize n").err, "has no {n}");
}

TEST_CASE("a saved run answers as it did, and is doubted on another card") {
  const Sandbox box;
  box.write("result.txt", "real");
  const Ran ran = dry_run(box, "take=100 half write", "--device t4 --save run.csv --format json");
  CHECK(box.read("result.txt") == "real");
  CHECK_HAS(ran.err, "thrown away: result.txt");
  CHECK(dry_result(box.run("predict run.csv --device t4 --format json"))["gpus"] == dry_result(ran)["gpus"]);
  CHECK_HAS(box.run("predict run.csv --device a100-40gb").out, "the dry run was made for t4");
  CHECK_HAS(dry_run(box, "take=1", "--device 12GB --save run.csv").err, "--save keeps the run of one card");
  CHECK_HAS(dry_run(box, "take=1", "--device t4 --save out -o ./out").err, "would be written over");
}

TEST_CASE("a program from nvcc has its kernels' stacks, and needs a shared runtime and code for the card") {
#ifdef __SANITIZE_ADDRESS__
  SKIP_UNLESS(false, "nvcc's program lacks the sanitizers' runtime");
#endif
  SKIP_UNLESS(std::filesystem::exists(VRAMPLAN_NVCC), "there is no nvcc");
  const Sandbox box;
  const auto compile = [&](const std::string& flags, const std::string& name) {
    const std::string command =
        fmt::format("{} {} {} -o {}", VRAMPLAN_NVCC, flags,
                    shell_word(repository_path("tests/preload/program/kernels.cu")), box.path_of(name));
    REQUIRE(std::system(command.c_str()) == 0);
  };
  compile(
      "-cudart shared -gencode arch=compute_90,code=sm_90 -gencode arch=compute_86,code=sm_86 -Xfatbin -compress-all",
      "shared");
  compile("", "static");

  const Json gpu = dry_result(box.run("dry-run --device h100-80gb --format json -- ./shared"))["gpus"][0];
  CHECK_HAS(gpu["breakdown"][0]["arithmetic"].get<std::string>(), "(9,200 + 576) B");
  CHECK(std::abs(gpu["peak_bytes"].get<Bytes>() - 3'998'023'680) <= 2 * kMiB);
  CHECK_HAS(box.run("dry-run --device t4 -- ./shared").out, "shared has no kernels for compute capability 7.5");
  const Ran some = box.run("dry-run --device 12GB -- ./shared");
  CHECK(some.exit_code == 0);
  CHECK_HAS(some.err, "k80 is left out");
  CHECK_HAS(box.run("dry-run --device t4 -- ./static").err, "nvcc -cudart shared");
}

}  // namespace
}  // namespace vramplan::testing
