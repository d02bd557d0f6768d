#include "engine/readers/xspace/names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/readers/common/pytorch_names.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/common/tensorflow_names.h"
#include "engine/readers/common/user_ranges.h"

namespace proflint::xspace {
namespace {

bool XlaNameHas(Kind kind, std::string_view name, std::string_view tag) {
  return BuiltInNames().Of(kind, name, "xla").Has(tag);
}

}  // namespace

bool IsPoolTask(std::string_view event) { return event.starts_with("ThreadpoolListener::"); }

bool IsOperatorEnd(std::string_view event) { return event.starts_with("end: "); }

bool IsNoise(std::string_view event) { return XlaNameHas(Kind::kAnnotation, event, "noise"); }

std::optional<TfOp> ParseTfOp(std::string_view name) {
  const size_t colon = name.find(':');
  if (colon == 0 || colon == std::string_view::npos || colon + 1 == name.size()) return {};
  const TfOp op = {name.substr(0, colon), name.substr(colon + 1)};
  const auto in_type = [](char c) { return absl::ascii_isalnum(c) || Contains("_<>", {&c, 1}); };
  const bool starts_well = absl::ascii_isupper(op.type[0]) || op.type[0] == '_';
  if (!starts_well || !std::ranges::all_of(op.type, in_type) || Contains(op.node, " ")) return {};
  return op;
}

Role RoleOfTfOp(std::string_view type) {
  const Role role = TensorFlowOpRole(type);
  // Here an asynchronous operator's event ends when it has been started.
  if (role == Role::kCollective) return Role::kCollectiveCall;
  const bool stalls = role == Role::kInput || role == Role::kCheckpoint || role == Role::kCallback;
  return stalls ? role : Role::kUnset;
}

std::string_view HloStem(std::string_view instruction) {
  if (instruction.starts_with('%')) instruction.remove_prefix(1);
  return instruction.substr(0, instruction.find_first_of(". "));
}

NameFacts FactsOfHlo(std::string_view stem) {
  NameFacts facts = BuiltInNames().Of(Kind::kOp, stem, "xla");
  if (facts.role != Role::kCollective) facts.collective = {};
  return facts;
}

bool IsJaxOperation(std::string_view function) {
  for (const std::string_view prefix : {"_", "reduce_", "cumulative_"}) {
    if (function.starts_with(prefix)) function.remove_prefix(prefix.size());
  }
  return XlaNameHas(Kind::kAnnotation, function, "eager_operation");
}

bool IsFrameworkFile(std::string_view file) {
  return !file.ends_with(".py") ||
         XlaNameHas(Kind::kPython, file.substr(0, file.size() - 3), "library_module");
}

Role RoleOfUserRange(std::string_view name) {
  if (const Role wait = RoleOfWait(name); wait != Role::kUnset) return wait;
  const Role role = ClassifyPyTorchName(name).role;
  return role == Role::kInput || role == Role::kCheckpoint ? role : Role::kUnset;
}

}  // namespace proflint::xspace
