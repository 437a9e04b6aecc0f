#include <map>
#include <sstream>

#include "core/quantity.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

// For each folder of the public pastes, where a key of index.tsv is in the JSON.
const std::map<std::string, std::map<std::string, std::string>> kFieldPointers = {
    {"oom",
     {{"requested", "/failures/0/requested_bytes"},
      {"total", "/failures/0/total_bytes"},
      {"free", "/failures/0/free_bytes"},
      {"allocated", "/failures/0/allocated_bytes"},
      {"in_use", "/failures/0/allocated_bytes"},
      {"limit", "/failures/0/limit_bytes"},
      {"allowed", "/failures/0/limit_bytes"},
      {"this_process", "/failures/0/process_bytes"},
      {"reserved_unallocated", "/failures/0/reserved_unused_bytes"}}},
    {"nvidia-smi",
     {{"total", "/gpus/0/total_bytes"}, {"used", "/gpus/0/used_bytes"}, {"reserved", "/gpus/0/reserved_bytes"}}},
    {"devicequery",
     {{"bytes", "/devices/0/total_bytes"}, {"sms", "/devices/0/sms"}, {"threads_per_sm", "/devices/0/threads_per_sm"}}},
    {"ptxas", {{"gmem", "/global_bytes"}, {"regs", "/kernels/0/registers"}}},
    {"acc-notify", {{"peak_bytes", "/summary/peak_bytes"}}}};

// The first size that the index gives for `key`.
std::optional<Bytes> indexed_value(const std::string& expected, const std::string& key) {
  const std::size_t at = (" " + expected).find(" " + key + "=");
  if (at == std::string::npos) return std::nullopt;
  const std::size_t start = at + key.size() + 1;
  const std::string value = expected.substr(start, expected.find_first_of(" ,;", start) - start);
  return value.find_first_of("0123456789") == 0 ? std::optional(parse_size(value)) : std::nullopt;
}

void check_indexed(const std::string& file, const std::string& expected) {
  INFO(file << ": " << expected);
  const std::string kind = file.substr(0, file.find('/'));
  const Ran ran = Sandbox().run(
      fmt::format("{} $ROOT/../shared/field/{} --format json", kind == "oom" ? "explain" : "import", file));
  if (expected.starts_with("not an OOM") || expected.find("fatal=no") != std::string::npos) {
    CHECK(ran.json()["failures"].empty());
  } else if (ran.exit_code != 0) {
    CHECK_HAS(ran.err, "query again");
  } else {
    for (const auto& [key, pointer] : kFieldPointers.at(kind)) {
      const std::optional<Bytes> value = indexed_value(expected, key);
      if (!value) continue;
      INFO(key);
      const auto found = ran.json().at(Json::json_pointer(pointer)).get<Bytes>();
      // "1.81GiB" is no whole number of bytes, and parse_size rounds it up.
      const Bytes rounding = kind == "oom" ? 1 : 0;
      CHECK(std::abs(found - *value * (kind == "nvidia-smi" ? kMiB : 1)) <= rounding);
    }
  }
}

TEST_CASE("public pastes give the sizes in their index") {
  const std::string index = repository_path("../shared/field/index.tsv");
  SKIP_UNLESS(std::filesystem::exists(index), "the public pastes are not beside the checkout");
  std::istringstream lines(read_text(index));
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    Names cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, '\t');) cells.push_back(cell);
    check_indexed(cells.at(0), cells.at(3));
  }
}

}  // namespace
}  // namespace vramplan::testing
