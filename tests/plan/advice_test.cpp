#include "core/text.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

Json advice_for(const Sandbox& box, const std::string& arguments) {
  return box.run("predict --format json " + arguments).json()["results"][0]["advice"];
}

TEST_CASE("each kind of advice saves what making the change really saves") {
  const Sandbox box;
  const auto peak = [&](const std::string& yaml) {
    box.write("m.yaml", yaml);
    return box.run("predict m.yaml --device h200 --format json")
        .json()["results"][0]["gpus"][0]["peak_bytes"]
        .get<Bytes>();
  };
  const std::string loop = "steps: [{repeat: 9, steps: [{alloc: {";
  for (const auto& [before, words, after] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"context: {heap: 3 GiB}\nkernels: {k: {threads: 9000, malloc: {m: 1170}}}", "heap limit to 20 MiB",
            "context: {heap: 20 MiB}\nkernels: {k: {threads: 9000, malloc: {m: 1170}}}"},
           {"context: {stack: 64 KiB}\nkernels: {k: {stack: 2000}}", "stack limit to 2,000 B",
            "kernels: {k: {stack: 2000}}"},
           {"kernels: {k: {threads: 300, stack: 20000}}", "to global scratch",
            "kernels: {k: {threads: 300, scratch: {s: 20000}}}"},
           {"buffers: {a: {size: 1100032, count: 3000}}", "merge the many allocations of a",
            "buffers: {a: 1100032 * 3000}"},
           {loop + "a: 4 GiB}}]}]", "free the stale a", loop + "a: 4 GiB}}, {free: a}]}]"}}) {
    const Bytes saved = peak(after);
    const Bytes difference = peak(before) - saved;
    const Json advice = advice_for(box, "m.yaml --device h200");
    CAPTURE(before, advice.dump());
    REQUIRE(!advice.empty());
    CHECK_HAS(advice[0]["change"].get<std::string>(), words);
    CHECK(advice[0]["saved_bytes"] == difference);
  }
}

TEST_CASE("advice with flags gives the verdict that it promises") {
  const Sandbox box;
  box.write("leak.yaml", "steps: [{repeat: 20, steps: [{alloc: {log: {size: 1 GiB, keep: true}}}]}]");
  box.write("jax.yaml", "allocator: jax\nbuffers: {a: 10 GiB}");
  for (const auto& [model, where, words] : std::vector<std::tuple<std::string, std::string, Names>>{
           {"split-gan --gpus 4", "--device titan-x", {"free the stale", "expandable_segments:True", "--device t4"}},
           {"tensorflow-default --gpus 4",
            "--device titan-x",
            {"ALLOW_GROWTH=true", "memory_fraction=0.01", "CUDA_VISIBLE_DEVICES=0"}},
           {"leak.yaml", "--device t4", {"piles up (log)", "of 24 GB"}},
           {"jax.yaml", "--device rtx-3060", {"MEM_FRACTION=0.86"}},
           {"neuroevolution:leak=true", "--device gtx-1650", {"never free"}},
           {"starter", "--node busy-2080-ti", {"CUDA_VISIBLE_DEVICES=2"}}}) {
    const Json advice = advice_for(box, fmt::format("{} {}", model, where));
    for (const std::string& part : words) CHECK_HAS(advice.dump(), part);
    for (const Json& one : advice) {
      if (one["flags"].is_null()) continue;
      const std::string flags = one["flags"];
      const Ran ran = box.run(
          fmt::format("predict {} {} {} --format json", model, flags.starts_with("--device") ? "" : where, flags));
      CHECK(ran.json()["results"][0]["verdict"] == one["verdict"]);
    }
  }
}

TEST_CASE("advice that does not help is not shown, and a comfortable run gets none") {
  const Sandbox box;
  box.write("m.yaml", "allocator: pytorch\nbuffers: {a: {size: 40 GiB, count: 9}}");
  CHECK(advice_for(box, "m.yaml --device t4").empty());
  CHECK(advice_for(box, "fft --device h200").empty());
  CHECK(advice_for(box, "neuroevolution --device t4 --no-advice").empty());
}

}  // namespace
}  // namespace vramplan::testing
