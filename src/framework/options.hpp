// What the frameworks' files share: reading settings and variables.
#pragma once

#include <algorithm>

#include "framework/framework.hpp"

namespace vramplan::framework {

// A framework's view of its settings and the environment. It notes what is asked for, so that the rest can be refused.
class Options {
 public:
  Options(const AllocatorChoice& choice, std::vector<Library> handles)
      : choice_(choice), handles_(std::move(handles)) {}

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
    first_wins(names);
    return parsed(first, parser);
  }

  // Of these settings and variables, the first that is given is the one in force. Any other is warned of.
  void first_wins(const Names& names);

  // Whether CUDA_MODULE_LOADING has every kernel of every library loaded at the start.
  bool loads_eagerly();

  // How many the program lists for its context.
  [[nodiscard]] Count handles_of(Library library) const {
    return std::count(handles_.begin(), handles_.end(), library);
  }

  [[nodiscard]] bool shows_libraries() const { return choice_.shows_libraries; }

  [[nodiscard]] const Names& settings_read() const { return settings_read_; }
  [[nodiscard]] const Names& variables_read() const { return variables_read_; }
  [[nodiscard]] const Names& warnings() const { return warnings_; }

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
  std::vector<Library> handles_;
  Names settings_read_;
  Names variables_read_;
  Names warnings_;
};

// A number, or `a/b`, as the double that a framework would hold.
double parse_real(std::string_view text);

// Above 0 and at most 1.
double parse_fraction(std::string_view text);

Bytes parse_mebibytes(std::string_view text);

// Each is in the file of its name.
Framework cuda();
Framework cuda_async(Options& options);
Framework pytorch(Options& options);
Framework tensorflow(Options& options);
Framework jax(Options& options);
Framework cupy(Options& options);
Framework rmm(Options& options);
Framework theano(Options& options);
Framework openacc(Options& options);
Framework gomp(Options& options);

}  // namespace vramplan::framework
