#include "engine/names/matcher.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "engine/io/compiled_yaml.h"
#include "engine/names/stems.h"
#include "proflint/patterns.hpp"

namespace proflint {
namespace {

template <typename T>
void SortAndDropRepeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

bool IsWithinLimits(const NameEntry& entry, Kind kind, std::string_view name,
                    std::string_view framework) {
  const auto fits = [&](const std::string& glob) { return sdk::Matches(name, glob); };
  return (entry.kinds == 0 || (entry.kinds >> static_cast<int>(kind) & 1) != 0) &&
         (entry.framework.empty() || entry.framework == framework) &&
         (entry.only.empty() || std::ranges::any_of(entry.only, fits)) &&
         std::ranges::none_of(entry.unless, fits);
}

std::vector<NameEntry> ReadBuiltInEntries() {
  std::vector<NameEntry> entries;
  YamlReader reader;
  for (const CompiledYaml& compiled : BuiltInNamesFiles()) {
    const std::unique_ptr<YamlFile> file = ToYamlFile(compiled);
    for (const YamlNode* document : file->documents) {
      reader.Keys(*document, "a file of names", {"names"});
      ReadNameEntries(document->Find("names"), entries, reader);
    }
  }
  if (reader.status().ok()) return entries;
  // The files are part of the program, so this is a fault of the build.
  std::fprintf(stderr, "error: %s\n", std::string(reader.status().message()).c_str());
  std::abort();
}

}  // namespace

bool NameFacts::Has(std::string_view tag) const { return std::ranges::binary_search(tags, tag); }

NameMatcher::NameMatcher(std::vector<NameEntry> entries, const NameMatcher* built_in)
    : entries_(std::move(entries)), built_in_(built_in) {
  for (int id = 0; id < std::ssize(entries_); ++id) {
    for (const std::string& glob : entries_[id].match) names_.AddGlob(glob, id);
    for (const std::string& word : entries_[id].contains) names_.AddWord(word, id);
    for (const std::string& word : entries_[id].function) functions_.AddWord(word, id);
    for (const std::string& glob : entries_[id].stem) stems_.AddGlob(glob, id);
  }
}

std::vector<int> NameMatcher::EntriesMatching(Kind kind, std::string_view name) const {
  std::vector<int> ids;
  if (entries_.empty()) return ids;
  names_.Match(name, ids);
  functions_.Match(name.substr(0, name.find('<')), ids);
  if (const std::string stem = StemOf(kind, name); !stem.empty()) {
    stems_.Match(stem, ids);
    if (kind == Kind::kOp && ForwardStem(stem) != stem) stems_.Match(ForwardStem(stem), ids);
  }
  SortAndDropRepeats(ids);
  return ids;
}

struct NameMatcher::Found {
  std::optional<uint8_t> operator[](NameField field) const {
    return fields[static_cast<int>(field)];
  }

  std::array<std::optional<uint8_t>, kNameFieldCount> fields;
  std::vector<std::string_view> tags;
};

void NameMatcher::Collect(Kind kind, std::string_view name, std::string_view framework,
                          Found& found) const {
  for (const int id : EntriesMatching(kind, name)) {
    const NameEntry& entry = entries_[id];
    if (!IsWithinLimits(entry, kind, name, framework)) continue;
    for (size_t field = 0; field < kNameFieldCount; ++field) {
      if (!found.fields[field]) found.fields[field] = entry.fields[field];
    }
    found.tags.insert(found.tags.end(), entry.tags.begin(), entry.tags.end());
  }
}

NameFacts NameMatcher::Of(Kind kind, std::string_view name, std::string_view framework) const {
  using enum NameField;
  Found found;
  NameFacts facts;
  const auto number = [&](NameField field) { return found[field].value_or(0); };
  const auto collect = [&](Kind as) {
    const bool had_role = found[kRole].has_value();
    Collect(as, name, framework, found);
    if (built_in_ == nullptr) return;
    facts.role_is_teams |= !had_role && found[kRole];
    built_in_->Collect(as, name, framework, found);
  };
  collect(kind);
  facts.kind = number(kIs) == 0 ? kind : static_cast<Kind>(number(kIs));
  if (facts.kind != kind) collect(facts.kind);
  facts.tags = std::move(found.tags);
  SortAndDropRepeats(facts.tags);

  const auto word = [&](NameField field) {
    return number(field) == 0 ? std::string_view() : ChoicesOf(field)[number(field)];
  };
  facts.role = static_cast<Role>(number(kRole));
  facts.category = static_cast<Category>(number(kCategory));
  if (number(kTensorCores) != 0) facts.tensor_cores = word(kTensorCores) == "true";
  facts.precision = word(kPrecision);
  facts.collective = word(kCollective);
  facts.host_memory = word(kHostMemory);
  facts.phase = word(kPhase);
  facts.server = word(kServer);
  return facts;
}

const NameMatcher& BuiltInNames() {
  static const NameMatcher& names = *new NameMatcher(ReadBuiltInEntries());
  return names;
}

NamesInUse::NamesInUse(std::vector<NameEntry> team) {
  if (!team.empty()) team_ = std::make_shared<NameMatcher>(std::move(team), &BuiltInNames());
}

}  // namespace proflint
