#include <algorithm>

#include "engine/report/message_encoding.h"
#include "engine/report/outcome.h"
#include "engine/report/renderers.h"
#include "engine/report/wording.h"
#include "proto/tensorflow/advice.pb.h"

namespace proflint {

Rendered RenderAdvice(const Report& report, const Destination& destination) {
  tensorflow::tfprof::AdviceProto advice;
  const auto checker = [&advice](const std::string& key, const std::string& rule) {
    return &(*advice.mutable_checkers())[key.empty() ? rule : key];
  };
  // As in tfprof, a checker that ran has its key even when it has nothing to say.
  for (const RuleStamp& rule : report.rules) checker(rule.advice_key, rule.id);
  for (const Finding& finding : report.advice.findings) {
    checker(finding.advice_key, finding.rule)->add_reports(FullText(report, finding));
    // Folding must not leave one of tfprof's checkers silent.
    for (const Symptom& symptom : finding.symptoms) {
      const auto rule = std::ranges::find(report.rules, symptom.rule, &RuleStamp::id);
      if (rule == report.rules.end() || rule->advice_key.empty() || rule->advice_key == rule->id)
        continue;
      checker(rule->advice_key, rule->id)->add_reports(symptom.message);
    }
  }
  if (report.comparison) checker("Baseline", "")->add_reports(OutcomeText(report));
  return EncodeMessage(advice, destination.path);
}

}  // namespace proflint
