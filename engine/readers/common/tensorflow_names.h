#pragma once

#include <string_view>

#include "engine/names/matcher.h"
#include "engine/readers/common/strings.h"

// What the types and names of TensorFlow's nodes mean, whichever profiler recorded them. These
// compare text, so call them once for each distinct name.
namespace proflint {

// The role of a node of this type on the host.
inline Role TensorFlowOpRole(std::string_view op) {
  return BuiltInNames().Of(Kind::kOp, op, "tensorflow").role;
}

// Whether nodes of this type only run, or compile, other nodes.
inline bool IsTensorFlowContainer(std::string_view op) {
  return BuiltInNames().Of(Kind::kOp, op, "tensorflow").Has("container");
}

// Whether a node of this name is part of the backward pass.
inline bool IsTensorFlowGradient(std::string_view name) {
  return Contains(name, "gradient_tape/") ||
         (Contains(name, "gradients") && Contains(name, "_grad"));
}

}  // namespace proflint
