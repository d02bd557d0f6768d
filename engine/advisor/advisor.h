#pragma once

#include <memory>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/model/finding.h"
#include "engine/model/table.h"

namespace proflint {

class NameMatcher;

struct AdvisorOptions {
  std::vector<std::string> rule_paths;    // Files or folders, beside the built-in packs.
  std::vector<std::string> plugin_paths;  // Beside PROFLINT_PLUGIN_PATH.
  std::string config_path;                // Empty: proflint.yaml is looked for upward.
  bool discover_config = true;
  bool config_may_load_plugins = true;  // A discovered one never may.
  std::vector<std::string> select;  // Ids, families or globs. Empty: all that are on by default.
  std::vector<std::string> ignore;
  bool has_baseline = false;  // Then its gate runs, whatever is selected.
  struct Parameter {
    std::string rule, name, value;
  };
  std::vector<Parameter> parameters;  // Override the rules' and the config's.
};

// Rules and the plugins that they configure. Once loaded, it is safe to use from several threads.
class Advisor {
 public:
  // Fails on a bad rule or config file. A bad plugin costs only its own rules, and is reported as
  // an error diagnostic with the advice.
  static absl::StatusOr<std::unique_ptr<Advisor>> Load(const AdvisorOptions& options);
  virtual ~Advisor() = default;

  // The map step: runs the rules of `scope: rank` on one rank's views, and folds their findings
  // by claimed time. Claims are left in place. May use `threads` threads.
  virtual Advice AdviseRank(const TableSource& views, int rank, int threads) const = 0;

  // The reduce step: makes one finding of the same finding on many ranks, runs the rules of
  // `scope: job` on `summaries`, folds, applies suppressions and orders the result. A rank that a
  // snapshot replays loses the findings of rules that are no longer selected. Rules that are new or
  // changed since are reported as skipped, and keep the findings that they had.
  virtual Advice AdviseJob(std::span<const RankSummary> ranks,
                           const TableSource& summaries) const = 0;

  // Whether a third party's plugin is in use, which runs in a forked child. If so, call Load,
  // AdviseRank and AdviseJob only while no other thread is at work.
  virtual bool forks() const = 0;

  // What names mean, with those of the configuration. Profiles are to be read with it.
  virtual const NameMatcher& names() const = 0;

  // A number of a rule's `params`, as configured; a percentage is a fraction of 1.
  virtual std::optional<double> ParameterOf(std::string_view rule, std::string_view name) const = 0;

  // Ids of the rule that gates on a baseline, and of those that check budgets.
  virtual std::string BaselineRule() const = 0;
  virtual std::set<std::string> BudgetRules() const = 0;

  // The selected rules of `scope: rank`, and of both scopes.
  virtual std::vector<RuleStamp> RankRules() const = 0;
  virtual std::vector<RuleStamp> AllRules() const = 0;
};

}  // namespace proflint
