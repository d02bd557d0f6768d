#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/model/vocabulary.h"
#include "engine/names/entry.h"
#include "engine/names/pattern_set.h"

namespace proflint {

// What a name means. Its text is borrowed from the NameMatcher that gave it; empty is unknown.
struct NameFacts {
  Kind kind = Kind::kUnset;  // That asked about, unless an entry says that it `is` another.
  Role role = Role::kUnset;
  bool role_is_teams = false;  // Then it overrules what a reader has found.
  Category category = Category::kUnset;
  std::optional<bool> tensor_cores;
  std::string_view precision, collective, host_memory, phase, server;
  std::vector<std::string_view> tags;  // Sorted.

  bool Has(std::string_view tag) const;
};

// The one matcher of names. For each field the first entry that matches and sets it wins, and tags
// add up. Safe to use from several threads.
class NameMatcher {
 public:
  // A team's entries come before those of `built_in`, which is borrowed.
  explicit NameMatcher(std::vector<NameEntry> entries, const NameMatcher* built_in = nullptr);
  NameMatcher(const NameMatcher&) = delete;
  NameMatcher& operator=(const NameMatcher&) = delete;

  // `framework` is the one that wrote the name, if that is known. This reads all of the name, so
  // ask once for each distinct one.
  NameFacts Of(Kind kind, std::string_view name, std::string_view framework = {}) const;

 private:
  struct Found;
  void Collect(Kind kind, std::string_view name, std::string_view framework, Found& found) const;
  std::vector<int> EntriesMatching(Kind kind, std::string_view name) const;

  std::vector<NameEntry> entries_;
  const NameMatcher* built_in_;
  PatternSet names_, functions_, stems_;
};

// Those of rules/names.
const NameMatcher& BuiltInNames();

// The built-in names, under a team's own if it has any. Copies share them.
class NamesInUse {
 public:
  NamesInUse() = default;
  explicit NamesInUse(std::vector<NameEntry> team);

  const NameMatcher& matcher() const { return team_ ? *team_ : BuiltInNames(); }

 private:
  std::shared_ptr<const NameMatcher> team_;
};

}  // namespace proflint
