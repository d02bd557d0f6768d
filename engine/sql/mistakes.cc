#include "engine/sql/mistakes.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/cord.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "engine/base/text.h"
#include "engine/sql/database.h"

namespace proflint {
namespace {

constexpr char kOffsetKey[] = "proflint/sql-offset";

// A word, a `:parameter`, something in quotes, or one other character.
struct Token {
  size_t offset = 0;
  std::string text;  // Without its quotes.
  char quote = '\0';

  bool Is(const std::string& name) const {
    return quote != '\'' && absl::EqualsIgnoreCase(text, name);
  }
};

bool InWord(char c) { return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c); }

// Leaves out space and comments.
std::vector<Token> TokensOf(std::string_view sql) {
  const auto after = [sql](std::string_view closer, size_t from) {
    return std::min(sql.find(closer, from), sql.size()) + closer.size();
  };
  std::vector<Token> tokens;
  for (size_t start = 0, end = 0; start < sql.size(); start = end) {
    const char first = sql[start];
    end = start + 1;
    if (sql.substr(start, 2) == "--") {
      end = after("\n", start);
    } else if (sql.substr(start, 2) == "/*") {
      end = after("*/", start + 2);
    } else if (first == '\'' || first == '"' || first == '`' || first == '[') {
      const std::string closer(1, first == '[' ? ']' : first);
      end = after(closer, end);
      while (end < sql.size() && sql[end] == closer[0]) end = after(closer, end + 1);  // Doubled.
      const std::string inside(sql.substr(start + 1, end - start - 2));
      tokens.push_back({start, absl::StrReplaceAll(inside, {{closer + closer, closer}}), first});
    } else if (!absl::ascii_isspace(first)) {
      while ((first == ':' || InWord(first)) && end < sql.size() && InWord(sql[end])) ++end;
      tokens.push_back({start, std::string(sql.substr(start, end - start))});
    }
  }
  return tokens;
}

const Token* FindName(const std::vector<Token>& tokens, const std::string& name) {
  const auto found = std::ranges::find_if(tokens, [&](const Token& each) { return each.Is(name); });
  return found == tokens.end() ? nullptr : &*found;
}

std::string Suggestion(const std::string& name, const std::vector<std::string>& names) {
  const std::string nearest = NearestName(name, names);
  return nearest.empty() || nearest == name ? "" : fmt::format("; did you mean {}?", nearest);
}

std::string ColumnHint(const std::string& name, const std::vector<Token>& tokens,
                       const TableSource& source) {
  const Token* token = FindName(tokens, name);
  if (token != nullptr && token->quote == '"') return "; text goes in single quotes";
  std::vector<std::string> columns;
  for (const std::string& table : source.Names()) {
    if (FindName(tokens, table) == nullptr) continue;
    for (const ColumnSpec& spec : source.Find(table)->specs()) columns.push_back(spec.name);
  }
  return Suggestion(name.substr(name.rfind('.') + 1), columns);
}

// Null unless the token is text, or a parameter that holds text.
const std::string* TextOf(const Token& token, const Row& parameters) {
  if (token.quote == '\'') return &token.text;
  if (!token.text.starts_with(':')) return nullptr;
  return std::get_if<std::string>(FindField(parameters, token.text.substr(1)));
}

}  // namespace

absl::Status SqlMistake(const std::string& message, std::optional<size_t> offset) {
  absl::Status status = absl::InvalidArgumentError(message);
  // Clang and GCC give Cord's constructor from a std::string different symbols.
  if (offset) status.SetPayload(kOffsetKey, absl::Cord(absl::string_view(std::to_string(*offset))));
  return status;
}

std::optional<size_t> SqlErrorOffset(const absl::Status& status) {
  const auto payload = status.GetPayload(kOffsetKey);
  size_t offset = 0;
  if (!payload || !absl::SimpleAtoi(std::string(*payload), &offset)) return std::nullopt;
  return offset;
}

absl::Status ExplainRefusal(const std::string& message, int offset, std::string_view sql,
                            const TableSource& source) {
  constexpr std::string_view kNoColumn = "no such column: ", kNoTable = "no such table: ";
  if (message.ends_with("may not be modified")) return SqlMistake(kOnlySelect);
  const std::vector<Token> tokens = TokensOf(sql);
  std::optional<size_t> place = offset < 0 ? std::nullopt : std::optional<size_t>(offset);
  std::string hint;
  if (message.starts_with(kNoColumn)) {
    hint = ColumnHint(message.substr(kNoColumn.size()), tokens, source);
  } else if (message.starts_with(kNoTable)) {
    const std::string name = message.substr(kNoTable.size());
    if (const Token* token = FindName(tokens, name)) place = token->offset;  // SQLite gives none.
    hint = Suggestion(name, source.Names());
    if (hint.empty()) hint = "; the tables are " + absl::StrJoin(source.Names(), ", ");
  }
  return SqlMistake(message + hint, place);
}

absl::Status CheckPatterns(std::string_view sql, const Row& parameters) {
  const std::vector<Token> tokens = TokensOf(sql);
  const auto is = [&](size_t at, const char* text) {
    return at < tokens.size() && tokens[at].Is(text);
  };
  for (size_t at = 1; at < tokens.size(); ++at) {
    const bool follows_operator = is(at - 1, "regexp") && !is(at + 1, "|");
    const bool is_argument = is(at - 2, "regexp") && is(at - 1, "(") && is(at + 1, ",");
    const std::string* text =
        follows_operator || is_argument ? TextOf(tokens[at], parameters) : nullptr;
    if (text == nullptr) continue;
    const RE2 pattern(*text, RE2::Quiet);
    if (!pattern.ok()) return SqlMistake(kBadPattern + pattern.error(), tokens[at].offset);
  }
  return absl::OkStatus();
}

}  // namespace proflint
