#include "engine/print/code_lines.h"

#include <algorithm>
#include <tuple>

#include "engine/print/cells.h"

namespace proflint {
namespace {

struct CodeBreak {
  size_t at = 0;  // Where the next line starts.
  int depth = 0;  // In brackets; at 0 it takes a backslash.
  bool is_natural = false;
};

// Also takes the comment off `line`.
std::vector<CodeBreak> FindCodeBreaks(std::string_view& line, std::string_view& comment) {
  std::vector<CodeBreak> breaks;
  int depth = 0;
  char quote = 0;
  const size_t indent = line.find_first_not_of(' ');
  for (size_t at = indent; at < line.size(); ++at) {
    const char byte = line[at];
    if (quote != 0) {
      if (byte == '\\') ++at;
      if (byte == quote) quote = 0;
    } else if (byte == '"' || byte == '\'') {
      quote = byte;
    } else if (byte == '#' && line[at - 1] == ' ') {
      comment = line.substr(at);
      line = line.substr(0, line.find_last_not_of(' ', at - 1) + 1);
    } else if (byte == '(' || byte == '[' || byte == '{') {
      breaks.push_back({at + 1, ++depth, true});
    } else if (byte == ')' || byte == ']' || byte == '}') {
      depth = std::max(0, depth - 1);
      if (!breaks.empty() && breaks.back().at == at) breaks.pop_back();
    } else if (byte == ' ' && line[at - 1] != ' ') {
      const std::string_view rest = line.substr(at);
      // Other languages, such as YAML, have no backslash.
      const bool continues =
          line[at - 1] == '=' || rest.starts_with(" --") || rest.starts_with(" import ");
      const bool natural = line[at - 1] == ',' || rest.starts_with(" for ");
      if (depth > 0 || continues) breaks.push_back({at + 1, depth, depth > 0 && natural});
    }
  }
  return breaks;
}

}  // namespace

std::vector<std::string> WrapCode(std::string_view line, size_t width) {
  constexpr size_t kHang = 4, kLongestCode = 2000;
  const size_t indent = line.find_first_not_of(' ');
  if (WidthOf(line) <= width || line.size() > kLongestCode || indent == line.npos ||
      indent + 4 * kHang > width)
    return {std::string(line)};
  std::string_view comment;
  const std::vector<CodeBreak> breaks = FindCodeBreaks(line, comment);
  std::vector<std::string> lines;
  for (std::string lead(indent, ' '); !comment.empty(); lead = std::string(indent, ' ') + "#") {
    const std::string_view start = FirstCells(comment, width - lead.size() + 1);
    const bool fits = WidthOf(comment) <= width - lead.size();
    const size_t space = fits ? comment.npos : start.rfind(' ');
    const size_t end = std::min(space > 1 ? space : comment.find(' ', 2), comment.size());
    lines.push_back(lead + std::string(comment.substr(0, end)));
    comment.remove_prefix(end);
  }
  std::string lead;
  size_t from = 0;
  while (lead.size() + WidthOf(line.substr(from)) > width) {
    const auto piece = [&](const CodeBreak& end) {
      const std::string_view text = line.substr(from, end.at - from);
      return lead + std::string(text.substr(0, text.find_last_not_of(' ') + 1)) +
             (end.depth == 0 ? " \\" : "");
    };
    // Best is one that leaves a last line, then one after a comma or an outer bracket.
    const auto rank = [&](const CodeBreak& each) {
      const bool ends = indent + kHang + WidthOf(line.substr(each.at)) <= width;
      return std::tuple(ends, each.is_natural, ends ? -each.depth : 0, each.at);
    };
    const CodeBreak* best = nullptr;
    for (auto each = std::ranges::upper_bound(breaks, from, {}, &CodeBreak::at);
         each != breaks.end() && each->at < line.size(); ++each) {
      if (WidthOf(piece(*each)) <= width && (best == nullptr || rank(*each) > rank(*best)))
        best = &*each;
    }
    if (best == nullptr) break;
    lines.push_back(piece(*best));
    from = best->at;
    lead.assign(indent + kHang, ' ');
  }
  if (from < line.size()) lines.push_back(lead + std::string(line.substr(from)));
  return lines;
}

}  // namespace proflint
