// What `params` finds.
#pragma once

#include "result/prediction.hpp"

namespace vramplan::result {

struct ListedParameter {
  OutputValue usual;  // its name, and its value with nothing set; the text is empty where it has none
  std::string rule;   // the default as it is written, where that depends on other parameters or on the card
  Names choices;
  std::optional<Number> min;
  std::optional<Number> max;
  Names other_names;
  std::string meaning;
  bool is_main = false;  // reports show it, or advice changes it, or the model has few
};

struct ParameterList {
  std::string model;
  std::vector<ListedParameter> parameters;
};

}  // namespace vramplan::result
