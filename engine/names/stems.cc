#include "engine/names/stems.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace proflint {
namespace {

constexpr size_t kLongestStem = 200;

std::string_view WithoutStart(std::string_view text, std::string_view start) {
  return text.size() > start.size() && text.starts_with(start) ? text.substr(start.size()) : text;
}

std::string_view WithoutEnd(std::string_view text, std::string_view end) {
  if (text.size() > end.size() && text.ends_with(end)) text.remove_suffix(end.size());
  return text;
}

std::string LowerCase(std::string_view text, bool (*keeps)(unsigned char)) {
  std::string kept;
  for (const char c : text.substr(0, kLongestStem)) {
    if (keeps(c)) kept += absl::ascii_tolower(c);
  }
  return kept;
}

std::string StemOfOperator(std::string_view name) {
  name = name.substr(0, kLongestStem);
  name = name.substr(0, name.find_first_of("(/"));
  if (const size_t at = name.rfind("::"); at != std::string_view::npos) name.remove_prefix(at + 2);
  name = name.substr(0, name.find('.'));
  const std::string letters = LowerCase(name, absl::ascii_isalnum);
  std::string_view stem = letters;
  if (name.starts_with("_Mkl")) stem = WithoutStart(WithoutStart(stem, "mkl"), "native");
  stem = WithoutStart(WithoutStart(stem, "wrapped"), "foreach");
  return std::string(WithoutEnd(WithoutEnd(stem, "v2"), "v3"));
}

}  // namespace

std::string StemOf(Kind kind, std::string_view name) {
  if (kind == Kind::kOp) return StemOfOperator(name);
  if (kind == Kind::kAnnotation) return LowerCase(name, absl::ascii_isalpha);
  // Only a compiler names a kernel after an operator, and it adds no more than a number.
  constexpr size_t kLongestInstruction = 48;
  if (kind != Kind::kKernel || name.size() > kLongestInstruction) return {};
  return StemOfOperator(name.substr(0, name.find_last_not_of("0123456789_") + 1));
}

std::string_view ForwardStem(std::string_view stem) {
  return WithoutEnd(WithoutEnd(stem, "backward"), "grad");
}

}  // namespace proflint
