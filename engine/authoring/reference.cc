#include "engine/authoring/reference.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/print/json_writer.h"
#include "engine/print/layout.h"
#include "engine/print/markup.h"
#include "engine/print/page.h"
#include "engine/print/words.h"
#include "engine/rules/gates.h"

namespace proflint {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

std::string SeverityInShort(const Rule& rule) {
  const std::optional<Severity> fixed =
      rule.configured.fixed ? rule.configured.fixed : rule.severity.fixed;
  return std::string(fixed ? NameOf(*fixed) : "auto");
}

std::string SeverityInFull(const Rule& rule) {
  if (const std::string fixed = SeverityInShort(rule); fixed != "auto") return fixed;
  std::string text = "follows the saving";
  if (const auto least = rule.configured.least ? rule.configured.least : rule.severity.least) {
    text += fmt::format(", at least {}", NameOf(*least));
  }
  if (const auto most = rule.configured.most ? rule.configured.most : rule.severity.most) {
    text += fmt::format(", at most {}", NameOf(*most));
  }
  return text;
}

Facts FactsOf(const Rule& rule) {
  const std::string runs = IsBudget(rule) ? "when proflint.yaml sets this budget"
                           : !rule.enabled
                               ? "only with --select " + (rule.pack.empty() ? rule.id : rule.pack)
                           : rule.job_scope ? "once, on the summaries of all ranks"
                                            : "";
  Facts facts = {{"Severity", SeverityInFull(rule)},
                 {"Runs", runs},
                 {"Formats", absl::StrJoin(rule.formats, ", ")},
                 {"Needs", absl::StrJoin(rule.needs, ", ")},
                 {"Folds in", absl::StrJoin(rule.folds, ", ")}};
  std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
  return facts;
}

// A budget's parameters come from `budgets`, and cannot be set otherwise.
std::span<const Parameter> ParametersOf(const Rule& rule) {
  return IsBudget(rule) ? std::span<const Parameter>() : rule.parameters;
}

// The text with its parameters filled in, and `<name>` for what only a finding knows.
std::string Generic(const std::string& text, const Rule& rule) {
  Row values;
  for (const Placeholder& each : FindPlaceholders(text)) {
    if (FindParameter(ParametersOf(rule), each.name) != nullptr) continue;
    values.push_back({std::string(each.name), fmt::format("<{}>", each.name)});
  }
  std::vector<std::string> missing;
  return FillPlaceholders(text, values, rule.parameters, missing);
}

// What lies between backquotes is code, and stays so.
std::string Escaped(std::string_view text) {
  std::string escaped;
  for (;;) {
    const size_t opening = text.find('`');
    const size_t closing = opening == text.npos ? opening : text.find('`', opening + 1);
    if (closing == text.npos) return escaped + EscapeMarkdown(text);
    escaped.append(EscapeMarkdown(text.substr(0, opening)))
        .append(text, opening, closing + 1 - opening);
    text.remove_prefix(closing + 1);
  }
}

std::string MarkdownOf(const Rule& rule) {
  std::string markdown =
      fmt::format("## {}\n\n**{}**\n\n", rule.id, Escaped(OneLine(rule.summary)));
  markdown += MarkdownBlocks(rule.why, Escaped);
  for (const auto& [name, value] : FactsOf(rule)) {
    markdown += fmt::format("- {}: {}\n", name, Escaped(value));
  }
  markdown += "\n";
  if (!ParametersOf(rule).empty()) markdown += "| Parameter | Default | Meaning |\n|---|---|---|\n";
  for (const auto& [name, quantity, doc, node] : ParametersOf(rule)) {
    markdown += fmt::format("| `{}` | {} | {} |\n", name, Escaped(Printable(quantity.written)),
                            Escaped(OneLine(doc)));
  }
  if (!ParametersOf(rule).empty()) markdown += "\n";
  for (const auto& [keys, wording] : Leaves(rule.fix)) {
    const std::string fix = MarkdownBlocks(Generic(wording->text, rule), Escaped);
    markdown += keys.empty() ? "**Fix.**" : fmt::format("**Fix ({}).**", Escaped(OneLine(keys)));
    markdown += (fix.starts_with("```") ? "\n\n" : " ") + fix;
  }
  return markdown;
}

// Where a rule comes from, and what the configuration has made of it.
struct Standing {
  Standing(const Rule& rule, const RuleBook& book) {
    if (!rule.built_in) defined_at = Printable(rule.node->Place());
    Add(rule);
    for (const Rule* each : book.selected()) {
      if (each->id != rule.id) continue;
      on = true;
      Add(*each);  // A budget runs as a copy of its rule.
    }
  }
  void Add(const Rule& rule) {
    for (const YamlNode* node : rule.overridden_by) {
      const std::string place = Printable(node->Place());
      if (std::ranges::count(set_at, place) == 0) set_at.push_back(place);
    }
  }

