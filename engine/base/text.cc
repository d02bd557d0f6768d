#include "engine/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"

namespace proflint {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

constexpr auto kTimeUnits = std::to_array<Unit>({{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}});
constexpr auto kSizeUnits = std::to_array<Unit>(
    {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}});
// In lower case.
constexpr auto kTypedTimeUnits = std::to_array<Unit>(
    {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 6e10}});
constexpr auto kTypedSizeUnits = std::to_array<Unit>({{"b", 1},
                                                      {"kb", 1e3},
                                                      {"mb", 1e6},
                                                      {"gb", 1e9},
                                                      {"tb", 1e12},
                                                      {"kib", 0x1p10},
                                                      {"mib", 0x1p20},
                                                      {"gib", 0x1p30},
                                                      {"tib", 0x1p40}});
constexpr auto kPercent = std::to_array<Unit>({{"%", 100}});

// Three digits, or all before the point, with no zeros at the end of the fraction.
std::string ThreeDigits(double value) {
  const double size = std::abs(value);
  if (size == 0) return "0";  // Never "-0".
  if (size < 1) return fmt::format("{:.3g}", value);
  std::string text = fmt::format("{:.{}f}", value, size < 10 ? 2 : size < 100 ? 1 : 0);
  if (text.find('.') != std::string::npos) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  return text;
}

std::string InLargestUnit(double value, std::span<const Unit> units) {
  const Unit* best = &units.front();
  for (const Unit& unit : units) {
    if (std::abs(value) >= unit.size * 0.9995) best = &unit;
  }
  const double scaled = best == &units.front() ? std::round(value) : value / best->size;
  return fmt::format("{} {}", ThreeDigits(scaled), best->name);
}

// The number, and the size of its unit.
std::optional<std::pair<double, double>> SplitQuantity(std::string_view text,
                                                       std::span<const Unit> units) {
  std::string compact(absl::StripAsciiWhitespace({text.data(), text.size()}));
  absl::AsciiStrToLower(&compact);
  double number = 0;
  const auto [end, error] =
      std::from_chars(compact.data(), compact.data() + compact.size(), number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  std::string_view name(end);
  // Word processors put a no-break space before a unit.
  for (const std::string_view space : {" ", "\t", "\u00a0", "\u202f"}) {
    while (name.starts_with(space)) name.remove_prefix(space.size());
  }
  for (const Unit& unit : units) {
    if (unit.name == name) return std::pair(number, unit.size);
  }
  return std::nullopt;
}

std::optional<int64_t> ParseWhole(std::string_view text, std::span<const Unit> units) {
  const auto quantity = SplitQuantity(text, units);
  if (!quantity || quantity->first * quantity->second > 9e18) return std::nullopt;
  return std::llround(quantity->first * quantity->second);
}

struct Character {
  char32_t code = 0;
  size_t size = 0;  // 0 if the bytes are not UTF-8.
};

Character FirstCharacter(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return {};
  char32_t code = lead & (0x7f >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return {};
    code = (code << 6) | (byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < kLeast[size] || code > 0x10ffff || surrogate) return {};
  return {code, size};
}

bool MovesTheCursor(char32_t code) {
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069);
}

// Copies `text`, with `append` deciding what each valid character becomes.
std::string Rewrite(std::string_view text, auto append) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const Character next = FirstCharacter(text);
    if (next.size == 0) {
      result += "\ufffd";
    } else {
      append(result, next.code, text.substr(0, next.size));
    }
    text.remove_prefix(std::max<size_t>(next.size, 1));
  }
  return result;
}

// Insertions, deletions, replacements and swaps of neighbours; case is ignored.
size_t EditDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i]) == absl::ascii_tolower(b[j]);
  };
  std::vector<size_t> before(b.size() + 1), last(b.size() + 1), now(b.size() + 1);
  std::iota(now.begin(), now.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    before.swap(last);
    last.swap(now);
    now[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      now[j + 1] = std::min({last[j + 1] + 1, now[j] + 1, last[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        now[j + 1] = std::min(now[j + 1], before[j - 1] + 1);
      }
    }
  }
  return now.back();
}

}  // namespace

