#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/compare/judgement.h"

// A judgement in words.
namespace proflint {

// `where` is empty, or such as " on rank 3".
std::string VerdictOf(const Judgement& found, const Tolerance& tolerance, std::string_view where);
std::vector<std::string> CaveatsOf(const Judgement& found);

// The few largest things that grew, with the work that they gained.
std::string NameCulprits(const Judgement& found);
// The thing of one kind that holds a good part of the growth; null if there is none.
const Difference* PlaceOfGrowth(const Judgement& found, std::string_view what);

}  // namespace proflint
