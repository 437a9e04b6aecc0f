#pragma once

#include <algorithm>

#include "report/document.hpp"
#include "report/json.hpp"

// Most reports are a list of results, one for each card or file.
namespace vramplan::report {

// `{"version": 1, ...summary, "results": [...]}`
template <typename Result, typename ToJson>
std::string results_json(const std::vector<Result>& results, ToJson to_json, const Json& summary = Json::object()) {
  Json all = {{"version", 1}};
  all.update(summary);
  Json& list = all["results"] = Json::array();
  for (const Result& result : results) list.push_back(to_json(result));
  return json_text(all);
}

template <typename Result, typename Add>
Document document_of(const std::vector<Result>& results, Add add) {
  Document document;
  for (const Result& result : results) add(document, result);
  return document;
}

template <typename Result, typename ToTest>
std::vector<TestCase> tests_of(const std::vector<Result>& results, ToTest to_test) {
  std::vector<TestCase> cases;
  std::transform(results.begin(), results.end(), std::back_inserter(cases), to_test);
  return cases;
}

}  // namespace vramplan::report
