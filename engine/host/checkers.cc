#include "engine/host/checkers.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <set>
#include <sstream>

#include "engine/base/parallel.h"
#include "engine/base/text.h"
#include "engine/host/host.h"
#include "engine/host/plugin_results.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

PluginDescription Describe(const std::string& path) {
  absl::StatusOr<PluginLibrary> library = LoadPluginLibrary(path);
  if (!library.ok()) return {.failure = std::string(library.status().message())};
  return {std::move(library->checkers), {}};
}

std::string DigestOfFile(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return std::to_string(StableHash(bytes.view()));
}

// The state of a third-party plugin's process, which outlives each of its rules.
class Guest {
 public:
  Guest(const std::string& path, const TableSource& tables, const SqlLimits& limits)
      : library_(LoadPluginLibrary(path)), workspace_(tables), database_(tables, limits) {}

  Outcome Check(const Rule& rule) {
    if (!library_.ok()) return {.failure = std::string(library_.status().message())};
    for (size_t index = 0; index < library_->checkers.size(); ++index) {
      if (library_->checkers[index].name != rule.checker) continue;
      return CallChecker(library_->entries[index], rule, workspace_, database_);
    }
    return {.failure = "it no longer has the checker " + rule.checker};
  }

 private:
  absl::StatusOr<PluginLibrary> library_;
  Workspace workspace_;
  Database database_;
};

}  // namespace

void Checkers::AddBuiltIn(const std::string& path) {
  absl::StatusOr<PluginLibrary> library = LoadPluginLibrary(path);
  if (!library.ok()) return Refuse(path, std::string(library.status().message()));
  Add({path, *std::move(library), false});
}

void Checkers::AddThirdParty(const std::string& path) {
  const absl::StatusOr<std::string> bytes =
      RunIsolated(1, [&](size_t) { return Encode(Describe(path)); }, limits_.plugin)[0];
  if (!bytes.ok()) return Refuse(path, std::string(bytes.status().message()));
  PluginDescription description = DecodeDescription(*bytes);
  if (description.failure) return Refuse(path, *description.failure);
  for (const CheckerInfo& checker : description.checkers) {
    for (const std::string& view : checker.views) {
      if (EmptyViews().Find(view) != nullptr) continue;
      return Refuse(path,
                    fmt::format("checker {} reads \"{}\", which is not a view of this proflint",
                                checker.name, view));
    }
  }
  Add({path, {std::move(description.checkers), {}}, true});
}

void Checkers::Add(Plugin plugin) {
  std::set<std::string> own;
  for (const CheckerInfo& checker : plugin.library.checkers) {
    const auto other = places_.find(checker.name);
    if (other == places_.end() && own.insert(checker.name).second) continue;
    return Refuse(plugin.path,
                  fmt::format("the checker {} is already registered by {}", checker.name,
                              other != places_.end() ? other->second.plugin->path : plugin.path));
  }
  if (plugin.library.digests.empty()) {
    plugin.library.digests.assign(plugin.library.checkers.size(), DigestOfFile(plugin.path));
  }
  const Plugin& added = plugins_.emplace_back(std::move(plugin));
  for (size_t index = 0; index < added.library.checkers.size(); ++index) {
    places_[added.library.checkers[index].name] = {&added, index};
  }
}

void Checkers::Refuse(const std::string& path, std::string_view cause) {
  failures_.push_back(
      {Severity::kError, Printable(fmt::format("plugin {} was not loaded: {}", path, cause))});
}

const CheckerInfo* Checkers::Find(const std::string& name) const {
  const auto found = places_.find(name);
  if (found == places_.end()) return nullptr;
  return &found->second.plugin->library.checkers[found->second.index];
}

std::vector<std::string> Checkers::Names() const {
  std::vector<std::string> names;
  names.reserve(places_.size());
  for (const auto& [name, place] : places_) names.push_back(name);
  return names;
}

bool Checkers::IsThirdParty(const std::string& name) const {
  const auto found = places_.find(name);
  return found != places_.end() && found->second.plugin->third_party;
}

std::string_view Checkers::DigestOf(const std::string& name) const {
  const auto found = places_.find(name);
  if (found == places_.end()) return {};
  return found->second.plugin->library.digests[found->second.index];
}

std::vector<Outcome> Checkers::Run(std::span<const Rule* const> rules, const TableSource& tables,
                                   int threads) const {
  std::vector<Outcome> outcomes(rules.size());
  RunHere(rules, tables, threads, outcomes);
  for (const Plugin& plugin : plugins_) {
    if (plugin.third_party) RunInChild(plugin, rules, tables, outcomes);
  }
  return outcomes;
}

void Checkers::RunHere(std::span<const Rule* const> rules, const TableSource& tables, int threads,
                       std::span<Outcome> outcomes) const {
  // Past a few, threads only wait for each other's views and shared indexes.
  constexpr int kMaxThreads = 4;
  Workspace workspace(tables);
  std::atomic<size_t> next = 0;
  // Each thread takes rules in turn, with a database of its own.
  const auto work = [&](size_t) {
    Database database(tables, limits_.query);
    for (size_t at = next++; at < rules.size(); at = next++) {
      const auto& [plugin, index] = places_.at(rules[at]->checker);
      if (plugin->third_party) continue;
      outcomes[at] = CallChecker(plugin->library.entries[index], *rules[at], workspace, database);
    }
  };
  const int wanted = std::min({std::max(threads, 1), kMaxThreads, static_cast<int>(rules.size())});
  ForEachInParallel(wanted, wanted, work);
}

void Checkers::RunInChild(const Plugin& plugin, std::span<const Rule* const> rules,
                          const TableSource& tables, std::span<Outcome> outcomes) const {
  std::vector<size_t> own;
  for (size_t at = 0; at < rules.size(); ++at) {
    if (places_.at(rules[at]->checker).plugin != &plugin) continue;
    own.push_back(at);
    // Built here, a view is built once and does not count against the plugin's limits.
    for (const std::string& view : Find(rules[at]->checker)->views) tables.Find(view);
  }
  std::optional<Guest> guest;
  const auto check = [&](size_t task) {
    if (!guest) guest.emplace(plugin.path, tables, limits_.query);
    const Outcome outcome = guest->Check(*rules[own[task]]);
    if (task + 1 == own.size()) guest.reset();
    return Encode(outcome);
  };
  const auto results = RunIsolated(own.size(), check, limits_.plugin);
  for (size_t task = 0; task < own.size(); ++task) {
    const absl::Status& status = results[task].status();
    Outcome& outcome = outcomes[own[task]];
    outcome = status.ok() ? DecodeOutcome(*results[task])
                          : Outcome{.failure = std::string(status.message()),
                                    .over_limit = absl::IsResourceExhausted(status)};
    if (outcome.failure)
      outcome.failure = fmt::format("plugin {}: {}", plugin.path, *outcome.failure);
  }
}

}  // namespace proflint
