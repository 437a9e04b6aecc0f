#pragma once

#include "alloc/recipe.hpp"

namespace vramplan::alloc {

// An allocator's view of its settings and the environment. It notes what is asked for, so that the rest can be refused.
class Options {
 public:
  explicit Options(const AllocatorChoice& choice) : choice_(choice) {}

  template <typename Parser>
  auto setting(std::string_view key, Parser parser) {
    settings_read_.emplace_back(key);
    return parsed(find_setting(choice_.settings, key), parser);
  }

  // The first of these variables that is set.
  template <typename Parser>
  auto variable(const Names& names, Parser parser) {
    const Setting* first = nullptr;
    for (const std::string& name : names) {
      variables_read_.push_back(name);
      const Setting* found = find_setting(choice_.env, name);
      if (first != nullptr) static_cast<void>(parsed(found, parser));  // a mistake in it is still a mistake
      if (first == nullptr) first = found;
    }
    return parsed(first, parser);
  }

  [[nodiscard]] const AllocatorChoice& choice() const { return choice_; }
  [[nodiscard]] const Names& settings_read() const { return settings_read_; }
  [[nodiscard]] const Names& variables_read() const { return variables_read_; }

 private:
  template <typename Parser>
  static auto parsed(const Setting* setting, Parser parser) -> std::optional<decltype(parser(std::string_view()))> {
    if (setting == nullptr) return std::nullopt;
    try {
      return parser(trim(setting->value));
    } catch (const InputError& error) {
      throw InputError(setting->value_position, setting->key + ": " + error.what(), error.hint());
    }
  }

  const AllocatorChoice& choice_;
  Names settings_read_;
  Names variables_read_;
};

// A number, or `a/b`, as the double that a framework would hold.
double parse_real(std::string_view text);

// Above 0 and at most 1.
double parse_fraction(std::string_view text);

Bytes parse_mebibytes(std::string_view text);

inline Bytes share_of(double fraction, Bytes whole) {
  return static_cast<Bytes>(fraction * static_cast<double>(whole));
}

// One for each allocator, in the file of its name.
Recipe cuda_recipe(Options& options);
Recipe cuda_async_recipe(Options& options);
Recipe pytorch_recipe(Options& options);
Recipe tensorflow_recipe(Options& options);
Recipe jax_recipe(Options& options);
Recipe cupy_recipe(Options& options);
Recipe rmm_recipe(Options& options);
Recipe theano_recipe(Options& options);
Recipe openacc_recipe(Options& options);

// The driver's own allocators, which a framework can be told to use in place of its pool.
std::unique_ptr<Allocator> make_cuda(Upstream& upstream);
std::unique_ptr<Allocator> make_cuda_async(Upstream& upstream, Bytes release_threshold);

}  // namespace vramplan::alloc
