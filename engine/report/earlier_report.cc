#include "engine/report/earlier_report.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_replace.h"
#include "engine/model/marked_trace.h"
#include "proto/tensorflow/advice.pb.h"
#include "proto/tensorflow/overview_page.pb.h"

namespace proflint {
namespace {

// How each report starts. When a format's start changes, keep the old one: such files stay around.
constexpr auto kStarts = std::to_array<const char*>({
    // text: "FILE: PyTorch, 5 steady steps of 120 ms", which may be wrapped; and that of `diff`.
    R"((.+\n)*.*:\s[\w ]+,\s(.+\n){0,4}.*)"
    R"((steps?\sof\s[\d.]+\s[num]?s|as\sone\sstep|no\stimed\ssteps)\n\n)",
    R"((.+\n)+  step  [\d.]+ [num]?s -> )",
    // `diff` where a run has no step to show.
    R"(Neither\srun\shas\ssteps,|This\srun\scannot\sbe\scompared\s)",
    // history, as text and as JSON
    R"((.+\n)*.*:\s[\d,]+\sruns?\sof\s)",
    R"(\{\n  "schema": \d+,\n  "summary": .*\n  "runs": )",
    // json
    R"(\{\n  "schema": \d+,(\n.*){0,8}\n  "verdict": )",
    R"(\{\n  "schema": \d+,\n  "error": .*\n  "diagnostics": )",
    // markdown
    R"(## proflint(: | diff\n))",
    // html
    R"(<!DOCTYPE html>\n(<.*>\n){0,8}<title>proflint</title>)",
    // sarif
    R"(\{\n  "\$schema": "\S*sarif\S*",(\n.*){1,8}"name": "proflint")",
    // junit
    R"(<\?xml .*\n<testsuites name="proflint")",
    // github
    R"(::(error|warning|notice) (file=.*,)?title=)",
    // gitlab
    R"(\[(\]\n$|\n  \{\n    "type": "issue",\n    "check_name": ))",
    // advice. All of the text counts, since tfprof's advisor options start alike.
    R"((checkers \{\n  key: .*\n  value \{\n(    reports: .*\n)*  \}\n\}\n)+$)",
    R"(\{(\}\n$|\n "checkers": \{\n))",
    // overview
    R"(input_analysis \{\n|\{\n "input_analysis": \{\n)",
    // tfprof's views, and its advice.
    R"((warning: .*\n\n)?Doc:\n(scope|graph|code|op): )",
    R"(\n\w+Checker:\n)",
});

bool StartsLike(std::string_view content, const char* pattern) {
  return RE2(pattern, RE2::Latin1)
      .Match({content.data(), content.size()}, 0, content.size(), RE2::ANCHOR_START, nullptr, 0);
}

// One message often parses as another, but only by leaving fields unknown.
bool IsExactly(google::protobuf::Message& message, std::string_view content) {
  if (!message.ParseFromArray(content.data(), static_cast<int>(content.size()))) return false;
  message.DiscardUnknownFields();
  return message.ByteSizeLong() == content.size();
}

bool IsBinaryAdvice(std::string_view content) {
  tensorflow::tfprof::AdviceProto advice;
  return StartsLike(content, R"((?s)\x0a[\x80-\xff]*.\x0a.[ -~]+\x12)") &&
         IsExactly(advice, content);
}

bool IsBinaryOverview(std::string_view content) {
  tensorflow::profiler::OverviewPage page;
  return content.starts_with('\x12') && IsExactly(page, content) && page.has_analysis() &&
         page.has_run_environment();
}

}  // namespace

bool IsEarlierReport(std::string_view content) {
  if (content.starts_with(kMarkedTraceStart)) return true;
  // A checkout may have changed the line ends.
  const std::string text = absl::StrReplaceAll({content.data(), content.size()}, {{"\r\n", "\n"}});
  return std::ranges::any_of(kStarts, [&](auto start) { return StartsLike(text, start); }) ||
         IsBinaryAdvice(content) || IsBinaryOverview(content);
}

}  // namespace proflint
