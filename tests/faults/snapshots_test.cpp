// Snapshots and recordings: every GPU and pool is judged, and what a record lacks is doubted.
#include "faults/faults.hpp"

namespace vramplan::testing {
namespace {

TEST_CASE("a snapshot's private pools count, before and after it is imported") {
  const FaultsBox box;
  REQUIRE(box.run("import graphs.pickle -o graphs.csv").exit_code == 0);
  for (const std::string file : {"graphs.pickle", "graphs.csv"}) {
    const Json result = box.predicted(file);
    CHECK(result["verdict"] == "does_not_fit");
    CHECK(peak_of(result) > 20 * kGiB);
    CHECK(warnings_of(result).empty());
  }
}

TEST_CASE("a replay is held against what the real pool held") {
  const FaultsBox box;
  REQUIRE(box.run("import cut.pickle -o cut.csv").exit_code == 0);
  for (const std::string file : {"cut.pickle", "cut.csv"}) {
    const Json result = box.predicted(file);
    CHECK(result["verdict"] == "tight");
    CHECK(result["gpus"][0]["peak_high_bytes"] > 30 * kGiB);
    CHECK_HAS(warnings_of(result), "the real pool held 30.00 GiB");
    CHECK_HAS(warnings_of(result), "starts late");
  }
  CHECK(box.predicted("asked-not-granted.pickle")["verdict"] == "does_not_fit");
}

TEST_CASE("every GPU of a snapshot is judged") {
  const FaultsBox box;
  const Json both = box.predicted("two-gpus.pickle");
  CHECK(both["gpus"][0]["verdict"] == "fits");
  CHECK(both["gpus"][1]["verdict"] == "does_not_fit");
  CHECK(box.predicted("two-gpus.pickle --gpus 1")["verdict"] == "does_not_fit");
  CHECK(box.result("predict two-gpus.pickle --device a100-40gb")["verdict"] == "fits");
  CHECK(box.result("predict two-gpus.pickle --device a100-40gb --gpus 1")["verdict"] == "tight");
}

TEST_CASE("a flag wins over a snapshot's variable of another spelling, and a newer option is a doubt") {
  const FaultsBox box;
  CHECK(box.predicted("expandable.pickle")["verdict"] == "fits");
  CHECK(box.predicted("expandable.pickle --env PYTORCH_ALLOC_CONF=expandable_segments:False")["verdict"] ==
        "does_not_fit");
  CHECK_HAS(warnings_of(box.predicted("expandable.pickle --env PYTORCH_ALLOC_CONF=")), "True is ignored");
  CHECK_HAS(warnings_of(box.predicted("newer-option.pickle")), "is not simulated");
}

TEST_CASE("a recording of a crash, or an old one of graphs, is no pass") {
  const FaultsBox box;
  box.write("unrecorded.csv", recording_of("error,,,,,2,,,another profiler is attached,\n"));
  for (const std::string file :
       {"$ROOT/tests/data/recordings/crash.csv", "graph-memory.csv", "graph-explicit.csv", "unrecorded.csv"}) {
    CAPTURE(file);
    CHECK(box.result("predict --device h100-80gb " + file)["verdict"] == "tight");
    CHECK(box.run("predict --strict --device h100-80gb " + file).exit_code == 1);
  }
}

TEST_CASE("a log that ends in a refusal or a crash is no pass, nor is a model that is learned from it") {
  const FaultsBox box;
  const std::string notice = "alloc CUDA data device=0 bytes=4096 devaddr=0x7f00\n";
  box.write("oom.log", notice + "Out of memory allocating 30000000000 bytes of device memory\n");
  CHECK(box.predicted("oom.log")["verdict"] == "does_not_fit");
  box.write("crash.log", notice + "Accelerator Fatal Error: call to cuStreamSynchronize returned error 700\n");
  box.write("rmm.csv", "Thread,Time,Action,Pointer,Size,Stream\n1,1,allocate failure,0x0,512,0\n");
  box.write("cut.csv", "Thread,Time,Action,Pointer,Size,Stream\n1,1,allocate,0x1,3");
  for (const int n : {1, 2})
    box.write(fmt::format("{}.csv", n), fmt::format("op,id,bytes,status\nalloc,a,{0},ok\nalloc,b,{0},oom\n", n * kGiB));
  REQUIRE(box.run("learn 1.csv:n=1 2.csv:n=2 -o m.yaml").exit_code == 0);
  for (const std::string file : {"crash.log", "rmm.csv", "cut.csv", "1.csv", "m.yaml"}) {
    CAPTURE(file);
    CHECK(box.predicted(file)["verdict"] == "tight");
  }
}

TEST_CASE("replay and predict agree on a pitched recording") {
  const FaultsBox box;
  const std::string arguments = " $ROOT/tests/data/recordings/pitched-3001.csv --device h100-80gb";
  CsvReader rows(make_source("replay", box.run("replay" + arguments).out), "op");
  Bytes reserved = 0;
  while (rows.next_row()) reserved = std::max<Bytes>(reserved, std::stoll(std::string(rows["reserved"])));
  CHECK(box.result("predict" + arguments)["gpus"][0]["peak_reserved_bytes"] == reserved);
}

TEST_CASE("learn takes a program that always exits 1, if it is told to") {
  const FaultsBox box;
  for (const Count n : {1, 2, 3})
    box.write(fmt::format("{}.csv", n), recording_of(fmt::format("alloc,0x1,{},,ok,1,0,,,api=malloc\n", n * kGiB), 1));
  const std::string learn = "learn 1.csv:n=1 2.csv:n=2 3.csv:n=3 -o m.yaml";
  CHECK_HAS(box.run(learn).err, "--allow-failed");
  REQUIRE(box.run(learn + " --allow-failed").exit_code == 0);
  CHECK(box.predicted("m.yaml:n=10")["verdict"] == "fits");
  CHECK(box.predicted("m.yaml:n=12")["verdict"] == "does_not_fit");
}

}  // namespace
}  // namespace vramplan::testing
