#pragma once

#include <string>
#include <string_view>

#include "engine/model/vocabulary.h"

namespace proflint {

// A name without its spelling: lower-case letters and digits. That of an operator or a kernel also
// loses its namespace, serial number and variant: `aten::_softmax` is `softmax`, `_MklNativeAddV2`
// is `add`, and `mean.3` is `mean`. That of a range keeps only its letters. Empty for other kinds.
std::string StemOf(Kind kind, std::string_view name);

// `softmax` for `softmaxbackward` or `softmaxgrad`; any other stem as it is.
std::string_view ForwardStem(std::string_view stem);

}  // namespace proflint
