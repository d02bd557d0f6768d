#include "engine/print/words.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/base/text.h"
#include "engine/print/layout.h"

namespace proflint {

std::string Counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(static_cast<double>(count)), noun,
                     count == 1 ? "" : "s");
}

std::string Spaced(std::string_view name) {
  std::string text(name);
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

std::string HeadOf(std::string_view name) {
  if (name == "dur_ns") return "duration";
  // The cells carry their units.
  for (const auto& [unit, word] : {std::pair<std::string_view, std::string_view>{"_ns", ""},
                                   {"_bytes_per_second", ""},
                                   {"rate_bytes", "rate a second"},
                                   {"_bytes", " size"}}) {
    if (name.ends_with(unit)) return Spaced(name.substr(0, name.size() - unit.size())).append(word);
  }
  return Spaced(name);
}

std::string BriefText(const std::string& title, std::string_view message) {
  return title + ": " + OneLine(message);
}

}  // namespace proflint
