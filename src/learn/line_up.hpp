#pragma once

#include "learn/items.hpp"
#include "learn/size_fit.hpp"

namespace vramplan::learn {

// The same item in several runs. Its lifetime counts columns.
struct Column {
  Item item;
  Sizes sizes;
  Count reduction_width = 0;  // see library_rules.hpp
};

// Every run's items in one order, with those that correspond in one column.
std::vector<Column> line_up(const std::vector<Items>& runs);

}  // namespace vramplan::learn
