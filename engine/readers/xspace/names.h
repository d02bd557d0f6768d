#pragma once

#include <optional>
#include <string_view>

#include "engine/names/matcher.h"

// What the names that TensorFlow, JAX and XLA write mean.
namespace proflint::xspace {

// The runtime's most frequent bookkeeping, which tells nothing and is not even decoded.
bool IsNoise(std::string_view event);
// The marks of a thread pool's tasks, and of the end of an XLA operator on the CPU.
bool IsPoolTask(std::string_view event);
bool IsOperatorEnd(std::string_view event);

struct TfOp {
  std::string_view node;
  std::string_view type;
};
// Splits `scope/node:Type`.
std::optional<TfOp> ParseTfOp(std::string_view name);
Role RoleOfTfOp(std::string_view type);

// `dot` for the instruction `dot.2` or `dot.2.clone`.
std::string_view HloStem(std::string_view instruction);
// It has a `collective` only if its role is that.
NameFacts FactsOfHlo(std::string_view stem);

// Whether JAX itself jits a function of this name, to run one operation outside the user's `jit`.
bool IsJaxOperation(std::string_view function);

// The Python tracer records no folders, so a framework's files are known by their names alone.
bool IsFrameworkFile(std::string_view file);

// kInput, kSync or kCheckpoint, if the user's name for a range says so.
Role RoleOfUserRange(std::string_view name);

}  // namespace proflint::xspace
