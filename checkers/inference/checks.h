// Faults of a model that was exported for an inference runtime: ONNX Runtime or TFLite.
#pragma once

#include <string>

#include "proflint/sdk.hpp"

namespace proflint::checkers::inference {

using namespace sdk;

// The calls of graph nodes in the steady steps, wherever they ran.
EventSet NodeCalls(const Timeline& timeline);
// "Conv", or "Conv, Relu and 2 more": the types with the most time.
std::string ListTypes(const EventSet& calls);

}  // namespace proflint::checkers::inference
