#include "engine/names/matcher.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <iterator>

#include "engine/io/compiled_yaml.h"
#include "engine/names/stems.h"

namespace proflint {
namespace {

template <typename T>
void SortAndDropRepeats(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

bool IsWithinLimits(const NameEntry& entry, Kind kind, std::string_view name,
                    std::string_view framework) {
  const auto fits = [&](const std::string& glob) { return MatchesGlob(name, glob); };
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
      std::ranges::move(ReadNameEntries(document->Find("names"), reader),
                        std::back_inserter(entries));
    }
  }
  if (reader.status().ok()) return entries;
  // The files are part of the program, so this is a fault of the build.
  std::fprintf(stderr, "error: %s\n", std::string(reader.status().message()).c_str());
  std::abort();
}

}  // namespace

bool NameFacts::Has(std::string_view tag) const { return std::ranges::binary_search(tags, tag); }

NameMatcher::NameMatcher(std::vector<NameEntry> entries) : entries_(std::move(entries)) {
  for (int id = 0; id < std::ssize(entries_); ++id) {
    for (const std::string& glob : entries_[id].match) names_.AddGlob(glob, id);
    for (const std::string& word : entries_[id].contains) names_.AddWord(word, id);
    for (const std::string& word : entries_[id].function) functions_.AddWord(word, id);
    for (const std::string& glob : entries_[id].stem) stems_.AddGlob(glob, id);
  }
}

std::vector<int> NameMatcher::EntriesMatching(Kind kind, std::string_view name) const {
  std::vector<int> ids;
  names_.Match(name, ids);
  functions_.Match(name.substr(0, name.find('<')), ids);
  if (const std::string stem = StemOf(kind, name); !stem.empty()) {
    stems_.Match(stem, ids);
    if (kind == Kind::kOp && ForwardStem(stem) != stem) stems_.Match(ForwardStem(stem), ids);
  }
  SortAndDropRepeats(ids);
  return ids;
}

NameFacts NameMatcher::Of(Kind kind, std::string_view name, std::string_view framework) const {
  std::array<std::optional<uint8_t>, kNameFieldCount> fields;
  NameFacts facts;
  for (const int id : EntriesMatching(kind, name)) {
    const NameEntry& entry = entries_[id];
    if (!IsWithinLimits(entry, kind, name, framework)) continue;
    for (size_t field = 0; field < kNameFieldCount; ++field) {
      if (!fields[field]) fields[field] = entry.fields[field];
    }
    facts.tags.insert(facts.tags.end(), entry.tags.begin(), entry.tags.end());
  }
  SortAndDropRepeats(facts.tags);

  using enum NameField;
  const auto number = [&](NameField field) { return fields[static_cast<int>(field)].value_or(0); };
  const auto word = [&](NameField field) {
    return number(field) == 0 ? std::string_view() : ChoicesOf(field)[number(field)];
  };
  facts.kind = number(kIs) == 0 ? kind : static_cast<Kind>(number(kIs));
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

}  // namespace proflint