  bool on = false;
  std::string defined_at;
  std::vector<std::string> set_at;
};

}  // namespace

std::string ListRules(const RuleBook& book, size_t width) {
  Grid grid;
  std::vector<Standing> standings;
  for (const auto& [id, rule] : book.rules()) {
    const bool on = standings.emplace_back(rule, book).on;
    grid.AddRow({id, on ? SeverityInShort(rule) : "off", OneLine(rule.summary)});
  }
  constexpr size_t kLinesOfSummary = 4;
  grid.FitTo(width, kLinesOfSummary);
  std::string text;
  auto standing = standings.begin();
  for (const std::string& line : grid.TakeLines()) {
    text += line + "\n";
    if (!standing->defined_at.empty()) text += "    defined at " + standing->defined_at + "\n";
    for (const std::string& place : standing++->set_at) text += "    changed at " + place + "\n";
  }
  return text;
}

std::string ListRulesAsJson(const RuleBook& book) {
  JsonWriter json(2);
  json.Object().Array("rules");
  for (const auto& [id, rule] : book.rules()) {
    const Standing standing(rule, book);
    json.Object().Set("id", id).Set("summary", OneLine(rule.summary));
    json.Set("severity", SeverityInShort(rule)).Set("enabled", standing.on);
    json.Set("required", standing.on && rule.required);
    json.SetOrNull("defined_at", standing.defined_at).Set("changed_at", standing.set_at);
    json.Object("params");
    for (const Parameter& each : ParametersOf(rule)) json.Set(each.name, each.quantity.written);
    json.End().End();
  }
  return json.End().End().Take();
}

std::string ExplainRule(const Rule& rule, const Destination& destination) {
  Page page(destination);
  page.Heading(BriefText(rule.id, rule.summary));
  page.Gap();
  page.Paragraph("  ", rule.why);
  page.Gap();
  for (const auto& [name, value] : FactsOf(rule)) page.Paragraph("  ", BriefText(name, value));
  if (!rule.built_in) page.Paragraph("  ", "Defined at: " + rule.node->Place());
  if (!ParametersOf(rule).empty()) page.Heading("Parameters");
  for (const auto& [name, quantity, doc, node] : ParametersOf(rule)) {
    page.Paragraph("  ", fmt::format("{}: {}", name, Printable(quantity.written)));
    page.Paragraph("      ", doc);
  }
  for (const auto& [keys, wording] : Leaves(rule.fix)) {
    page.Heading(keys.empty() ? "Fix" : fmt::format("Fix ({})", keys));
    page.Paragraph("  ", Generic(wording->text, rule));
  }
  return std::move(page).Finish();
}

std::string RuleReference(const RuleBook& book) {
  std::string markdown =
      "# Rules\n\n"
      "<!-- Generated: proflint rules list --format markdown > docs/rules.md -->\n\n"
      "`proflint rules explain ID` prints the same for one rule. "
      "[Configuration](configuration.md) says how to\nchange parameters and severities. "
      "A severity that follows the saving is an error from 20% of the step,\n"
      "a warning from 5% and a note from 1%.\n\n"
      "| Rule | Finds |\n|---|---|\n";
  for (const auto& [id, rule] : book.rules()) {
    markdown +=
        fmt::format("| [{}](#{}) | {} |\n", id, absl::StrReplaceAll(id, {{"/", ""}, {".", ""}}),
                    Escaped(OneLine(rule.summary)));
  }
  markdown += "\n";
  for (const auto& [id, rule] : book.rules()) markdown += MarkdownOf(rule);
  markdown.pop_back();
  return markdown;
}

}  // namespace proflint
