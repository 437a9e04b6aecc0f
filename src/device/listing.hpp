#pragma once

#include "device/node.hpp"

// A machine as nvidia-smi or NVML describes it, before its cards are matched to the catalogue.
namespace vramplan::device {

struct ListedSlice {
  std::optional<Count> instance;  // the GPU instance's id
  Bytes total = 0;
  Bytes used = 0;
  std::optional<Count> sms;
};

struct ListedProcess {
  Tenant tenant;
  std::optional<Count> instance;
  bool graphics = false;
};

struct ListedGpu {
  std::string name;  // may be empty, or cut short with "..."
  std::optional<Bytes> total;
  std::optional<Bytes> reserved;
  std::optional<Bytes> used;
  std::optional<Count> utilization;  // percent
  bool windows = false;
  bool used_may_be_free = false;  // a CSV without a header does not say which
  std::vector<ListedSlice> slices;
  std::vector<ListedProcess> processes;
};

using Listing = std::vector<ListedGpu>;

// The catalogue's cards that fit this name and size and that differ in a way that matters: one, if it is settled.
std::vector<Profile> matching_cards(const ListedGpu& gpu);

// As a node's YAML, with each MIG slice a GPU. `stand_in` is the card for any GPU that is not settled; where there is
// none, or where the memory is not known, it throws InputError.
std::string write_node(const Listing& listing, const std::string& name, const std::optional<std::string>& stand_in);

}  // namespace vramplan::device
