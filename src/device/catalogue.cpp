#include "device/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <mutex>

#include "core/csv.hpp"
#include "core/embedded.hpp"
#include "core/files.hpp"
#include "core/quantity.hpp"
#include "device/profile_file.hpp"
#include "yaml/reader.hpp"

namespace vramplan::device {
namespace {

constexpr std::string_view kCatalogueFolder = "configs/devices";

std::string letters_and_digits(std::string_view text) {
  std::string key = to_lower(text);
  std::erase_if(key, [](unsigned char c) { return std::isalnum(c) == 0; });
  return key;
}

// Drivers differ in which of the makers' words they print.
std::string product_key(std::string_view product) {
  std::string key = letters_and_digits(product);
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (key.starts_with(brand)) key.erase(0, brand.size());
  }
  return key;
}

// Advice asks for the same cards again for each scenario, and from several threads.
const Profile& parsed_once(const EmbeddedFile& file) {
  static std::recursive_mutex guard;  // a card may extend another
  static std::map<std::string_view, Profile> cards;
  const std::scoped_lock lock(guard);
  const auto known = cards.find(file.stem);
  return known != cards.end() ? known->second : cards[file.stem] = read_profile(file.source());
}

// Parsing the whole catalogue would take longer than a small prediction, so its text is searched first.
template <typename Wanted>
std::vector<Profile> cards_whose_text(Wanted wanted) {
  std::vector<Profile> cards;
  for (const EmbeddedFile& file : embedded_in(kCatalogueFolder)) {
    if (wanted(file.text)) cards.push_back(parsed_once(file));
  }
  return cards;
}

std::optional<std::string> size_name(std::string_view text) {
  const std::string key = letters_and_digits(text);
  const std::size_t digits = key.find_first_not_of("0123456789");
  if (digits == 0 || digits == std::string::npos || text.find_first_of(".-") != std::string_view::npos)
    return std::nullopt;
  const std::string unit = key.substr(digits);
  return unit == "gb" || unit == "gib" || unit == "g" ? std::optional(key.substr(0, digits) + " GB") : std::nullopt;
}

std::vector<Profile> cards_sold_as(const std::string& size) {
  const std::string line = fmt::format("\nsold_as: {}\n", size);
  std::vector<Profile> cards =
      cards_whose_text([&](std::string_view text) { return text.find(line) != std::string_view::npos; });
  if (!cards.empty()) return cards;
  std::vector<Bytes> sizes;
  for (const Profile& card : whole_cards()) sizes.push_back(parse_size(card.sold_as) / 1'000'000'000);
  std::sort(sizes.begin(), sizes.end());
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  throw InputError(fmt::format("no card in the catalogue is sold with {}", size),
                   fmt::format("the sizes are {} GB", fmt::join(sizes, ", ")));
}

}  // namespace

std::vector<Profile> catalogue() {
  return cards_whose_text([](std::string_view) { return true; });
}

std::vector<Profile> whole_cards(Bytes least) {
  return cards_whose_text([&](std::string_view text) {
    constexpr std::string_view kKey = "\nsold_as: ";
    if (text.find(kKey) == std::string_view::npos) return false;
    text.remove_prefix(text.find(kKey) + kKey.size());
    // A maker's GB is at most a GiB, give or take the rounding.
    return (parse_count(text.substr(0, text.find(' '))) + 1) * kGiB >= least;
  });
}

std::vector<Profile> cards_named(std::string_view product) {
  const bool cut_short = product.ends_with("...");
  const std::string key = product_key(product);
  // The key leaves out the brand, which is all that "NVIDIA GeForce ..." has.
  const bool geforce = product.find("GeForce") != std::string_view::npos;
  std::vector<Profile> cards =
      cards_whose_text([&](std::string_view text) { return letters_and_digits(text).find(key) != std::string::npos; });
  std::erase_if(cards, [&](const Profile& card) {
    return std::none_of(card.products.begin(), card.products.end(), [&](const std::string& other) {
      if (!cut_short) return product_key(other) == key;
      return product_key(other).starts_with(key) && (!geforce || other.find("GeForce") != std::string::npos);
    });
  });
  return cards;
}

Profile find_card(std::string_view name) {
  Names known;
  for (const EmbeddedFile& file : embedded_in(kCatalogueFolder)) {
    if (product_key(file.stem) == product_key(name)) return parsed_once(file);
    known.emplace_back(file.stem);
  }
  std::vector<Profile> cards = cards_named(name);
  if (cards.size() == 1) return cards.front();
  Names alike;
  for (const Profile& card : cards) alike.push_back(card.name);
  for (const std::string& other : known) {
    if (cards.empty() && other.starts_with(to_lower(name) + "-") && other.find('.') == std::string::npos)
      alike.push_back(other);
  }
  if (!alike.empty())
    throw InputError(fmt::format("'{}' may be any of: {}", name, join(alike, ", ")), "name one of them");
  const std::string nearest = suggest(name, known);
  throw InputError(fmt::format("unknown device '{}'", name),
                   nearest + (nearest.empty() ? "" : " ") + "`vramplan devices` lists the catalogue");
}

std::vector<Profile> select_cards(std::string_view text, const Position& position) {
  const auto [name, settings] = parse_named_settings(text, position);
  std::vector<Profile> cards = located(position, [&name = name]() -> std::vector<Profile> {
    if (is_file(name) || name.ends_with(".yaml") || name.ends_with(".yml")) {
      return {read_profile(read_source(name, yaml::kLargestFile))};
    }
    const std::optional<std::string> size = size_name(name);
    return size ? cards_sold_as(*size) : std::vector{find_card(name)};
  });
  if (settings.empty()) return cards;
  for (Profile& card : cards) {
    card.name += text.substr(name.size());
    apply_settings(card, settings);
  }
  return cards;
}

void add_architecture(Profile& profile) {
  const std::vector<Property> limits = properties(Property::threads_per_sm, Property::shared_reserved);
  CsvReader table(find_embedded("configs/cards", "architectures"), "compute_capability");
  while (table.next_row()) {
    if (table["compute_capability"] != profile.compute_capability.text()) continue;
    for (const Property limit : limits) {
      if (profile.has(limit)) continue;
      profile.slot(limit) =
          Figure::exactly(parse_count(table[kProperties[limit]]), Basis::published, std::string(table["source"]));
    }
  }
  for (const Property limit : limits) {
    if (profile.has(limit)) continue;
    throw InputError(fmt::format("compute capability {} is not known, so '{}' must give `{}`",
                                 profile.compute_capability.text(), profile.name, kProperties[limit]));
  }
}

}  // namespace vramplan::device
