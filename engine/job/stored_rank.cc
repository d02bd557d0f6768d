#include "engine/job/stored_rank.h"

#include <algorithm>

#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/host/stored_values.h"
#include "engine/views/views.h"
#include "proto/snapshot.pb.h"

namespace proflint {
namespace {

using proflint::Restore;
using proflint::Store;

void Store(Interval interval, stored::Interval& to) {
  to.set_start_ns(interval.start_ns);
  to.set_dur_ns(interval.dur_ns());
}

Interval Restore(const stored::Interval& from) {
  return {from.start_ns(), from.start_ns() + from.dur_ns()};
}

void Store(const Column& column, size_t rows, stored::Column& to) {
  const bool text = column.type == ColumnType::kText, real = column.type == ColumnType::kReal;
  to.set_type(text ? stored::Column::TEXT : real ? stored::Column::REAL : stored::Column::INT);
  bool any_null = false;
  for (size_t row = 0; row < rows; ++row) {
    to.add_is_null(column.IsNull(row));
    if (column.IsNull(row)) {
      any_null = true;
    } else if (text) {
      to.add_texts(std::string(column.Text(row)));
    } else if (real) {
      to.add_reals(column.Real(row));
    } else {
      to.add_ints(column.Raw(row));
    }
  }
  if (!any_null) to.clear_is_null();
}

void Store(const Table& table, stored::Table& to) {
  to.set_rows(table.rows());
  for (size_t place = 0; place < table.specs().size(); ++place) {
    if (table.specs()[place].name == "rank") continue;
    stored::Column& column = *to.add_columns();
    column.set_name(table.specs()[place].name);
    Store(table.column(place), table.rows(), column);
  }
}

// Hands out a stored column's cells in order.
class CellReader {
 public:
  explicit CellReader(const stored::Column* column) : column_(column) {}

  static bool HasRows(const stored::Column& column, uint64_t rows) {
    const auto& nulls = column.is_null();
    const int values = column.type() == stored::Column::TEXT   ? column.texts_size()
                       : column.type() == stored::Column::REAL ? column.reals_size()
                                                               : column.ints_size();
    return (nulls.empty() || static_cast<uint64_t>(nulls.size()) == rows) &&
           static_cast<uint64_t>(values + std::count(nulls.begin(), nulls.end(), true)) == rows;
  }

  Cell Next() {
    if (column_ == nullptr || (!column_->is_null().empty() && column_->is_null(row_++))) return {};
    if (column_->type() == stored::Column::TEXT) return column_->texts(value_++);
    if (column_->type() == stored::Column::REAL) return column_->reals(value_++);
    return column_->ints(value_++);
  }

