#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/host/isolation.h"
#include "engine/host/outcome.h"
#include "engine/host/plugin_library.h"
#include "engine/model/table.h"
#include "engine/rules/rule.h"
#include "engine/sql/database.h"

namespace proflint {

// The checkers of all plugins. The built-in plugin runs in this process. Any other runs only in
// a child of its own, so no two plugins share an object.
class Checkers {
 public:
  void SetLimits(const CheckerLimits& limits) { limits_ = limits; }
  // A plugin that cannot be used becomes one of failures().
  void AddBuiltIn(const std::string& path);
  void AddThirdParty(const std::string& path);

  const std::vector<Diagnostic>& failures() const { return failures_; }
  // Null if no plugin has it.
  const CheckerInfo* Find(const std::string& name) const;
  std::vector<std::string> Names() const;
  bool IsThirdParty(const std::string& name) const;
  // Changes with the checker's code: the sources of a built-in one's family, or the file of any
  // other. Empty if no plugin has it.
  std::string_view DigestOf(const std::string& name) const;

  // One outcome for each rule, whose checker must exist. If any is a third party's, no other
  // thread may be at work.
  std::vector<Outcome> Run(std::span<const Rule* const> rules, const TableSource& tables,
                           int threads) const;

 private:
  struct Plugin {
    std::string path;
    PluginLibrary library;  // With no entries if it is a third party's.
    bool third_party = false;
  };
  struct Place {
    const Plugin* plugin;
    size_t index;
  };

  void Add(Plugin plugin);
  void Refuse(const std::string& path, std::string_view cause);
  void RunHere(std::span<const Rule* const> rules, const TableSource& tables, int threads,
               std::span<Outcome> outcomes) const;
  void RunInChild(const Plugin& plugin, std::span<const Rule* const> rules,
                  const TableSource& tables, std::span<Outcome> outcomes) const;

  CheckerLimits limits_;
  std::deque<Plugin> plugins_;
  std::map<std::string, Place> places_;
  std::vector<Diagnostic> failures_;
};

}  // namespace proflint
