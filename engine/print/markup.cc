#include "engine/print/markup.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/print/layout.h"

namespace proflint {

std::string EscapeXml(const std::string& text) {
  // XML has no way to write the last two.
  return absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"'", "&#39;"},
                                    {"\uFFFE", "\uFFFD"},
                                    {"\uFFFF", "\uFFFD"}});
}

std::string EscapeMarkdown(std::string_view text) {
  constexpr std::string_view kSpecial = "\\`*[]<|~$&";
  const auto in_word = [&](size_t at) { return at < text.size() && absl::ascii_isalnum(text[at]); };
  std::string out;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool emphasis = text[at] == '_' && !(at > 0 && in_word(at - 1) && in_word(at + 1));
    if (emphasis || kSpecial.find(text[at]) != kSpecial.npos) out += '\\';
    out += text[at];
  }
  return out;
}

std::string AtLineStart(std::string escaped) {
  escaped.erase(0, escaped.find_first_not_of(' '));
  const size_t mark = escaped.find_first_not_of("0123456789");
  if (mark == std::string::npos) return escaped;
  const bool list_number =
      (escaped[mark] == '.' || escaped[mark] == ')') && escaped[mark + 1] == ' ';
  if (mark == 0 ? escaped.find_first_of("#>-+=/") == 0 : list_number) escaped.insert(mark, "\\");
  return escaped;
}

std::string MarkdownFence(std::string_view code, std::string_view language) {
  const std::string fence(3 + std::ranges::count(code, '`'), '`');
  return fmt::format("{0}{1}\n{2}\n{0}\n\n", fence, language, code);
}

std::string MarkdownBlocks(std::string_view text, std::string (*escape)(std::string_view)) {
  std::string out;
  const std::vector<std::string> lines = LinesOf(text);
  for (auto line = lines.begin(); line != lines.end();) {
    const bool code = line->starts_with(' ');
    std::vector<std::string> block;
    for (; line != lines.end() && (line->empty() || line->starts_with(' ') == code); ++line) {
      block.push_back(code ? *line : AtLineStart(escape(*line)));
    }
    while (!block.empty() && block.back().empty()) block.pop_back();
    const std::string body = absl::StrJoin(block, code ? "\n" : "  \n");
    out += code ? MarkdownFence(body, "") : body + "\n\n";
  }
  return out;
}

}  // namespace proflint