 private:
  const stored::Column* column_;
  int row_ = 0;
  int value_ = 0;
};

// With today's columns, whatever the release that stored it had.
std::optional<Table> Restore(const stored::Table& from, const Table& schema) {
  if (from.columns().empty() && from.rows() > 0) return std::nullopt;
  for (const stored::Column& column : from.columns()) {
    if (!CellReader::HasRows(column, from.rows())) return std::nullopt;
  }
  std::vector<CellReader> readers;
  for (const ColumnSpec& spec : schema.specs()) {
    const auto found = std::find_if(from.columns().begin(), from.columns().end(),
                                    [&](const auto& column) { return column.name() == spec.name; });
    readers.emplace_back(found == from.columns().end() ? nullptr : &*found);
  }
  TableBuilder table(schema.specs());
  std::vector<Cell> cells(readers.size());
  for (uint64_t row = 0; row < from.rows(); ++row) {
    for (size_t place = 0; place < cells.size(); ++place) cells[place] = readers[place].Next();
    table.AddRow(cells);
  }
  return std::move(table).Finish();
}

void Store(const TimelineSlice& slice, stored::Slice& to) {
  Store(slice.window, *to.mutable_window());
  for (const Interval& claimed : slice.claimed) Store(claimed, *to.add_claimed());
  for (const TimelineSlice::Span& span : slice.spans) {
    stored::Slice::Span& out = *to.add_spans();
    out.set_track(span.track);
    out.set_name(span.name);
    out.set_kind(span.kind);
    out.set_tone(span.tone);
    Store(span.time, *out.mutable_time());
  }
}

TimelineSlice Restore(const stored::Slice& from) {
  TimelineSlice slice{.window = Restore(from.window())};
  for (const stored::Interval& claimed : from.claimed()) slice.claimed.push_back(Restore(claimed));
  for (const stored::Slice::Span& span : from.spans()) {
    slice.spans.push_back(
        {span.track(), span.name(), span.kind(), span.tone(), Restore(span.time())});
  }
  return slice;
}

void Store(const Finding& finding, stored::Finding& to) {
  to.set_rule(finding.rule);
  to.set_subject(finding.subject);
  to.set_severity(Store(finding.severity));
  to.set_least_severity(Store(finding.least_severity));
  to.set_most_severity(Store(finding.most_severity));
  to.set_summary(finding.summary);
  to.set_message(finding.message);
  to.set_fix(finding.fix);
  if (finding.saving_ns) to.set_saving_ns(*finding.saving_ns);
  if (finding.added_saving_ns) to.set_added_saving_ns(*finding.added_saving_ns);
  if (finding.saving_alone_ns) to.set_saving_alone_ns(*finding.saving_alone_ns);
  to.set_next_limit(std::string(NameOf(finding.next_limit)));
  to.set_saving_is_bound(finding.saving_is_bound);
  if (finding.location) Store(*finding.location, *to.mutable_location());
  to.set_scope(finding.scope);
  for (const Row& row : finding.evidence) Store(row, *to.add_evidence());
  for (const Symptom& symptom : finding.symptoms) {
    stored::Symptom& out = *to.add_symptoms();
    out.set_rule(symptom.rule);
    out.set_message(symptom.message);
  }
  to.set_advice_key(finding.advice_key);
  for (const Interval span : finding.spans) Store(span, *to.add_spans());
  if (finding.slice) Store(*finding.slice, *to.mutable_slice());
}

Finding Restore(const stored::Finding& from) {
  Finding finding{.rule = from.rule(),
                  .subject = from.subject(),
                  .severity = Restore(from.severity()),
                  .least_severity = Restore(from.least_severity()),
                  .most_severity = Restore(from.most_severity()),
                  .summary = from.summary(),
                  .message = from.message(),
                  .fix = from.fix(),
                  .scope = from.scope(),
                  .advice_key = from.advice_key()};
  if (from.has_saving_ns()) finding.saving_ns = from.saving_ns();
  if (from.has_added_saving_ns()) finding.added_saving_ns = from.added_saving_ns();
  if (from.has_saving_alone_ns()) finding.saving_alone_ns = from.saving_alone_ns();
  finding.next_limit = sdk::Named<sdk::Bottleneck>(from.next_limit());
  finding.saving_is_bound = from.saving_is_bound();
  if (from.has_location()) finding.location = Restore(from.location());
  for (const stored::Row& row : from.evidence()) finding.evidence.push_back(Restore(row));
  for (const stored::Symptom& symptom : from.symptoms()) {
    finding.symptoms.push_back({symptom.rule(), symptom.message()});
  }
  for (const stored::Interval& span : from.spans()) finding.spans.push_back(Restore(span));
  if (from.has_slice()) finding.slice = Restore(from.slice());
  return finding;
}

void Store(const Advice& advice, stored::Rank& to) {
  for (const Finding& finding : advice.findings) Store(finding, *to.add_findings());
  for (const Skipped& skipped : advice.skipped) {
    stored::Skipped& out = *to.add_skipped();
    out.set_rule(skipped.rule);
    out.set_reason(skipped.reason);
  }
  for (const OverviewVerdict& verdict : advice.verdicts) {
    stored::Verdict& out = *to.add_verdicts();
    out.set_field(verdict.field);
    out.set_level(verdict.level);
    out.set_statement(verdict.statement);
    out.set_fix(verdict.fix);
  }
  for (const Diagnostic& diagnostic : advice.diagnostics) {
    stored::Diagnostic& out = *to.add_diagnostics();
    out.set_severity(Store(diagnostic.severity));
    out.set_message(diagnostic.message);
  }
  for (const std::string& id : advice.left_out) to.add_left_out(id);
}

Advice RestoreAdvice(const stored::Rank& from) {
  Advice advice{.left_out = {from.left_out().begin(), from.left_out().end()}};
  for (const stored::Finding& each : from.findings()) advice.findings.push_back(Restore(each));
  for (const stored::Skipped& each : from.skipped()) {
    advice.skipped.push_back({each.rule(), each.reason()});
  }
  for (const stored::Verdict& each : from.verdicts()) {
    advice.verdicts.push_back({each.field(), each.level(), each.statement(), each.fix()});
  }
  for (const stored::Diagnostic& each : from.diagnostics()) {
    advice.diagnostics.push_back({Restore(each.severity()), each.message()});
  }
  return advice;
}

void Store(const Stamp& stamp, stored::Stamp& to) {
  to.set_recorded_ns(stamp.recorded_ns);
  to.set_commit(stamp.commit);
  to.set_use(static_cast<int>(stamp.use));
  to.set_kept_ns(stamp.kept_ns);
  to.set_start_ns(stamp.start_ns);
  to.set_accepted(WithoutHome(stamp.accepted));
}

// A use that only a later release knows puts no run into the baseline.
Stamp Restore(const stored::Stamp& from) {
  const auto time = [](int64_t ns) { return std::clamp<int64_t>(ns, 0, INT64_MAX - 1); };
  const bool is_known = from.use() >= 0 && from.use() <= static_cast<int>(Stamp::Use::kFaster);
  return {.recorded_ns = time(from.recorded_ns()),
          .commit = ToValidUtf8(from.commit()),
          .use = is_known ? static_cast<Stamp::Use>(from.use()) : Stamp::Use::kPassed,
          .kept_ns = time(from.kept_ns()),
          .start_ns = time(from.start_ns()),
          .accepted = ToValidUtf8(from.accepted())};
}

}  // namespace

void StoreRank(const MappedRank& rank, stored::Rank& to) {
  const RankSummary& summary = rank.summary;
  to.set_rank(summary.rank);
  to.set_rank_is_stated(rank.rank_is_stated);
  to.set_analysis(rank.analysis);
  Store(rank.stamp, *to.mutable_stamp());
  to.set_loss(rank.loss);
  to.set_missing_ranks(rank.missing_ranks);
  for (const std::string& name : summary.tables.Names()) {
    const Table& table = *summary.tables.Find(name);
    if (table.rows() == 0) continue;
    stored::Table& out = *to.add_tables();
    out.set_name(name);
    Store(table, out);
  }
  Store(summary.advice, to);
  for (const RuleStamp& rule : summary.rules) {
    stored::Rule& out = *to.add_rules();
    out.set_id(rule.id);
    out.set_hash(rule.hash);
    out.set_team_hash(rule.team_hash);
  }
}

std::optional<MappedRank> RestoreRank(const stored::Rank& from,
                                      std::span<const std::string_view> only) {
  RankSummary summary{.rank = from.rank(), .advice = only.empty() ? RestoreAdvice(from) : Advice()};
  for (const ViewDefinition& view : ViewDefinitions()) {
    if (!view.summary || (!only.empty() && std::ranges::count(only, view.name) == 0)) continue;
    const auto found = std::find_if(from.tables().begin(), from.tables().end(),
                                    [&](const auto& table) { return table.name() == view.name; });
    std::optional<Table> table =
        Restore(found == from.tables().end() ? stored::Table::default_instance() : *found,
                *EmptyViews().Find(view.name));
    if (!table) return std::nullopt;
    summary.tables.Put(std::string(view.name), *std::move(table));
  }
  for (const stored::Rule& rule : from.rules()) {
    summary.rules.push_back({.id = rule.id(), .hash = rule.hash(), .team_hash = rule.team_hash()});
  }
  const Table& profile = *summary.tables.Find("profile");
  if (profile.rows() == 0) return std::nullopt;
  const bool cut_off = profile["cut_off"].Int(0) == 1;
  std::string loss = from.loss().empty() && cut_off ? "a profile is cut short" : from.loss();
  return MappedRank{std::move(summary),   from.rank_is_stated(), std::move(loss),
                    from.missing_ranks(), from.analysis(),       Restore(from.stamp())};
}

}  // namespace proflint
