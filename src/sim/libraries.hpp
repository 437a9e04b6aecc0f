// The code that a process loads into its context: NVIDIA's libraries, and its framework's own kernels.
#pragma once

#include <map>
#include <span>

#include "driver/device.hpp"
#include "framework/framework.hpp"
#include "sim/listener.hpp"
#include "workspace/nccl.hpp"

namespace vramplan::sim {

class LoadedLibraries {
 public:
  LoadedLibraries(driver::Device& device, const framework::Framework& framework, const CardFacts& card, Count world);

  // Makes a handle for each entry, and loads any library that is new. `listed` are the handles of the model's
  // `context`, which a framework's overhead has already allowed for.
  driver::Status load(std::span<const Library> handles, bool listed, Communicator communicator = {});
  driver::Status load_framework();
  // A kernel's module has variables, which take a page (tests/data/h100-sweeps.tsv, module-plain) and which a model
  // does not list.
  void allow_for_kernel_variables() { has_kernels_ = true; }

  // Null unless the framework looks after this library's handles.
  [[nodiscard]] const framework::OwnLibrary* own(Library library) const;

  [[nodiscard]] Overhead libraries_overhead() const;
  [[nodiscard]] const Overhead& framework_overhead() const { return framework_overhead_; }

 private:
  driver::Device& device_;
  const framework::Framework& framework_;
  CardFacts card_;
  Count world_;
  workspace::NcclState nccl_;
  std::map<Library, Count> handles_;
  Overhead libraries_;
  Overhead framework_overhead_;
  bool has_kernels_ = false;
};

}  // namespace vramplan::sim
