#include "engine/rules/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "engine/base/status.h"
#include "engine/model/vocabulary.h"

namespace proflint {
namespace {

using enum ParameterType;

constexpr auto kConfigNames = std::to_array<std::string_view>({"proflint.yaml", "proflint.yml"});

struct BudgetKind {
  std::string_view key;
  std::string_view rule;
  ParameterType type;
  bool by_name = false;  // A map of names to limits, which may also be shares of the step.
};

constexpr auto kBudgetKinds = std::to_array<BudgetKind>({
    {"step_time", "budget/step-time", kDuration},
    {"causes", "budget/cause", kDuration, true},
    {"ops", "budget/op", kDuration, true},
    {"ranges", "budget/range", kDuration, true},
    {"peak_memory", "budget/peak-memory", kBytes},
    {"parameters", "budget/parameters", kNumber},
    {"float_ops", "budget/float-ops", kNumber},
    {"launches", "budget/launches", kNumber},
    {"syncs", "budget/syncs", kNumber},
    {"recompiles", "budget/recompiles", kNumber},
    {"graph_breaks", "budget/graph-breaks", kNumber},
});

Quantity ReadLimit(const YamlNode& node, ParameterType type, YamlReader& reader) {
  const absl::StatusOr<Quantity> limit = ParseQuantity(node, type);
  reader.Update(limit.status());
  if (limit.ok() && AsNumber(limit->value) < 0) reader.Fail(node, "a limit cannot be negative");
  return limit.value_or(Quantity());
}

std::string ReadCause(const YamlNode& key, YamlReader& reader) {
  std::vector<std::string> causes;
  for (const PooledString& name : CauseNames().subspan(1)) causes.emplace_back(name.data);
  return reader.Choice(&key, "a cause", causes);
}

// A key with nothing after it has lost its caps, to a template or to their indentation.
void RequireCaps(const YamlNode& value, std::string_view key, YamlReader& reader) {
  if (!value.is_null()) return;
  reader.Fail(value, fmt::format("\"{}\" sets no budget", key),
              "indent the budgets under it, or take the key out");
}

void ReadBudgets(const YamlNode& map, std::vector<BudgetCap>& budgets, YamlReader& reader) {
  RequireCaps(map, "budgets", reader);
  std::vector<std::string_view> keys;
  keys.reserve(kBudgetKinds.size());
  for (const BudgetKind& kind : kBudgetKinds) keys.push_back(kind.key);
  reader.Keys(map, "budgets", keys);
  for (const BudgetKind& kind : kBudgetKinds) {
    const YamlNode* node = map.Find(kind.key);
    if (node == nullptr) continue;
    if (!kind.by_name) {
      budgets.push_back({std::string(kind.rule), "", ReadLimit(*node, kind.type, reader)});
      continue;
    }
    RequireCaps(*node, kind.key, reader);
    for (const auto& [name, limit] : reader.Entries(node)) {
      if (name->text.empty()) reader.Fail(*name, "expected a name");
      budgets.push_back(
          {std::string(kind.rule), kind.key == "causes" ? ReadCause(*name, reader) : name->text,
           ReadLimit(*limit, limit->text.ends_with('%') ? kPercent : kind.type, reader)});
    }
  }
}

void ReadLimits(const YamlNode& map, CheckerLimits& limits, YamlReader& reader) {
  reader.Keys(map, "limits", {"query_time", "query_memory", "plugin_time", "plugin_memory"});
  const auto read = [&](std::string_view key, ParameterType type, int64_t& limit) {
    const YamlNode* node = map.Find(key);
    if (node == nullptr) return;
    const Value value = ReadLimit(*node, type, reader).value;
    if (const auto* number = std::get_if<int64_t>(&value)) limit = *number;
    if (limit == 0) reader.Fail(*node, "a limit must be above 0");
  };
  read("query_time", kDuration, limits.query.time_ns);
  read("query_memory", kBytes, limits.query.memory_bytes);
  read("plugin_time", kDuration, limits.plugin.time_ns);
  read("plugin_memory", kBytes, limits.plugin.memory_bytes);
}

Suppression ReadSuppression(const YamlNode& node, YamlReader& reader) {
  constexpr std::string_view kWhat = "a suppression";
  reader.Keys(node, kWhat, {"rule", "subject", "file", "scope", "reason"});
  const YamlNode* rule = reader.Required(node, kWhat, "rule");
  reader.Text(rule);
  return {rule, reader.Text(node.Find("subject")), reader.Text(node.Find("file")),
          reader.Text(node.Find("scope")), reader.Text(reader.Required(node, kWhat, "reason"))};
}

void ReadDocument(const YamlNode& document, Config& config, YamlReader& reader) {
  reader.Keys(document, "the configuration",
              {"packs", "plugins", "select", "ignore", "overrides", "suppress", "budgets", "limits",
               "rules", "names"});
  const auto read_words = [&](std::string_view key, std::vector<const YamlNode*>& words) {
    for (const YamlNode* item : reader.Items(document.Find(key))) {
      if (reader.Text(item).empty()) reader.Fail(*item, "expected a name or a path");
      words.push_back(item);
    }
  };
  read_words("packs", config.packs);
  read_words("plugins", config.plugins);
  read_words("select", config.select);
  read_words("ignore", config.ignore);
  for (const YamlNode::Entry& entry : reader.Entries(document.Find("overrides"))) {
    config.overrides.push_back(entry);
  }
  for (const YamlNode* item : reader.Items(document.Find("suppress"))) {
    config.suppressions.push_back(ReadSuppression(*item, reader));
  }
  if (const YamlNode* map = document.Find("budgets")) ReadBudgets(*map, config.budgets, reader);
  if (const YamlNode* map = document.Find("limits"); map != nullptr && !map->is_null()) {
    ReadLimits(*map, config.limits, reader);
  }
}

}  // namespace

absl::StatusOr<Config> ParseConfig(const YamlFile& file) {
  Config config;
  std::vector<NameEntry> names;
  std::set<std::pair<std::string, std::string>> budgeted;
  for (const YamlNode* document : file.documents) {
    YamlReader reader;
    const size_t known_budgets = config.budgets.size();
    ReadDocument(*document, config, reader);
    ReadNameEntries(document->Find("names"), names, reader);
    RETURN_IF_ERROR(reader.status());
    for (const BudgetCap& budget : std::span(config.budgets).subspan(known_budgets)) {
      if (budgeted.emplace(budget.rule, budget.name).second) continue;
      return document->Find("budgets")->Error(fmt::format("{} is set twice", budget.rule));
    }
    ASSIGN_OR_RETURN(const std::vector<Rule> rules, ParseRules(document->Find("rules")));
    config.rules.insert(config.rules.end(), rules.begin(), rules.end());
  }
  config.names = NamesInUse(std::move(names));
  return config;
}

absl::StatusOr<NamesInUse> ReadTeamNames(std::string path) {
  if (path.empty()) {
    ASSIGN_OR_RETURN(path, DiscoverConfig());
  }
  if (path.empty()) return NamesInUse();
  ASSIGN_OR_RETURN(const std::unique_ptr<YamlFile> file, ReadYaml(path));
  ASSIGN_OR_RETURN(const Config config, ParseConfig(*file));
  return config.names;
}

bool IsConfigFileName(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::find(kConfigNames.begin(), kConfigNames.end(), name) != kConfigNames.end();
}

absl::StatusOr<std::string> DiscoverConfig() {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path start = fs::current_path(error);
  for (fs::path folder = start; !folder.empty(); folder = folder.parent_path()) {
    std::vector<std::string> found;
    for (const std::string_view name : kConfigNames) {
      // A broken link is found too, so that it is an error and not a gate that stops gating.
      const fs::file_status status = fs::symlink_status(folder / name, error);
      if (fs::exists(status)) found.push_back((folder / name).lexically_relative(start));
    }
    if (found.size() == 1) return found.front();
    if (found.size() > 1) {
      return ErrorWithHelp(fmt::format("{} and {} are both configurations", found[0], found[1]),
                           "merge them into one, or name one with --config");
    }
    if (folder == folder.root_path()) break;
  }
  return "";
}

}  // namespace proflint
