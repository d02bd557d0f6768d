#include "engine/readers/file_names.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <vector>

#include "absl/strings/ascii.h"
#include "engine/readers/common/strings.h"

namespace proflint {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr int64_t kBillion = 1'000'000'000;

std::string_view LeadingDigits(std::string_view text) {
  return text.substr(0, text.find_first_not_of(kDigits));
}

std::vector<std::string_view> NumbersIn(std::string_view text) {
  std::vector<std::string_view> numbers;
  for (size_t at = text.find_first_of(kDigits); at != std::string_view::npos;
       at = text.find_first_of(kDigits, at + numbers.back().size())) {
    numbers.push_back(LeadingDigits(text.substr(at)));
  }
  return numbers;
}

int64_t ValueOf(std::string_view digits) {
  int64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

// These three drop the time from the front of `rest`, if there is one.

// Year, month, day, hour, minute and second, with or without one sign between them; or only the
// first `field_count` of them.
std::optional<int64_t> TakeDate(std::string_view& rest, size_t field_count = 6) {
  std::string_view text = rest;
  std::array<int, 6> fields{};
  for (size_t i = 0; i < field_count; ++i) {
    if (i > 0 && text.find_first_of("-_:T. /") == 0) text.remove_prefix(1);
    const size_t width = i == 0 ? 4 : 2;
    if (LeadingDigits(text).size() < width) return std::nullopt;
    fields[i] = static_cast<int>(ValueOf(text.substr(0, width)));
    text.remove_prefix(width);
  }
  const auto [year, month, day, hour, minute, second] = fields;
  const auto date = std::chrono::year(year) / month / day;
  if (year < 2000 || year > 2200 || !date.ok() || hour > 23) return std::nullopt;
  rest = text;
  const int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return (((days * 24 + hour) * 60 + minute) * 60 + second) * kBillion;
}

// Seconds, milliseconds, microseconds or nanoseconds.
std::optional<int64_t> TakeEpochCount(std::string_view& rest) {
  const std::string_view digits = LeadingDigits(rest);
  if (digits.size() < 10 || digits.size() > 19 || digits.size() % 3 != 1) return std::nullopt;
  if (digits[0] != '1' && digits[0] != '2') return std::nullopt;
  rest.remove_prefix(digits.size());
  int64_t value = ValueOf(digits);
  for (size_t width = digits.size(); width < 19; ++width) value *= 10;
  return value;
}

std::optional<int64_t> TakeTime(std::string_view& rest) {
  const std::optional<int64_t> date = TakeDate(rest);
  return date ? date : TakeEpochCount(rest);
}

}  // namespace

std::string_view FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool IsFromTensorBoard(std::string_view path) {
  return path.find("plugins/profile/") != std::string_view::npos;
}

bool IsNamedAsArchive(std::string_view path) {
  const std::string_view packing = path.substr(WithoutPacking(path).size());
  return ContainsAny(packing, {".tar", ".tgz", ".zip", ".7z", ".xz", ".bz2", ".lz4"});
}

std::string_view WithoutPacking(std::string_view path) {
  for (const std::string_view suffix :
       {".tmp", ".part", ".gz", ".zst", ".xz", ".bz2", ".lz4", ".zip", ".7z", ".tgz", ".tar"}) {
    if (path.ends_with(suffix)) path.remove_suffix(suffix.size());
  }
  return path;
}

std::string_view ExtensionOf(std::string_view path) {
  const std::string_view name = WithoutPacking(BaseName(path));
  if (name.ends_with(".xplane.pb")) return ".xplane.pb";
  return name.substr(std::min(name.size(), name.rfind('.')));
}

std::string_view StemOf(std::string_view path) {
  const std::string_view plain = WithoutPacking(path);
  return plain.substr(0, plain.size() - ExtensionOf(path).size());
}

bool NaturalLess(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    const size_t width_a = LeadingDigits(a).size();
    const size_t width_b = LeadingDigits(b).size();
    if (width_a > 0 && width_b > 0 && width_a != width_b) return width_a < width_b;
    const size_t width = std::max<size_t>(1, std::min(width_a, width_b));
    if (const int order = a.compare(0, width, b, 0, width); order != 0) return order < 0;
    a.remove_prefix(width);
    b.remove_prefix(width);
  }
  return a.size() < b.size();
}

std::string WithoutNumbers(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    if (!absl::ascii_isdigit(c)) {
      pattern += c;
    } else if (!pattern.ends_with('#')) {
      pattern += '#';
    }
  }
  return pattern;
}

std::optional<int64_t> TimeInName(std::string_view path) {
  std::optional<int64_t> last;
  for (const std::string_view number : NumbersIn(path)) {
    std::string_view rest = path.substr(number.data() - path.data());
    if (const auto time = TakeTime(rest)) last = time;
  }
  return last;
}

std::pair<std::string_view, std::string_view> AroundTime(std::string_view name) {
  for (const std::string_view number : NumbersIn(name)) {
    const size_t at = number.data() - name.data();
    std::string_view rest = name.substr(at);
    if (!TakeTime(rest)) continue;
    const size_t sign = rest.find_first_of("._") == 0 ? 1 : 0;
    const size_t fraction = LeadingDigits(rest.substr(sign)).size();
    if (fraction >= 3) rest.remove_prefix(sign + fraction);
    return {name.substr(0, at), rest};
  }
  return {name, {}};
}

std::optional<int64_t> DateInName(std::string_view path) {
  std::optional<int64_t> last;
  for (const std::string_view number : NumbersIn(path)) {
    std::string_view rest = path.substr(number.data() - path.data());
    const auto date = TakeDate(rest, 3);
    if (date && LeadingDigits(rest).empty()) last = date;
  }
  return last;
}

std::optional<NumberInName> NumberAfterWord(std::string_view path,
                                            std::initializer_list<std::string_view> words) {
  constexpr size_t kMostDigits = 9;
  std::optional<NumberInName> last;
  for (const std::string_view number : NumbersIn(path)) {
    const size_t at = number.data() - path.data();
    std::string_view before = path.substr(0, at);
    if (before.ends_with('_') || before.ends_with('-')) before.remove_suffix(1);
    std::string word;
    for (; !before.empty() && absl::ascii_isalpha(before.back()); before.remove_suffix(1)) {
      word += absl::ascii_tolower(before.back());
    }
    std::ranges::reverse(word);
    if (number.size() > kMostDigits || !EqualsAny(word, words)) continue;
    last = {static_cast<int>(ValueOf(number)), std::string(path).replace(at, number.size(), "#")};
  }
  return last;
}

std::optional<NumberInName> RankInName(std::string_view path) {
  return NumberAfterWord(path, {"rank", "worker", "tp"});
}

std::optional<NumberInName> StepInName(std::string_view path) {
  return NumberAfterWord(path, {"step", "iter", "iteration", "epoch", "cycle"});
}

}  // namespace proflint
