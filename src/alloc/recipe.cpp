#include "alloc/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "alloc/options.hpp"

namespace vramplan::alloc {
namespace {

// In the order of AllocatorKind.
constexpr std::array kRecipes = {cuda_recipe, cuda_async_recipe, pytorch_recipe, tensorflow_recipe, jax_recipe,
                                 cupy_recipe, rmm_recipe,        theano_recipe,  openacc_recipe};

bool contains(const Names& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Real programs ignore what they do not know, so a variable without effect is a warning and no error.
Names idle_variables(const AllocatorChoice& choice, const Names& read) {
  Names known = {"CUDA_VISIBLE_DEVICES"};
  for (const auto& recipe : kRecipes) {
    const AllocatorChoice other{.env = choice.env};
    Options options(other);
    recipe(options);
    known.insert(known.end(), options.variables_read().begin(), options.variables_read().end());
  }
  Names warnings;
  for (const Setting& variable : choice.env) {
    if (variable.key == known.front() || contains(read, variable.key)) continue;
    const std::string nearest = suggest(variable.key, known);
    warnings.push_back(
        contains(known, variable.key)
            ? fmt::format("{} has no effect on the {} allocator", variable.key, kAllocatorKinds[choice.kind])
            : fmt::format("{} is not a variable that vramplan knows, and is ignored{}", variable.key,
                          nearest.starts_with("did") ? "; " + nearest : ""));
  }
  return warnings;
}

}  // namespace

Recipe recipe_for(const AllocatorChoice& choice) {
  Options options(choice);
  Recipe recipe = kRecipes.at(static_cast<std::size_t>(choice.kind))(options);
  for (const Setting& setting : choice.settings) {
    if (contains(options.settings_read(), setting.key)) continue;
    throw InputError(setting.key_position,
                     fmt::format("the {} allocator has no setting '{}'", kAllocatorKinds[choice.kind], setting.key),
                     options.settings_read().empty() ? "it takes none" : suggest(setting.key, options.settings_read()));
  }
  if (!choice.env.empty()) {
    for (std::string& warning : idle_variables(choice, options.variables_read()))
      recipe.warnings.push_back(std::move(warning));
  }
  return recipe;
}

}  // namespace vramplan::alloc
