// Any short text, through the parsers of names, paths, quantities, options, SQL mistakes and
// Python.

#include "absl/strings/str_split.h"
#include "engine/advisor/python_outline.h"
#include "engine/base/home_paths.h"
#include "engine/base/places.h"
#include "engine/base/text.h"
#include "engine/host/plugin_results.h"
#include "engine/io/encoding.h"
#include "engine/model/arguments.h"
#include "engine/names/short_names.h"
#include "engine/readers/file_names.h"
#include "engine/report/earlier_report.h"
#include "engine/sql/database.h"
#include "engine/tfprof/options.h"
#include "engine/views/views.h"
#include "tests/fuzz/harness.h"

namespace proflint::fuzz {
namespace {

void AsName(std::string_view text) {
  KernelNamer(BuiltInNames()).ShortName(text);
  BuiltInNames().Of(static_cast<Kind>(text.size() % KindNames().size()), text);
  ReadablePath(text);
  Arguments(text).size();
  SplitTypes(text);
  Require(IsValidUtf8(Shorten(Printable(ToValidUtf8(text)), 20)), "printed text is UTF-8");
}

void AsPath(std::string_view text) {
  const std::string hidden = WithoutHome(text);
  Require(WithoutHome(hidden) == hidden, "a home folder is hidden at once", hidden);
  MatchesInAnyHome(std::string(text.substr(text.size() / 2)), hidden);
  ExtensionOf(WithoutPacking(text));
  StemOf(text);
  NaturalLess(text, text.substr(text.size() / 2));
  WithoutNumbers(text);
  TimeInName(text);
  AroundTime(text);
  DateInName(text);
  RankInName(text);
  StepInName(text);
}

void AsTyped(std::string_view text) {
  ParseDuration(text);
  ParseBytes(text);
  ParsePercent(text);
  static const std::vector<std::string> names = tfprof::OptionNames();
  tfprof::Options options;
  if (tfprof::SetOption(options, names[text.size() % names.size()], text).ok()) {
    tfprof::Validate(options).IgnoreError();
  }
  tfprof::ParseOutput(text).IgnoreError();
  static Database database(EmptyViews());
  database.Describe(text).IgnoreError();
}

void AsPython(const std::string& source) {
  const std::vector<std::string> lines = absl::StrSplit(source, '\n');
  const PythonOutline outline(lines);
  for (int line = 0; line <= std::ssize(lines) + 1; ++line) {
    outline.IsInDefinition(line);
    outline.StatementAt(line);
  }
  for (const PythonOutline::Definition& each : outline.Named("forward")) {
    Require(1 <= each.first && each.first <= each.head && each.head <= each.last &&
                each.last <= std::ssize(lines),
            "a function lies within its file");
  }
}

void AsFile(const std::string& bytes) {
  DecodeText(bytes);
  IsEarlierReport(bytes);
  DecodeOutcome(bytes);
  DecodeDescription(bytes);
}

}  // namespace
}  // namespace proflint::fuzz

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace fuzz = proflint::fuzz;
  if (size > 1024) return -1;
  const std::string_view text = fuzz::Bytes(data, size);
  fuzz::AsName(text);
  fuzz::AsPath(text);
  fuzz::AsTyped(text);
  fuzz::AsPython(std::string(text));
  fuzz::AsFile(std::string(text));
  return 0;
}
