#include "engine/report/formats.h"

#include <array>

#include "engine/model/hide_home.h"
#include "engine/report/renderers.h"

namespace proflint {

absl::StatusOr<std::string> ReportFormat::Render(const Report& report,
                                                 const Destination& destination) const {
  return renderer_(WithHomeHidden(report), destination);
}

// earlier_report.cc says how each is told again.
std::span<const ReportFormat> ReportFormats() {
  static constexpr auto kFormats = std::to_array<ReportFormat>({
      {"text", RenderText},
      {"json", RenderJson},
      {"markdown", RenderMarkdown},
      {"html", RenderHtml},
      {"sarif", RenderSarif},
      {"junit", RenderJunit},
      {"github", RenderGithub},
      {"gitlab", RenderGitlab},
      {"advice", RenderAdvice},
      {"overview", RenderOverview},
  });
  return kFormats;
}

}  // namespace proflint
