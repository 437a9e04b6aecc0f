// What every report has in common: it makes one of a few forms, and each format is written from one of those.
#pragma once

#include <algorithm>
#include <functional>

#include "report/document.hpp"
#include "report/json.hpp"
#include "report/report.hpp"

namespace vramplan::report {

// Only the form that is needed is made.
struct Forms {
  std::function<Document()> document;
  std::function<Json()> json;  // without `version`
  std::function<std::string()> csv;
  std::function<std::vector<TestCase>()> tests;  // none where nothing passes or fails
  std::function<std::string()> sbatch;
};

std::string render_forms(const Forms& forms, const Rendering& rendering);

// "Note: ...." for each.
Lines note_lines(const Names& notes);

// ---- Most reports are a list of results, one for each card or file.

// `{...summary, "results": [...]}`
template <typename Result, typename ToJson>
Json results_json(const std::vector<Result>& results, ToJson to_json, Json summary = Json::object()) {
  Json& list = summary["results"] = Json::array();
  for (const Result& result : results) list.push_back(to_json(result));
  return summary;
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
