// The overview page's words: verdicts, tips and diagnostics.

#include "engine/report/overview_page.h"

#include <fmt/core.h>

#include <set>

#include <algorithm>
#include <tuple>
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/print/markup.h"
#include "engine/report/message_encoding.h"
#include "engine/report/outcome.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"

namespace proflint {
namespace overview {
namespace {

std::string Html(std::string_view text) {
  return absl::StrReplaceAll(EscapeXml(PlainLines(text)), {{"\n", "<br>"}});
}

// Of level "no" if there is none.
OverviewVerdict VerdictOn(const Report& report, std::string_view field) {
  const std::vector<OverviewVerdict>& verdicts = report.advice.verdicts;
  const auto found = std::ranges::find(verdicts, field, &OverviewVerdict::field);
  return found != verdicts.end() ? *found : OverviewVerdict{.level = "no"};
}

std::string WithFix(const OverviewVerdict& verdict) {
  return verdict.statement + "\n" + verdict.fix;
}

pb::BottleneckAnalysis Bottlenecks(const Report& report,
                                   const pb::InputPipelineAnalysisResult& steps) {
  const OverviewVerdict input = VerdictOn(report, "input");
  const OverviewVerdict launch = VerdictOn(report, "kernel_launch");
  const OverviewVerdict other = VerdictOn(report, "all_other");
  const OverviewVerdict collectives = VerdictOn(report, "device_collectives");
  pb::BottleneckAnalysis all;
  const auto conclude = [&](std::string_view classification, std::string_view statement) {
    all.set_input_classification(std::string(classification));
    all.set_input_statement(std::string(statement));
  };
  if (report.job.steady_steps == 0) {
    conclude("unknown", "The profile holds no step to judge.");
  } else if (input.level != "no") {
    conclude(input.level == "high" ? "host" : "both", OneLine(WithFix(input)));
  } else if (AnyRankSays(report, "device_time_unknown")) {
    conclude("unknown", "An accelerator ran, but its work was not traced.");
  } else if (other.level == "high") {
    conclude("both",
             "No wait for input shows, but much of the step lies outside any operator, which can "
             "hide one.");
  } else {
    conclude("device", "The step does not wait for its input pipeline enough to matter.");
  }
  all.set_kernel_launch_classification(launch.level);
  all.set_kernel_launch_statement(OneLine(WithFix(launch)));
  all.set_all_other_classification(other.level);
  all.set_all_other_statement(OneLine(WithFix(other)));
  all.set_device_collectives_classification(collectives.level);
  all.set_device_collectives_statement(OneLine(WithFix(collectives)));
  all.set_input_percent(steps.input_percent());
  all.set_output_percent(steps.output_percent());
  all.set_idle_percent(steps.idle_percent());
  all.set_compute_percent(steps.compute_percent());
  return all;
}

pb::OverviewPageTip& AddTipFor(std::string_view rule, pb::OverviewPageRecommendation& advice) {
  static const std::set<std::string_view> on_device = {"comm",      "compute", "graph",   "memory",
                                                       "precision", "tfprof",  "transfer"};
  const std::string_view family = rule.substr(0, rule.find('/'));
  if (family == "input") return *advice.add_input_tips();
  if (family == "inference") return *advice.add_inference_tips();
  if (family == "profile") return *advice.add_faq_tips();
  return on_device.contains(family) ? *advice.add_device_tips() : *advice.add_host_tips();
}

void AddTips(const Report& report, pb::OverviewPageRecommendation& advice) {
  for (const Finding& finding : report.advice.findings) {
    AddTipFor(finding.rule, advice).set_link(Html(finding.rule + ": " + FullText(report, finding)));
  }
  if (const std::string& guide = report.job.guide; !guide.empty()) {
    advice.add_documentation_tips()->set_link(
        fmt::format(R"(<a href="{0}" target="_blank">{0}</a>)", guide));
  }
  if (!report.advice.findings.empty()) {
    advice.add_documentation_tips()->set_link(
        Html("proflint rules explain " + report.advice.findings.front().rule));
  }
}

pb::OverviewPageRecommendation Recommendation(const Report& report,
                                              const pb::BottleneckAnalysis& bottlenecks) {
  pb::GenericRecommendation generic;
  generic.set_kernel_launch_bottleneck(bottlenecks.kernel_launch_classification());
  generic.set_kernel_launch_statement(bottlenecks.kernel_launch_statement());
  generic.set_all_other_bottleneck(bottlenecks.all_other_classification());
  generic.set_all_other_statement(bottlenecks.all_other_statement());
  generic.set_device_collectives_bottleneck(bottlenecks.device_collectives_classification());
  generic.set_device_collectives_statement(bottlenecks.device_collectives_statement());
  generic.set_precision_statement(OneLine(WithFix(VerdictOn(report, "precision"))));

  pb::OverviewPageRecommendation advice;
  std::ignore = advice.mutable_recommendation()->PackFrom(generic);
  advice.set_bottleneck(bottlenecks.input_classification());
  advice.set_statement(bottlenecks.input_statement());
  advice.set_output_statement(OneLine(WithFix(VerdictOn(report, "output"))));
  advice.set_tf_function_statement_html(Html(WithFix(VerdictOn(report, "tf_function"))));
  advice.set_eager_statement_html(Html(WithFix(VerdictOn(report, "eager"))));
  advice.set_outside_compilation_statement_html(
      Html(WithFix(VerdictOn(report, "outside_compilation"))));
  AddTips(report, advice);
  return advice;
}

pb::Diagnostics DiagnosticsOf(const Report& report) {
  pb::Diagnostics all;
  for (const auto& [severity, message] : report.advice.diagnostics) {
    (severity == Severity::kError     ? *all.add_errors()
     : severity == Severity::kWarning ? *all.add_warnings()
                                      : *all.add_info()) = Printable(message);
  }
  if (report.job.steps == 0) all.add_warnings("The profile holds no steps.");
  if (report.job.steady_steps < report.job.steps) {
    all.add_info(fmt::format("Step figures cover all {}; verdicts rest on the {} steady.",
                             Counted(report.job.steps, "step"), report.job.steady_steps));
  }
  for (const auto& [rule, reason] : report.advice.skipped) {
    all.add_info(Printable(fmt::format("skipped {}: {}", rule, reason)));
  }
  return all;
}

}  // namespace

pb::OverviewPage BuildPage(const Report& report) {
  pb::OverviewPage page;
  *page.mutable_run_environment() = RunEnvironment(report);
  *page.mutable_diagnostics() = DiagnosticsOf(report);
  if (report.job.workload != Workload::kTraining) {
    *page.mutable_inference_latency() = InferenceLatency(report);
  }

  pb::OverviewPageAnalysis& analysis = *page.mutable_analysis() = Analysis(report);
  const std::vector<Finding>& findings = report.advice.findings;
  const bool red = report.comparison
                       ? !Passes(report)
                       : !findings.empty() && findings.front().severity == Severity::kError;
  analysis.set_remark_text(
      Printable(Verdict(report) + (report.comparison ? " " + OutcomeText(report) : "")));
  analysis.set_remark_color(red ? "red" : "black");

  pb::InputPipelineAnalysisResult& input = *page.mutable_input_analysis() = InputAnalysis(report);
  const pb::BottleneckAnalysis bottlenecks = Bottlenecks(report, input);
  *page.mutable_recommendation() = Recommendation(report, bottlenecks);
  *input.mutable_diagnostics() = page.diagnostics();
  pb::InputPipelineAnalysisRecommendation& advice = *input.mutable_recommendation();
  std::ignore = advice.mutable_bottleneck_analysis()->PackFrom(bottlenecks);
  advice.set_summary_next_step(OneLine(VerdictOn(report, "input").fix));
  for (const pb::OverviewPageTip& tip : page.recommendation().input_tips())
    advice.add_details(tip.link());
  return page;
}

}  // namespace overview

Rendered RenderOverview(const Report& report, const Destination& destination) {
  return EncodeMessage(overview::BuildPage(report), destination.path);
}

}  // namespace proflint
