#include "device/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/catalogue.hpp"
#include "yaml/writer.hpp"

namespace vramplan::device {
namespace {

Bytes nominal_memory(const Profile& card) {
  return card[card.has(Property::memory) ? Property::memory : Property::capacity];
}

Bytes usual_capacity(const Profile& card) {
  return card[card.has(Property::capacity) ? Property::capacity : Property::memory];
}

// With ECC on, or an old driver, nvidia-smi shows up to a tenth less than the card has; with ECC off, 7% more.
bool size_agrees(const Profile& card, Bytes total) {
  return total >= nominal_memory(card) / 100 * 90 && total <= nominal_memory(card) / 100 * 107;
}

std::string in_mib(Bytes bytes) { return fmt::format("{} MiB", ceil_div(bytes, kMiB)); }

// A card's name, with what this machine shows to be different.
std::string card_of(const ListedGpu& gpu, std::size_t index, const std::optional<std::string>& stand_in,
                    Names changes) {
  const std::vector<Profile> cards = matching_cards(gpu);
  if (cards.size() != 1 && !stand_in) {
    Names names;
    for (const Profile& card : cards) names.push_back(card.name);
    const std::string which = fmt::format("GPU {} ({}{})", index, gpu.name.empty() ? "no name" : gpu.name,
                                          gpu.total ? ", " + in_mib(*gpu.total) : "");
    throw InputError(cards.empty() ? which + " is not in the catalogue"
                                   : fmt::format("{} is ambiguous: it may be {}", which, join(names, " or ")),
                     "--device NAME settles it, and the nearest card will do: the memory is taken from here");
  }
  const Profile card =
      cards.size() == 1 ? cards[0] : select_cards(*stand_in, flag_position("--device", *stand_in)).front();
  if (changes.empty() && gpu.total) {
    // Drivers before 510 show CUDA's total, as does a container's share of a card.
    if (gpu.reserved > 0 || *gpu.total + kMiB < usual_capacity(card)) {
      changes.push_back(fmt::format("capacity={}MiB", (*gpu.total - gpu.reserved.value_or(0)) / kMiB));
    } else if (cards.size() != 1 || *gpu.total > nominal_memory(card) + 16 * kMiB) {
      changes.push_back(fmt::format("memory={}MiB", *gpu.total / kMiB));
    }
  }
  if (gpu.windows) changes.emplace_back("os=windows");
  const std::string name = cards.size() == 1 ? card.name : *stand_in;
  return changes.empty() ? name : name + (name.find('=') == std::string::npos ? ":" : ",") + join(changes, ",");
}

std::string entry_text(const std::string& card, Bytes used, const std::vector<ListedProcess>& processes,
                       std::optional<Count> instance) {
  std::string lines;
  for (const auto& [tenant, owner, graphics] : processes) {
    if (instance && owner != instance) continue;
    std::vector<std::pair<std::string, std::string>> fields;
    if (tenant.pid) fields.emplace_back("pid", std::to_string(*tenant.pid));
    fields.emplace_back("name", printable(tenant.name));
    if (tenant.used) fields.emplace_back("used", in_mib(*tenant.used));
    lines += fmt::format("      - {}\n", yaml::flow_map(fields));
  }
  return fmt::format("  - device: {}\n    used: {}\n{}{}", yaml::scalar(card), in_mib(used),
                     lines.empty() ? "" : "    processes:\n", lines);
}

}  // namespace

std::vector<Profile> matching_cards(const ListedGpu& gpu) {
  std::vector<Profile> cards = cards_named(gpu.name.empty() ? "..." : gpu.name);
  const bool whole_name = !gpu.name.empty() && !gpu.name.ends_with("...");
  if (whole_name && cards.size() == 1) return cards;
  std::erase_if(cards, [&](const Profile& card) {
    return (!whole_name && card.sold_as.empty()) || (gpu.total && !size_agrees(card, *gpu.total));
  });
  // Boards of one chip and size differ only in a little capacity, and the smallest is the safe one.
  const auto chip = [](const Profile& card) {
    return std::tuple(card.compute_capability, card[Property::sms], card.sold_as);
  };
  if (cards.size() > 1 &&
      std::all_of(cards.begin(), cards.end(), [&](const Profile& card) { return chip(card) == chip(cards[0]); })) {
    return {*std::min_element(cards.begin(), cards.end(), [](const Profile& a, const Profile& b) {
      return usual_capacity(a) < usual_capacity(b);
    })};
  }
  return cards;
}

std::string write_node(const Listing& listing, const std::string& name, const std::optional<std::string>& stand_in) {
  std::string text = fmt::format("version: 1\nname: {}\ngpus:\n", yaml::scalar(name));
  for (std::size_t index = 0; index < listing.size(); ++index) {
    const ListedGpu& gpu = listing[index];
    for (const ListedSlice& slice : gpu.slices) {
      Names changes = {fmt::format("capacity={}MiB", slice.total / kMiB)};
      if (slice.sms) changes.push_back(fmt::format("sms={}", *slice.sms));
      text +=
          entry_text(card_of(gpu, index, stand_in, changes), slice.used, gpu.processes, slice.instance.value_or(-1));
    }
    if (!gpu.slices.empty()) continue;
    if (!gpu.used) {
      throw InputError(fmt::format("the output does not say how much memory is in use on GPU {}", index),
                       "give plain `nvidia-smi` output, or use --device with --occupied");
    }
    const Bytes used = gpu.used_may_be_free ? std::max(*gpu.used, gpu.total.value_or(0) - *gpu.used) : *gpu.used;
    text += entry_text(card_of(gpu, index, stand_in, {}), used, gpu.processes, std::nullopt);
  }
  return text;
}

}  // namespace vramplan::device
