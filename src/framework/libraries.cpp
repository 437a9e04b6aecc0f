#include "framework/libraries.hpp"

#include "core/quantity.hpp"
#include "device/profile_file.hpp"
#include "io/built_in.hpp"
#include "yaml/reader.hpp"

namespace vramplan::framework {
namespace {

std::vector<LibraryCost> read_costs() {
  const yaml::NodePtr root = yaml::parse(io::find_built_in("configs", "libraries"));
  const auto size = [](const yaml::Node& scalar) { return scalar.as(parse_size); };
  std::vector<LibraryCost> costs;
  for (const std::string_view name : kLibraries.spellings) {
    if (name == kLibraries[Library::nccl]) {
      costs.emplace_back();
      continue;
    }
    const yaml::Node& library = root->at(name);
    costs.push_back({device::read_figure(library.at("first_handle"), name, size),
                     device::read_figure(library.at("further_handle"), name, size)});
  }
  return costs;
}

}  // namespace

bool is_like_h100(ComputeCapability capability) { return capability.major >= 9 && capability.major < 12; }

// Each is the median over that architecture's reports in tests/data/pytorch-outside-pool.csv, or 0 if that is less.
// tests/framework/overhead_test.cpp works them out again.
std::optional<Bytes> fitted_pytorch_overhead(ComputeCapability capability) {
  if (is_like_h100(capability)) return std::nullopt;
  if (capability < ComputeCapability{7, 5} || capability.major >= 12) return 0;
  return (capability.major == 7 ? 15 : 14) * kMiB;
}

LibraryCost cost_of(Library library, ComputeCapability capability) {
  static const std::vector<LibraryCost> costs = read_costs();
  LibraryCost cost = costs.at(static_cast<std::size_t>(library));
  const std::optional<Bytes> fitted = fitted_pytorch_overhead(capability);
  // On the H100, PyTorch's overhead is its two cuBLAS handles. So it is taken to be elsewhere, with the same bounds.
  if (library == Library::cublas && fitted) cost.first_handle.value = cost.further_handle.value = *fitted / 2;
  return cost;
}

}  // namespace vramplan::framework
