// Slurm's listings as nodes, and plans as its scripts. tests/slurm has what needs the real one.
#include <regex>

#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

constexpr const char* kSharedField = "name: field\nranks: gpus\nbuffers: {field: 350 GiB / gpus}";

Ran on_cluster(const std::string& command, const std::string& listing = "", const std::string& model = kSharedField) {
  const Sandbox box;
  box.write("m.yaml", model);
  box.write("listing.txt", listing);
  return box.run(command);
}

TEST_CASE("350 GiB on A100s of 40 GB, four to a node, takes three nodes") {
  const std::string solve = "solve m.yaml --minimize gpus --device a100-40gb --gpus-per-node 4 --format ";
  const Json answer = on_cluster(solve + "json").json()["results"][0];
  CHECK(answer["value"] == 12);
  CHECK(answer["nodes"] == 3);
  const std::string script = on_cluster(solve + "sbatch").out;
  CHECK_HAS(script, "#SBATCH --nodes=3\n#SBATCH --ntasks=12\n#SBATCH --ntasks-per-node=4\n#SBATCH --gres=gpu:4\n");
}

TEST_CASE("each of Slurm's layouts gives the same plan") {
  for (const std::string file :
       {"sinfo.txt", "sinfo-nodes.txt", "sinfo-all.txt", "sinfo.json", "scontrol.txt", "scontrol-one-line.txt"}) {
    INFO(file);
    const std::string solve = "solve m.yaml --minimize gpus --node $ROOT/tests/data/slurm/" + file;
    const Json results = on_cluster(solve + " --format json").json()["results"];
    REQUIRE(results.size() == 2);
    CHECK(results[0]["value"] == 12);
    CHECK(results[1]["value"].is_null());  // the two nodes of V100s are too few
    CHECK_HAS(on_cluster(solve + " --format sbatch").out,
              "--gres=gpu:a100:4\n#SBATCH --partition=gpu\n#SBATCH --constraint=\"a100-40gb\"\n");
  }
  const std::string grouped = R"({"sinfo": [{"nodes": {"total": 5}, "gres": {"total": "gpu:l40s:8(S:0-1),shard:16"},
      "features": {"total": "ib"}, "memory": {"minimum": 1000}, "partition": {"name": "p"}}]})";
  const Json kind = on_cluster("import listing.txt --format json", grouped).json()["node_kinds"][0];
  CHECK(kind["nodes"] == 5);
  CHECK(kind["matching_cards"] == Json{"l40s"});
  CHECK(kind["host_memory_bytes"] == 1000 * kMiB);
}

TEST_CASE("a listing that was pasted from a terminal, a mail or a page reads as the clean one") {
  const std::string command = "import listing.txt --format json";
  for (const std::string clean :
       {"PARTITION NODES GRES\ngpu 4 gpu:t4:4\n", "NodeName=n Arch=x86_64\nGres=gpu:t4:4 Partitions=gpu\n"}) {
    const Json expected = on_cluster(command, clean).json()["node_kinds"];
    REQUIRE(expected.size() == 1);
    for (const auto& [plain, pasted] : std::vector<std::pair<std::string, std::string>>{
             {" ", "\xC2\xA0"}, {"\n", "\r"}, {"\n", "\x1b[0m\r\n\x1b[1m"}, {"\n", "\n> "}}) {
      const std::string listing = std::regex_replace(clean, std::regex(plain), pasted);
      INFO(listing);
      CHECK(on_cluster(command, listing).json()["node_kinds"] == expected);
    }
  }
}

TEST_CASE("GRES and features name the card, or it is asked for") {
  for (const auto& [gres, features, cards] : std::vector<std::tuple<std::string, std::string, Names>>{
           {"gpu:nvidia_a100-sxm4-80gb:4", "ib", {"a100-80gb"}},
           {"gpu:nvidia_h100_80gb_hbm3:8", "ib", {"h100-80gb"}},
           {"gpu:h100:8", "512gb,nvl", {"h100-nvl"}},
           {"gpu:rtx_2080_ti:8", "ib", {"rtx-2080-ti"}},
           {"gpu:a6000:2", "ib", {"rtx-a6000"}},
           {"gpu:2", "skylake,GPU_SKU:V100_PCIE,GPU_MEM:32GB", {"v100-pcie-32gb"}},
           {"gpu:tesla_t4:1", "ib", {"t4"}},
           {"gpu:nvidia_a100_4g.20gb:2", "ib", {"a100-40gb-4g.20gb"}},
           {"gpu:v100:4", "ib", {"v100-16gb", "v100-32gb", "v100-pcie-32gb"}},
           {"gpu:4", "24gb", {}},
           {"gpu:tesla:4", "ib", {}}}) {
    INFO(gres << " " << features);
    const std::string listing = fmt::format("NodeName=n Gres={} AvailableFeatures={}", gres, features);
    CHECK(on_cluster("import listing.txt --format json", listing).json()["node_kinds"][0]["matching_cards"] ==
          Json(cards));
  }
  const std::string predict = "predict starter --node $ROOT/tests/data/reports/30-slurm.txt";
  const Ran unsettled = on_cluster(predict);
  CHECK(unsettled.exit_code == 2);
  CHECK_HAS(unsettled.err, "may be a100-40gb or a100-80gb");
  CHECK(on_cluster(predict + " --device a100-80gb --format json").json()["results"][0]["gpus"].size() == 4);
  CHECK_HAS(on_cluster(predict + " --device t4").err, "Slurm lists no such card");
}

TEST_CASE("a listing that does not show the GPUs says what to give") {
  CHECK_HAS(on_cluster("predict starter --node $ROOT/tests/data/slurm/sinfo-plain.txt").err,
            "sinfo -o '%P %D %G %m %f'");
  CHECK_HAS(on_cluster("predict starter --node listing.txt", "PARTITION GRES\np gpu:nvidia_a100-sxm4\n").err,
            "does not end in a number");
  CHECK_HAS(on_cluster("predict starter --node listing.txt", "NodeName=c Gres=(null)").err, "no node");
}

TEST_CASE("names stay text in a script, and one that does not fit asks for nothing") {
  const std::string script =
      on_cluster("predict m.yaml --device t4 --format sbatch", "", "name: \"a\\nrm -rf $(x)\"\nbuffers: {b: 1}").out;
  CHECK_HAS(script, "#SBATCH --job-name=a_rm_rf_x\n");
  CHECK_LACKS(script, "\nrm");
  CHECK_HAS(
      on_cluster("predict starter --node listing.txt --format sbatch", "NodeName=n Gres=gpu:t4:1 Partitions=a;b").err,
      "cannot be written safely");
  const Ran failing = on_cluster("predict m.yaml --device t4 --format sbatch");
  CHECK(failing.exit_code == 1);
  CHECK_LACKS(failing.out, "#SBATCH");
}

}  // namespace
}  // namespace vramplan::testing
