#include "model/live_names.hpp"

namespace vramplan::model {

LiveBlocks& LiveNames::entry(const LiveName& name) {
  Variable& variable = variables_[name.variable];
  if (name.given > 0) return variable.indexed[name.indices];
  variable.bare_is_live = true;
  return variable.bare;
}

bool LiveNames::visit(const LiveName& name, LiveBlocks& blocks, bool removing) {
  Variable& variable = variables_[name.variable];
  const bool bare = name.given == 0 && variable.bare_is_live;
  if (bare) {
    for (const LiveBlock block : variable.bare) blocks.push_back(block);
    if (removing) variable.bare.clear();
    variable.bare_is_live = !removing;
  }
  if (variable.indexed.empty()) return bare;
  const auto extends = [&](const LiveName::Indices& other) {
    return std::equal(name.indices.begin(), name.indices.begin() + name.given, other.begin());
  };
  const auto first = variable.indexed.lower_bound(name.indices);
  auto last = first;
  for (; last != variable.indexed.end() && extends(last->first); ++last) {
    for (const LiveBlock block : last->second) blocks.push_back(block);
  }
  const bool found = bare || first != last;
  if (removing) variable.indexed.erase(first, last);
  return found;
}

}  // namespace vramplan::model
