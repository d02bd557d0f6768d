// inside(rank, id, column, pattern): whether one of an event's owners has such a cell.

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_split.h"
#include "engine/base/text.h"
#include "engine/sql/extensions.h"
#include "proflint/patterns.hpp"
#include "proflint/vocabulary.hpp"

namespace proflint {
namespace {

// The rows of `events`, which may hold several ranks one after another.
class EventRows {
 public:
  explicit EventRows(const Table& events)
      : rows_(events.rows()),
        ranks_(events["rank"]),
        ids_(events["id"]),
        links_{&events["owner"], &events["parent"], &events["launcher"]} {
    for (size_t row = 0; row < rows_; ++row) {
      if (row == 0 || ranks_.Int(row) != ranks_.Int(row - 1)) first_.emplace(ranks_.Int(row), row);
    }
  }

  size_t size() const { return rows_; }

  std::optional<size_t> Find(int64_t rank, int64_t id) const {
    const auto first = first_.find(rank);
    if (first == first_.end() || id < 0) return std::nullopt;
    const size_t row = first->second + static_cast<size_t>(id);
    if (row >= rows_ || ranks_.Int(row) != rank || ids_.Int(row) != id) return std::nullopt;
    return row;
  }

  // A table that a test case wrote by hand may give only `parent` or `launcher`.
  std::optional<size_t> OwnerOf(size_t row) const {
    for (const Column* link : links_) {
      if (!link->IsNull(row)) return Find(ranks_.Int(row), link->Int(row));
    }
    return std::nullopt;
  }

 private:
  size_t rows_;
  const Column &ranks_, &ids_;
  const Column* links_[3];
  absl::flat_hash_map<int64_t, size_t> first_;
};

// One column and pattern. Each row and each distinct text is judged once at most.
class Surrounding {
 public:
  Surrounding(const EventRows& rows, const Column& column, std::string pattern, bool by_word)
      : rows_(rows),
        column_(column),
        pattern_(std::move(pattern)),
        by_word_(by_word),
        by_text_(column.dictionary.size()),
        by_row_(rows.size()) {}

  bool Holds(size_t row) {
    Answer answer = kNo;
    for (auto at = rows_.OwnerOf(row); at; at = rows_.OwnerOf(*at)) {
      if (by_row_[*at] != kUnknown) {
        answer = by_row_[*at];
        break;
      }
      // Marked at once, so that a cycle ends.
      by_row_[*at] = kNo;
      path_.push_back(*at);
      if (!Fits(*at)) continue;
      answer = kYes;
      break;
    }
    for (; !path_.empty(); path_.pop_back()) by_row_[path_.back()] = answer;
    return answer == kYes;
  }

 private:
  enum Answer : uint8_t { kUnknown, kNo, kYes };

  bool Fits(size_t row) {
    if (column_.IsNull(row)) return false;
    Answer& known = by_text_[column_.Raw(row)];
    if (known == kUnknown) known = Fits(column_.Text(row)) ? kYes : kNo;
    return known == kYes;
  }

  bool Fits(std::string_view text) const {
    if (!by_word_) return sdk::Matches(text, pattern_);
    const std::vector<std::string> words = absl::StrSplit(std::string(text), ' ');
    return std::ranges::any_of(words,
                               [&](const auto& word) { return sdk::Matches(word, pattern_); });
  }

  const EventRows& rows_;
  const Column& column_;
  std::string pattern_;
  bool by_word_;
  std::vector<Answer> by_text_;
  std::vector<Answer> by_row_;  // Whether the row or one of its owners fits.
  std::vector<size_t> path_;
};

// Empty for a column of free text.
std::span<const std::string_view> WordsOfColumn(std::string_view column) {
  if (column == "kind") return sdk::Words<sdk::Kind>::kAll;
  if (column == "role") return sdk::Words<sdk::Role>::kAll;
  if (column == "category") return sdk::Words<sdk::Category>::kAll;
  if (column == "purpose") return sdk::Words<sdk::Activity>::kAll;
  return {};
}

// A misspelling would otherwise leave a rule silent for good.
std::optional<std::string> MistakeIn(const Table* events, const std::string& column,
                                     const std::string& pattern) {
  const Column* cells = events != nullptr ? events->Find(column) : nullptr;
  if (events == nullptr)
    return "inside() needs the table events, which a job rule or snapshot lacks";
  if (cells == nullptr || cells->type != ColumnType::kText) {
    return fmt::format(
        "inside(rank, id, column, pattern) takes a text column of events, such as 'name', 'role' "
        "or 'tags', and not '{}'",
        Printable(column));
  }
  const std::span<const std::string_view> words = WordsOfColumn(column);
  const auto fits = [&](std::string_view word) { return sdk::Matches(word, pattern); };
  if (words.empty() || std::ranges::any_of(words.subspan(1), fits)) return std::nullopt;
  std::string all;
  for (const std::string_view word : words.subspan(1)) all += fmt::format(" {}", word);
  return fmt::format("no {} is '{}'; these exist:{}", column, Printable(pattern), all);
}

class InsideFunction {
 public:
  explicit InsideFunction(const TableSource& source) : source_(source) {}

  void Call(sqlite3_context* context, sqlite3_value** values) {
    const auto is_null = [](sqlite3_value* value) {
      return sqlite3_value_type(value) == SQLITE_NULL;
    };
    if (std::any_of(values, values + 4, is_null)) return;
    const auto text = [&](int place) {
      const auto* data = reinterpret_cast<const char*>(sqlite3_value_text(values[place]));
      return std::string_view(data, sqlite3_value_bytes(values[place]));
    };
    Surrounding* const surrounding = Find(context, text(2), text(3));
    if (surrounding == nullptr) return;
    const auto row = rows_->Find(sqlite3_value_int64(values[0]), sqlite3_value_int64(values[1]));
    if (row) sqlite3_result_int(context, surrounding->Holds(*row) ? 1 : 0);
  }

 private:
  struct Kept {
    std::string column, pattern;
    std::unique_ptr<Surrounding> surrounding;
  };
  // Each takes a byte for each event.
  static constexpr size_t kMostKept = 32;

  // Null, with the error set, on a mistake.
  Surrounding* Find(sqlite3_context* context, std::string_view column, std::string_view pattern) {
    for (const Kept& kept : kept_) {
      if (kept.column == column && kept.pattern == pattern) return kept.surrounding.get();
    }
    Kept added{std::string(column), std::string(pattern)};
    const Table* const events = source_.Find("events");
    if (const auto mistake = MistakeIn(events, added.column, added.pattern)) {
      sqlite3_result_error(context, mistake->c_str(), -1);
      return nullptr;
    }
    if (!rows_) rows_.emplace(*events);
    if (kept_.size() == kMostKept) kept_.clear();
    added.surrounding =
        std::make_unique<Surrounding>(*rows_, (*events)[column], added.pattern, column == "tags");
    return kept_.emplace_back(std::move(added)).surrounding.get();
  }

  const TableSource& source_;
  std::optional<EventRows> rows_;
  std::vector<Kept> kept_;
};

}  // namespace

void AddInsideFunction(sqlite3* db, const TableSource& source) {
  sqlite3_create_function_v2(
      db, "inside", 4, SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
      new InsideFunction(source),
      [](sqlite3_context* context, int, sqlite3_value** values) {
        static_cast<InsideFunction*>(sqlite3_user_data(context))->Call(context, values);
      },
      nullptr, nullptr, [](void* function) { delete static_cast<InsideFunction*>(function); });
}

}  // namespace proflint
