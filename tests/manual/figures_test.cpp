// The manual's tables of overheads say what the code does.
#include "framework/framework.hpp"
#include "framework/libraries.hpp"
#include "support/testing.hpp"

namespace vramplan::testing {
namespace {

constexpr ComputeCapability kH100{9, 0};

TEST_CASE("the manual's table of libraries is the configuration's") {
  std::string names = "| |";
  std::string first = "| first handle |";
  std::string further = "| each further one |";
  for (const std::string_view name : kLibraries.spellings) {
    if (name == "nccl") continue;  // it has a rule
    const framework::LibraryCost cost = framework::cost_of(kLibraries.parse(name), kH100);
    names += fmt::format(" {} |", name);
    first += fmt::format(" {} |", cost.first_handle.value / kMiB);
    further += fmt::format(" {} |", cost.further_handle.value / kMiB);
  }
  const std::string page = read_text(repository_path("docs/driver.md"));
  for (const std::string& row : {names, first, further}) CHECK_HAS(page, row);
}

TEST_CASE("the manual's table of allocators has each framework's overhead") {
  const std::string page = read_text(repository_path("docs/allocators.md"));
  for (const std::string_view name : kAllocatorKinds.spellings) {
    const framework::Overhead overhead = framework::framework_for({kAllocatorKinds.parse(name)}).overhead(kH100);
    if (overhead.high == 0) continue;
    const std::size_t start = page.find(fmt::format("\n| `{}` |", name)) + 1;
    CHECK_HAS(page.substr(start, page.find('\n', start) - start),
              fmt::format("| {} ({} to {})", overhead.usual / kMiB, overhead.low / kMiB, overhead.high / kMiB));
  }
}

}  // namespace
}  // namespace vramplan::testing
