#pragma once

#include <string>
#include <string_view>

namespace proflint {

// With "~" for this user's home folder, and for whatever is laid out like one on any machine:
// /home/NAME, /root, /Users/NAME, C:\Users\NAME, /nfs/u/NAME.
// /tmp/torchinductor_NAME ends in "USER". A second call changes nothing.
std::string WithoutHome(std::string_view text);

// Whether `text`, which came from WithoutHome, is or matches a glob that may spell a home out.
bool MatchesInAnyHome(const std::string& glob, const std::string& text);

}  // namespace proflint
