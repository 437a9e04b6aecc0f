#include "core/quantity.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

result::Usage usage_with(const std::string& head, const std::string& buffers = "{a: 1 MiB}") {
  return predict_text(head + "\nbuffers: " + buffers).gpus[0].usage;
}

// The number after `key` on the line of h100-libraries.txt that starts with `start`.
Bytes library_figure(const std::string& start, const std::string& key) {
  const std::string text = read_text(repository_path("tests/data/h100-libraries.txt"));
  const std::size_t number = text.find(key + " ", text.find(start)) + key.size() + 1;
  return parse_count(text.substr(number, text.find_first_of(" \n", number) - number));
}

TEST_CASE("JAX takes what it was measured to take") {
  CHECK(usage_with("allocator: jax").peak == library_figure("jax nvml", "nvml_used"));
  CHECK(usage_with("allocator: jax\nenv: {XLA_PYTHON_CLIENT_MEM_FRACTION: .4}").peak ==
        library_figure("jax-0.4", "nvml_used"));
  CHECK(usage_with("allocator: jax\nenv: {XLA_PYTHON_CLIENT_PREALLOCATE: false}").peak ==
        library_figure("jax-grow", "nvml_used"));
}

TEST_CASE("PyTorch's overhead and workspaces are those of a backward pass") {
  const result::Usage usage = usage_with("allocator: pytorch\ncontext: {libraries: [cublas, cublas]}", "{a: 256 KiB}");
  CHECK(usage.peak == library_figure("torch backward", "used"));
  CHECK(usage.peak_reserved == library_figure("torch backward", "reserved"));
  CHECK(usage.peak_low - usage.peak_reserved == library_figure("torch first kernel", "outside"));
  CHECK(usage.peak_high - usage.peak_reserved >= library_figure("torch solver", "outside"));
}

TEST_CASE("each framework's first pool is as its source says") {
  const Bytes free = kH100Total - kH100Context;
  CHECK(usage_with("allocator: tensorflow").peak_reserved == free - 1800 * kMiB);
  CHECK(usage_with("allocator: {kind: tensorflow, memory_fraction: 0.25}").peak_reserved == kH100Total / 4);
  CHECK(usage_with("allocator: {kind: tensorflow, limit: 3 GiB}").peak_reserved == 3 * kGiB);
  CHECK(usage_with("allocator: {kind: tensorflow, allow_growth: true}", "{a: 1 KiB, b: 5 MiB}").peak_reserved ==
        10 * kMiB);
  CHECK(usage_with("allocator: rmm").peak_reserved == free / 2);
  CHECK(usage_with("allocator: theano\nenv: {THEANO_FLAGS: 'device=cuda,gpuarray.preallocate=500'}").peak_reserved ==
        500 * kMiB);
  CHECK(std::abs(usage_with("allocator: theano\nenv: {THEANO_FLAGS: lib.cnmem=1}").peak_reserved -
                 kH100Total / 100 * 95) < kMiB);
}

TEST_CASE("OpenACC keeps freed blocks for their own size, and reads its limits from the environment") {
  const std::string steps = "\nsteps: [{alloc: {a: 8 MiB}}, {free: a}, {alloc: {b: 4 MiB, c: 8 MiB}}]";
  CHECK(predict_text("allocator: openacc" + steps).gpus[0].usage.peak_reserved == 12 * kMiB);
  const result::Prediction limits = predict_text(
      "allocator: openacc\nenv: {NV_ACC_CUDA_STACKSIZE: 8192, NV_ACC_CUDA_HEAPSIZE: 64MB}\nkernels: {k: {threads: 1, "
      "malloc: {m: 8}}}");
  CHECK_HAS(row_named(limits.gpus[0], "local memory").arithmetic, "(8,192 + 576) B");
  CHECK(row_named(limits.gpus[0], "device heap").bytes == 66 * kMiB);
}

TEST_CASE("a pool's own limit is not the card running out") {
  for (const std::string allocator :
       {"{kind: pytorch, memory_fraction: 0.1}", "{kind: cupy, limit: 1 GiB}", "{kind: jax, memory_fraction: 0.1}",
        "{kind: tensorflow, limit: 1 GiB}", "{kind: rmm, limit: 1 GiB}"}) {
    const result::Prediction prediction = predict_text("allocator: " + allocator + "\nbuffers: {a: 20 GiB}");
    CAPTURE(allocator);
    CHECK(prediction.failure.value().kind == result::FailureKind::pool_limit);
    CHECK(!prediction.gpus[0].required);
  }
  const result::Prediction tensorflow = predict_text("allocator: tensorflow\nbuffers: {a: 100 GiB}");
  CHECK(tensorflow.failure.value().kind == result::FailureKind::out_of_memory);
  CHECK(std::abs(tensorflow.gpus[0].required.value() - (100 * kGiB + 1800 * kMiB + kH100Context)) <= 2 * kMiB);
}

}  // namespace
}  // namespace vramplan::testing
