#include "engine/advisor/python_outline.h"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>

namespace proflint {
namespace {

// What carries a statement on from one line to the next.
struct OpenMarks {
  std::string quote;
  int brackets = 0;
  bool backslash = false;

  bool any() const { return !quote.empty() || brackets > 0 || backslash; }
};

void AppendCode(std::string_view line, OpenMarks& open, std::string& code) {
  open.backslash = false;
  for (size_t at = 0; at < line.size(); ++at) {
    const char byte = line[at];
    if (byte == '\\') {
      open.backslash = ++at == line.size();
    } else if (!open.quote.empty()) {
      if (!line.substr(at).starts_with(open.quote)) continue;
      at += open.quote.size() - 1;
      open.quote.clear();
    } else if (byte == '#') {
      break;
    } else if (byte == '"' || byte == '\'') {
      open.quote.assign(line.substr(at).starts_with(std::string(3, byte)) ? 3 : 1, byte);
      at += open.quote.size() - 1;
      code += "''";
    } else {
      if (byte == '(' || byte == '[' || byte == '{') ++open.brackets;
      if ((byte == ')' || byte == ']' || byte == '}') && open.brackets > 0) --open.brackets;
      code += byte;
    }
  }
  code += ' ';
  if (open.quote.size() == 1 && !open.backslash) open.quote.clear();
}

}  // namespace

PythonOutline::PythonOutline(std::span<const std::string> lines) {
  FindStatements(lines);
  FindDefinitions();
}

void PythonOutline::FindStatements(std::span<const std::string> lines) {
  OpenMarks open;
  int number = 0;
  for (std::string_view line : lines) {
    ++number;
    if (!open.any()) {
      const size_t indent = line.find_first_not_of(" \t\f");
      if (indent == line.npos || line[indent] == '#') continue;
      statements_.push_back({.first = number, .indent = indent});
      line.remove_prefix(indent);
    }
    statements_.back().last = number;
    AppendCode(line, open, statements_.back().code);
  }
}

void PythonOutline::FindDefinitions() {
  static const RE2 head(R"(^(?:async\s+)?(?:def|class)\s+([^\s(:\[]+))", RE2::Latin1);
  std::vector<std::pair<size_t, size_t>> open;  // The indent, and the place in `definitions_`.
  int decorator = 0;
  for (const Statement& statement : statements_) {
    while (!open.empty() && open.back().first >= statement.indent) open.pop_back();
    if (decorator == 0) decorator = statement.first;
    if (std::string name; RE2::PartialMatch(statement.code, head, &name)) {
      open.emplace_back(statement.indent, definitions_.size());
      definitions_.push_back({std::move(name), decorator, statement.first});
    }
    if (!statement.code.starts_with('@')) decorator = 0;
    for (const auto& [indent, place] : open) definitions_[place].last = statement.last;
  }
}

std::vector<PythonOutline::Definition> PythonOutline::Named(std::string_view name) const {
  std::vector<Definition> named;
  std::ranges::copy_if(definitions_, std::back_inserter(named),
                       [name](const Definition& each) { return each.name == name; });
  return named;
}

bool PythonOutline::IsInDefinition(int line) const {
  return std::ranges::any_of(definitions_, [line](const Definition& each) {
    return line > each.head && line <= each.last;
  });
}

std::string_view PythonOutline::StatementAt(int line) const {
  const auto found = std::ranges::lower_bound(statements_, line, {}, &Statement::last);
  return found != statements_.end() && found->first <= line ? found->code : std::string_view();
}

}  // namespace proflint
