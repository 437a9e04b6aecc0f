#include "report/report.hpp"

namespace vramplan::report {

std::string render(const Report& report, Format format, bool colour) {
  switch (format) {
    case Format::text: return to_text(report.document(), colour);
    case Format::markdown: return to_markdown(report.document());
    case Format::html: return to_html(report.document());
    case Format::json: return report.json();
    case Format::csv: return report.csv();
    case Format::junit: break;
  }
  if (!report.tests) throw InputError("this command has no junit format: nothing in it passes or fails");
  return to_junit(report.tests());
}

}  // namespace vramplan::report
