// Each of the engine's results as text, in any of the formats.
#pragma once

#include "result/card_sheet.hpp"
#include "result/comparison.hpp"
#include "result/diagnosis.hpp"
#include "result/difference.hpp"
#include "result/import.hpp"
#include "result/learning.hpp"
#include "result/parameter_list.hpp"
#include "result/plan.hpp"
#include "result/replay.hpp"

namespace vramplan::report {

enum class Format { text, json, csv, markdown, junit, html, sbatch };
inline constexpr EnumNames<Format, 7> kFormats{"format",
                                               {"text", "json", "csv", "markdown", "junit", "html", "sbatch"}};

struct Rendering {
  Format format = Format::text;
  bool colour = false;
  Notes notes;            // JSON carries them; with any other format, the front end shows them itself
  bool strict = false;    // a test passes only with `fits`
  std::size_t width = 0;  // at which text is wrapped; 0 leaves each line whole
};

// These throw InputError for `junit` where nothing passes or fails, and for `sbatch` where nothing is planned.
std::string render(const std::vector<result::Prediction>& predictions, const Rendering& rendering);
std::string render(const std::vector<result::Comparison>& comparisons, const Rendering& rendering);
std::string render(const std::vector<result::Solution>& solutions, const Rendering& rendering);
std::string render(const result::Sweep& sweep, const Rendering& rendering);
std::string render(const std::vector<result::Split>& splits, const Rendering& rendering);
std::string render(const std::vector<result::Placement>& placements, const Rendering& rendering);
std::string render(const result::Diagnosis& diagnosis, const Rendering& rendering);
std::string render(const result::Learning& learning, const Rendering& rendering);
std::string render(const std::vector<result::CardSheet>& cards, const Rendering& rendering);
std::string render(const std::vector<result::Difference>& differences, const Rendering& rendering);
std::string render(const result::ParameterList& list, const Rendering& rendering);
std::string render(const result::Replay& replay, const Rendering& rendering);
// JSON says what was read. Any other format gives the file that was made of it.
std::string render(const result::Import& imported, const Rendering& rendering);

}  // namespace vramplan::report
