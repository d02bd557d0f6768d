#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/vocabulary.h"

namespace proflint {

class YamlReader;
struct YamlNode;

// What an entry can say of a name, besides its tags.
enum class NameField : uint8_t {
  kIs,
  kRole,
  kCategory,
  kPrecision,
  kTensorCores,
  kCollective,
  kHostMemory,
  kPhase,
  kServer,
};
inline constexpr size_t kNameFieldCount = static_cast<size_t>(NameField::kServer) + 1;

// The values that a field takes. The first is `none`; enumerators keep their numbers.
std::span<const std::string> ChoicesOf(NameField field);

// One item under `names`, as docs/configuration.md describes it.
struct NameEntry {
  std::vector<std::string> match, contains, function, stem;  // Any one of these must fit.
  std::vector<std::string> only, unless;
  uint32_t kinds = 0;  // A bit for each Kind; none for all.
  std::string framework;

  std::array<std::optional<uint8_t>, kNameFieldCount> fields;  // Places in ChoicesOf.
  std::vector<std::string> tags;
};

// Appends the entries of a `names` key, which may be absent. Mistakes go to `reader`.
void ReadNameEntries(const YamlNode* list, std::vector<NameEntry>& entries, YamlReader& reader);

}  // namespace proflint