std::string FormatDuration(double ns) { return InLargestUnit(ns, kTimeUnits); }

std::string FormatBytes(double bytes) { return InLargestUnit(bytes, kSizeUnits); }

std::string FormatCount(double count) {
  std::string text = ThreeDigits(count);
  if (std::abs(count) < 999.5 || !std::isfinite(count)) return text;
  const size_t first_digit = count < 0 ? 1 : 0;
  for (size_t at = text.size(); at > first_digit + 3;) text.insert(at -= 3, ",");
  return text;
}

std::string FormatPercent(double share) {
  const double percent = 100 * share;
  if (std::abs(percent) < 0.05) return "0%";  // Never "-0%".
  const bool whole = std::abs(percent) >= 9.95 || std::lround(10 * percent) % 10 == 0;
  return fmt::format("{:.{}f}%", percent, whole ? 0 : 1);
}

std::string FormatValue(std::string_view name, const Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  const std::optional<double> number = AsNumber(value);
  if (!number) return "unknown";
  if (name.ends_with("_ns")) return FormatDuration(*number);
  if (name.ends_with("_bytes") || name == "bytes") return FormatBytes(*number);
  if (name.ends_with("_bytes_per_second")) return FormatBytes(*number) + "/s";
  if (name.ends_with("_share") || name == "share" || name == "mfu") return FormatPercent(*number);
  const bool identifies = name == "id" || name == "line" || name == "rank" || name == "step";
  return identifies ? ThreeDigits(*number) : FormatCount(*number);
}

std::string ExactText(const Value& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return std::to_string(*integer);
  if (const auto* real = std::get_if<double>(&value)) return fmt::format("{}", *real);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return "";
}

std::optional<int64_t> ParseDuration(std::string_view text) {
  return ParseWhole(text, kTypedTimeUnits);
}

std::optional<int64_t> ParseBytes(std::string_view text) {
  return ParseWhole(text, kTypedSizeUnits);
}

std::optional<double> ParsePercent(std::string_view text) {
  const auto quantity = SplitQuantity(text, kPercent);
  if (!quantity) return std::nullopt;
  return quantity->first / quantity->second;
}

bool IsValidUtf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const size_t size = (text[at] & 0x80) == 0 ? 1 : FirstCharacter(text.substr(at)).size;
    if (size == 0) return false;
    at += size;
  }
  return true;
}

std::string ToValidUtf8(std::string_view text) {
  return Rewrite(text, [](std::string& out, char32_t, std::string_view bytes) { out += bytes; });
}

std::string Printable(std::string_view text) {
  return Rewrite(text, [](std::string& out, char32_t code, std::string_view bytes) {
    if (!MovesTheCursor(code)) {
      out += bytes;
    } else if (code == '\n' || code == '\t' || code == '\r') {
      out += code == '\n' ? "\\n" : code == '\t' ? "\\t" : "\\r";
    } else if (code < 0x100) {
      out += fmt::format("\\x{:02x}", static_cast<uint32_t>(code));
    } else {
      out += fmt::format("\\u{:04x}", static_cast<uint32_t>(code));
    }
  });
}

std::string Shorten(std::string_view text, size_t limit) {
  size_t characters = 0, keep = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if ((text[at] & 0xc0) == 0x80) continue;
    if (++characters == limit) keep = at;
    if (characters > limit) return limit == 0 ? "" : std::string(text.substr(0, keep)) + "…";
  }
  return std::string(text);
}

uint64_t StableHash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

std::string NearestName(std::string_view word, std::span<const std::string> candidates) {
  constexpr size_t kLongestName = 200;
  std::string nearest;
  size_t least = std::max<size_t>(2, word.size() / 3) + 1;
  if (word.size() > kLongestName) return nearest;
  for (const std::string& candidate : candidates) {
    if (candidate.size() >= word.size() + least) continue;
    const size_t distance = EditDistance(word, candidate);
    if (distance < least && distance < std::max(word.size(), candidate.size())) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace proflint
