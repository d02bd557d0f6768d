#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/statistics.h"
#include "engine/model/intervals.h"
#include "engine/sql/budget.h"
#include "engine/sql/extensions.h"
#include "engine/sql/mistakes.h"

namespace proflint {
namespace {

bool IsNull(sqlite3_value* value) { return sqlite3_value_type(value) == SQLITE_NULL; }

bool AnyNull(int count, sqlite3_value** values) {
  return std::any_of(values, values + count, IsNull);
}

re2::StringPiece TextOf(sqlite3_value* value) {
  const auto* text = reinterpret_cast<const char*>(sqlite3_value_text(value));
  return {text, static_cast<size_t>(sqlite3_value_bytes(value))};
}

// `text REGEXP pattern` calls regexp(pattern, text).
void Regexp(sqlite3_context* context, int count, sqlite3_value** values) {
  if (AnyNull(count, values)) return;
  std::unique_ptr<RE2> compiled;
  const auto* pattern = static_cast<const RE2*>(sqlite3_get_auxdata(context, 0));
  if (pattern == nullptr) {
    compiled = std::make_unique<RE2>(TextOf(values[0]), RE2::Quiet);
    pattern = compiled.get();
  }
  if (!pattern->ok()) {
    return sqlite3_result_error(context, (kBadPattern + pattern->error()).c_str(), -1);
  }
  sqlite3_result_int(context, RE2::PartialMatch(TextOf(values[1]), *pattern) ? 1 : 0);
  if (compiled) {
    sqlite3_set_auxdata(context, 0, compiled.release(),
                        [](void* old) { delete static_cast<RE2*>(old); });
  }
}

// From a start and a duration. Both are clamped so that no length can overflow.
Interval IntervalOf(sqlite3_value** values) {
  constexpr sqlite3_int64 kFar = sqlite3_int64{1} << 61;
  const int64_t start = std::clamp(sqlite3_value_int64(values[0]), -kFar, kFar);
  return {start, start + std::clamp<sqlite3_int64>(sqlite3_value_int64(values[1]), 0, kFar)};
}

void OverlapOfTwo(sqlite3_context* context, int count, sqlite3_value** values) {
  if (AnyNull(count, values)) return;
  sqlite3_result_int64(context, Common(IntervalOf(values), IntervalOf(values + 2)).dur_ns());
}

// What an aggregate has gathered for one group, counted against the query's memory.
template <typename Item>
struct Gathered {
  std::vector<Item> items;
  double percent = 50;

  ~Gathered() { Budget::Charge(-static_cast<int64_t>(items.size() * sizeof(Item))); }

  // Null, with the error set, if memory has run out.
  static Gathered* Add(sqlite3_context* context, Item item) {
    auto** slot = static_cast<Gathered**>(sqlite3_aggregate_context(context, sizeof(Gathered*)));
    if (slot == nullptr || !Budget::Charge(sizeof(Item))) {
      sqlite3_result_error_nomem(context);
      return nullptr;
    }
    if (*slot == nullptr) *slot = new Gathered;
    (*slot)->items.push_back(item);
    return *slot;
  }

  // Null if the group had no values.
  static std::unique_ptr<Gathered> Take(sqlite3_context* context) {
    auto** slot = static_cast<Gathered**>(sqlite3_aggregate_context(context, 0));
    return std::unique_ptr<Gathered>(slot != nullptr ? *slot : nullptr);
  }
};

void AddNumber(sqlite3_context* context, int count, sqlite3_value** values) {
  if (IsNull(values[0])) return;
  auto* numbers = Gathered<double>::Add(context, sqlite3_value_double(values[0]));
  if (numbers == nullptr || count == 1) return;
  const double percent = sqlite3_value_double(values[1]);
  if (IsNull(values[1]) || percent < 0 || percent > 100) {
    return sqlite3_result_error(context, "percentile(x, p) takes p from 0 to 100", -1);
  }
  numbers->percent = percent;
}

void FinishPercentile(sqlite3_context* context) {
  const auto numbers = Gathered<double>::Take(context);
  if (!numbers) return;
  sqlite3_result_double(context, Percentile(numbers->items, numbers->percent / 100));
}

// Welford's running sums, which SQLite zeroes.
struct Spread {
  double count, mean, squares;
};

void AddToSpread(sqlite3_context* context, int, sqlite3_value** values) {
  if (IsNull(values[0])) return;
  auto* spread = static_cast<Spread*>(sqlite3_aggregate_context(context, sizeof(Spread)));
  if (spread == nullptr) return sqlite3_result_error_nomem(context);
  const double value = sqlite3_value_double(values[0]);
  const double distance = value - spread->mean;
  spread->mean += distance / ++spread->count;
  spread->squares += distance * (value - spread->mean);
}

void FinishSpread(sqlite3_context* context) {
  const auto* spread = static_cast<Spread*>(sqlite3_aggregate_context(context, 0));
  if (spread == nullptr || spread->count < 2) return;
  sqlite3_result_double(context, std::sqrt(spread->squares / (spread->count - 1)));
}

void AddInterval(sqlite3_context* context, int count, sqlite3_value** values) {
  if (!AnyNull(count, values)) Gathered<Interval>::Add(context, IntervalOf(values));
}

void FinishUnion(sqlite3_context* context) {
  const auto intervals = Gathered<Interval>::Take(context);
  sqlite3_result_int64(context, intervals ? Length(Unite(intervals->items)) : 0);
}

}  // namespace

void AddFunctions(sqlite3* db) {
  constexpr int kFlags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  const auto scalar = [db](const char* name, int arguments, auto function) {
    sqlite3_create_function(db, name, arguments, kFlags, nullptr, function, nullptr, nullptr);
  };
  const auto aggregate = [db](const char* name, int arguments, auto add, auto finish) {
    sqlite3_create_function(db, name, arguments, kFlags, nullptr, nullptr, add, finish);
  };
  scalar("regexp", 2, Regexp);
  scalar("overlap_ns", 4, OverlapOfTwo);
  aggregate("percentile", 2, AddNumber, FinishPercentile);
  aggregate("median", 1, AddNumber, FinishPercentile);
  aggregate("stddev", 1, AddToSpread, FinishSpread);
  aggregate("union_ns", 2, AddInterval, FinishUnion);
}

}  // namespace proflint
