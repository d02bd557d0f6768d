#include "engine/report/prediction.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/print/json_writer.h"
#include "engine/print/page.h"
#include "engine/report/wording.h"

namespace proflint {
namespace {

// A smaller part of the step is not worth a line or a word.
constexpr double kVisibleShare = 0.001;

std::string PredictedStepText(const Prediction& prediction) {
  const double change_ns = prediction.predicted_ns - prediction.step_ns;
  const std::string now = FormatDuration(prediction.step_ns),
                    then = FormatDuration(prediction.predicted_ns);
  if (prediction.matches.empty())
    return fmt::format("The step takes {}, and replays as {}.", now, then);
  if (std::abs(change_ns) <= kVisibleShare * prediction.step_ns)
    return fmt::format("The step would still take {}.", now);
  return fmt::format("The step would go from {} to {}, which is {} ({}) {}.", now, then,
                     FormatDuration(std::abs(change_ns)),
                     FormatPercent(std::abs(change_ns) / prediction.step_ns),
                     change_ns < 0 ? "less" : "more");
}

std::string MatchText(const Prediction::Match& match) {
  const std::string calls = FormatCount(match.events);
  std::string text =
      fmt::format("{}: {}. A step has {} {}", match.edit.pattern,
                  match.edit.factor ? fmt::format("takes {:g} times as long", *match.edit.factor)
                                    : "its waits for the device are dropped",
                  calls, calls == "1" ? "call" : "calls");
  if (match.host_ns > 0) text += ", " + FormatDuration(match.host_ns) + " on the host";
  if (match.device_ns > 0) text += ", " + FormatDuration(match.device_ns) + " on the device";
  return text + ".";
}

TextTable MovedCauses(const Prediction& prediction) {
  TextTable table = {{{"cause", "recorded", "predicted"}}, {false, true, true}};
  for (size_t cause = 1; cause < kCauseCount; ++cause) {
    const double before_ns = prediction.before.shares[cause] * prediction.step_ns;
    const double after_ns = prediction.after.shares[cause] * prediction.predicted_ns;
    if (std::max(before_ns, after_ns) <= kVisibleShare * prediction.step_ns) continue;
    std::string name(NameOf(static_cast<Cause>(cause)));
    std::ranges::replace(name, '_', ' ');
    table.rows.push_back({name, FormatDuration(before_ns), FormatDuration(after_ns)});
  }
  return table;
}

std::optional<double> Milliseconds(std::optional<double> time_ns) {
  return time_ns ? std::optional(std::round(*time_ns) / 1e6) : std::nullopt;
}

void WriteBreakdown(JsonWriter& json, std::string_view key, const Bound& bound, double step_ns) {
  json.Object(key);
  for (size_t cause = 1; cause < kCauseCount; ++cause) {
    json.Set(NameOf(static_cast<Cause>(cause)), Milliseconds(bound.shares[cause] * step_ns));
  }
  json.End();
}

}  // namespace

std::string PredictionText(const Prediction& prediction, const Destination& destination) {
  Page page(destination);
  std::string text = PredictedStepText(prediction);
  if (const std::string_view limit = LimitText(prediction.after.bottleneck); !limit.empty()) {
    const bool moves = prediction.after.bottleneck != prediction.before.bottleneck;
    text += fmt::format(" The limit {} {}.", moves ? "is then" : "is", limit);
  }
  page.Paragraph("", text, Ink::kBold);
  if (!prediction.doubt.empty()) {
    page.Paragraph("", "Do not trust this prediction: " + prediction.doubt + ".", Ink::kYellow);
  }
  page.Gap();
  for (const Prediction::Match& match : prediction.matches) page.Paragraph("  ", MatchText(match));
  page.Gap();
  if (const TextTable causes = MovedCauses(prediction); causes.rows.size() > 1)
    page.Tables({&causes, 1}, 2, false);
  page.Gap();
  if (prediction.no_straggler_ns) {
    page.Paragraph("", fmt::format("With no rank waiting for a slower one, the step would take {}.",
                                   FormatDuration(*prediction.no_straggler_ns)));
  }
  if (prediction.overlapped_ns) {
    page.Paragraph("", fmt::format("With all communication overlapped, the step would take {}.",
                                   FormatDuration(*prediction.overlapped_ns)));
  }
  for (const std::string& note : prediction.notes) page.Paragraph("", note);
  page.Paragraph(
      "",
      fmt::format("Replayed {}{}.", Counted(prediction.steps, "steady step"),
                  prediction.ranks > 1 ? " on " + Counted(prediction.ranks, "rank") : ""),
      Ink::kDim);
  return std::move(page).Finish();
}

std::string PredictionJson(const Prediction& prediction) {
  JsonWriter json(2);
  json.Object().Set("step_ms", Milliseconds(prediction.step_ns));
  json.Set("predicted_step_ms", Milliseconds(prediction.predicted_ns));
  json.Set("trusted", prediction.doubt.empty()).SetOrNull("doubt", prediction.doubt);
  json.SetOrNull("bottleneck", NameOf(prediction.before.bottleneck));
  json.SetOrNull("predicted_bottleneck", NameOf(prediction.after.bottleneck));
  WriteBreakdown(json, "breakdown_ms", prediction.before, prediction.step_ns);
  WriteBreakdown(json, "predicted_breakdown_ms", prediction.after, prediction.predicted_ns);
  json.Set("no_straggler_step_ms", Milliseconds(prediction.no_straggler_ns));
  json.Set("overlapped_step_ms", Milliseconds(prediction.overlapped_ns));
  return json.Set("notes", prediction.notes).End().Take();
}

}  // namespace proflint
