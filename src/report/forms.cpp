#include "report/forms.hpp"

#include "report/flags.hpp"

namespace vramplan::report {
namespace {

// The engine's notes follow any that the result has of its own.
std::string whole_json(Json body, const Notes& notes) {
  Json all = {{"version", 1}};
  for (auto& [key, value] : body.get_ref<Json::object_t&>()) all[key] = std::move(value);
  Json& texts = all["notes"];
  if (texts.is_null()) texts = Json::array();
  for (const Note& note : notes) texts.push_back(note.text);
  for (Json& text : texts) text = with_flags(text.get<std::string>());
  return json_text(all);
}

}  // namespace

std::string render_forms(const Forms& forms, const Rendering& rendering) {
  switch (rendering.format) {
    case Format::text: return to_text(forms.document(), rendering.colour, rendering.width);
    case Format::markdown: return to_markdown(forms.document());
    case Format::html: return to_html(forms.document());
    case Format::json: return whole_json(forms.json(), rendering.notes);
    case Format::csv: return forms.csv();
    case Format::sbatch:
      if (!forms.sbatch) throw InputError("only predict, solve and dry-run have the sbatch format");
      return forms.sbatch();
    case Format::junit: break;
  }
  if (!forms.tests) throw InputError("this command has no junit format: nothing in it passes or fails");
  return to_junit(forms.tests());
}

Lines note_lines(const Names& notes) {
  Lines lines{{}, Tone::quiet};
  for (const std::string& note : notes) lines.lines.push_back("Note: " + with_flags(note) + ".");
  return lines;
}

}  // namespace vramplan::report
