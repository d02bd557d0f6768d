#include "engine/report/formats.h"

#include <array>

#include "engine/base/status.h"
#include "engine/model/hide_home.h"
#include "engine/report/renderers.h"
#include "engine/report/trace.h"

namespace proflint {

absl::Status ReportFormat::Write(const Report& report, const Destination& destination,
                                 const Sink& sink) const {
  const Report shown = WithHomeHidden(report);
  if (streamer_ != nullptr) return streamer_(shown, sink);
  ASSIGN_OR_RETURN(const std::string content, renderer_(shown, destination));
  return sink(content);
}

absl::StatusOr<std::string> ReportFormat::Render(const Report& report,
                                                 const Destination& destination) const {
  std::string content;
  RETURN_IF_ERROR(Write(report, destination, [&](std::string_view text) {
    content += text;
    return absl::OkStatus();
  }));
  return content;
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
      {"trace", StreamTrace},
  });
  return kFormats;
}

}  // namespace proflint
