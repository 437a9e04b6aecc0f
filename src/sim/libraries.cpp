#include "sim/libraries.hpp"

#include <fmt/format.h>

#include "framework/libraries.hpp"

namespace vramplan::sim {

LoadedLibraries::LoadedLibraries(driver::Device& device, const framework::Framework& framework, const CardFacts& card,
                                 Count world)
    : device_(device),
      framework_(framework),
      card_(card),
      world_(world),
      libraries_{{.name = "libraries", .category = "library", .kind = result::RowKind::library}} {}

const framework::OwnLibrary* LoadedLibraries::own(Library library) const {
  for (const framework::OwnLibrary& one : framework_.libraries) {
    if (one.library == library) return &one;
  }
  return nullptr;
}

driver::Status LoadedLibraries::load(std::span<const Library> handles, bool listed, Communicator communicator) {
  Overhead after = libraries_;
  Names terms;
  for (const Library library : handles) {
    if (library == Library::nccl) {
      if (communicator.ranks == 0) communicator.ranks = world_;
      const workspace::NcclCost cost = workspace::nccl_cost(communicator, card_, nccl_);
      after.row.bytes += cost.bytes;
      after.below += cost.bytes;
      after.above += cost.high - cost.bytes;
      after.row.basis = device::kBases[device::Basis::inferred];
      terms.push_back(fmt::format("nccl {} ({})", format_exact(cost.bytes), cost.arithmetic));
      continue;
    }
    const Count earlier = handles_[library]++;
    const framework::OwnLibrary* framework_own = own(library);
    if (framework_own != nullptr && (listed || earlier < framework_own->handles_in_overhead)) continue;
    const framework::LibraryCost cost = framework::cost_of(library, card_.compute_capability);
    const device::Figure& figure = earlier == 0 ? cost.first_handle : cost.further_handle;
    after.row.bytes += figure.value;
    after.below += figure.value - figure.low;
    after.above += figure.high - figure.value;
    after.row.basis = device::kBases[figure.basis];
    terms.push_back(fmt::format("{} {}", kLibraries[library], format_exact(figure.value)));
  }
  if (terms.empty()) return driver::Status::success;

  const std::string sum = join(terms, " + ");
  const driver::Status status = device_.load({after.row.name, after.row.bytes - libraries_.row.bytes, sum});
  if (status != driver::Status::success) return status;
  after.row.arithmetic += (after.row.arithmetic.empty() ? "" : " + ") + sum;
  libraries_ = std::move(after);
  return status;
}

// Wherever it was measured, for the card at hand it is inferred.
driver::Status LoadedLibraries::load_framework() {
  const framework::Overhead figures = framework_.overhead(card_.compute_capability);
  const result::Row row{.name = fmt::format("{} runtime", framework_.title),
                        .category = "framework",
                        .kind = result::RowKind::framework,
                        .bytes = figures.usual,
                        .arithmetic = fmt::format("kernels and handles outside the pool, {}", figures.source),
                        .basis = std::string(device::kBases[device::Basis::inferred])};
  const driver::Status status = device_.load({.name = row.name,
                                              .bytes = row.bytes,
                                              .arithmetic = row.arithmetic,
                                              .uses_assert = framework_.start_up.kernels_assert});
  if (status == driver::Status::success)
    framework_overhead_ = {row, figures.usual - figures.low, figures.high - figures.usual};
  return status;
}

Overhead LoadedLibraries::libraries_overhead() const {
  Overhead overhead = libraries_;
  if (has_kernels_) overhead.above = std::max(overhead.above, device_.page());
  return overhead;
}

}  // namespace vramplan::sim
