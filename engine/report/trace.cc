#include "engine/report/trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "absl/strings/str_join.h"
#include "engine/analysis/step_plan.h"
#include "engine/analysis/timeline.h"
#include "engine/base/status.h"
#include "engine/drawing/lanes.h"
#include "engine/report/summaries.h"
#include "engine/report/trace_writer.h"
#include "engine/report/wording.h"
#include "engine/views/open_rank.h"

namespace proflint {
namespace {

// A browser's tab has room for a few million events.
constexpr size_t kMostTracedRanks = 8;

// First those that findings point at, then the lowest.
std::vector<int> TracedRanks(const Report& report) {
  std::vector<int> ranks;
  const auto add = [&](int rank) {
    if (ranks.size() < kMostTracedRanks && std::ranges::count(ranks, rank) == 0)
      ranks.push_back(rank);
  };
  const Table& all = TableOf(report, "profile");
  std::vector<int> known(all.rows());
  for (size_t row = 0; row < all.rows(); ++row) known[row] = static_cast<int>(all["rank"].Int(row));
  for (const Finding& finding : report.advice.findings) {
    const std::optional<int> rank = RankToShow(finding);
    if (rank && std::ranges::count(known, *rank) > 0) add(*rank);
  }
  std::ranges::for_each(known, add);
  std::ranges::sort(ranks);
  return ranks;
}

void AddArgument(std::string& arguments, std::string_view key, std::string_view json) {
  arguments.append(arguments.empty() ? "\"" : ",\"").append(key).append("\":").append(json);
}

void AddTextArgument(std::string& arguments, std::string_view key, std::string_view text) {
  if (!text.empty()) AddArgument(arguments, key, TraceText(text));
}

// A column's cells as JSON. Each distinct text is made once.
class JsonCells {
 public:
  explicit JsonCells(const Column& column) : column_(column), texts_(column.dictionary.size()) {}

  bool IsNull(size_t row) const { return column_.IsNull(row); }
  // Valid until the next call.
  std::string_view operator[](size_t row) {
    if (column_.type != ColumnType::kText) return number_ = std::to_string(column_.Raw(row));
    std::string& text = texts_[column_.Raw(row)];
    if (text.empty()) text = TraceText(column_.Text(row));
    return text;
  }

 private:
  const Column& column_;
  std::vector<std::string> texts_;
  std::string number_;
};

// What Perfetto shows of a selected event.
class EventArguments {
 public:
  explicit EventArguments(const OpenRank& rank) : profile_(rank.profile) {
    const Table& events = *rank.views.Find("events");
    for (const char* name : {"id", "step", "role", "purpose", "category", "user_file", "user_line",
                             "shapes", "dtypes", "precision", "float_ops", "bytes", "host_memory",
                             "blocks", "block_threads", "collective", "group_size", "provider"}) {
      columns_.emplace_back(name, events[name]);
    }
  }

  // Valid until the next call.
  std::string_view Of(EventId id) {
    text_.clear();
    const StringId name = profile_.events.name[id], short_name = ShortNameOf(profile_, name);
    if (short_name != name) {
      std::string& known = short_names_[short_name];
      if (known.empty()) known = TraceText(profile_.strings[short_name]);
      AddArgument(text_, "short_name", known);
    }
    for (auto& [key, cells] : columns_) {
      if (!cells.IsNull(id)) AddArgument(text_, key, cells[id]);
    }
    if (const TreeId scope = profile_.events.scope[id]; scope != kNone) {
      std::string& known = scopes_[scope];
      if (known.empty()) known = TraceText(profile_.scopes.Path(scope, profile_.strings));
      AddArgument(text_, "scope", known);
    }
    return text_;
  }

 private:
  const Profile& profile_;
  std::vector<std::pair<std::string_view, JsonCells>> columns_;
  std::map<StringId, std::string> short_names_;
  std::map<TreeId, std::string> scopes_;
  std::string text_;
};

class RankTracer {
 public:
  // `label` starts the names of its processes.
  RankTracer(const OpenRank& rank, std::string label, TraceWriter& writer)
      : rank_(rank),
        profile_(rank.profile),
        steps_(rank.views.steps().steps),
        label_(std::move(label)),
        writer_(writer),
        summary_(writer.AddProcess(label_ + "findings and steps")) {}

  void WriteFinding(const Finding& finding, double step_ns) {
    constexpr size_t kMostSlicesWithFix = 1000;
    const Finding* own = rank_.Find(finding);
    Intervals times = own != nullptr ? own->claims : Intervals();
    std::string arguments;
    AddTextArgument(arguments, "severity", NameOf(finding.severity));
    AddTextArgument(arguments, "message", finding.message);
    AddTextArgument(arguments, "saves", SavingText(finding, step_ns));
    AddTextArgument(arguments, "at", PlaceText(finding));
    if (times.size() <= kMostSlicesWithFix) AddTextArgument(arguments, "fix", finding.fix);
    if (times.empty()) {
      const auto steady = std::ranges::find(steps_, true, &Step::steady);
      const int64_t start_ns = steady != steps_.end() ? steady->window.start_ns : 0;
      times = {{start_ns, start_ns}};
      AddTextArgument(arguments, "when", "At no particular time.");
    }
    TraceRow row(writer_, summary_, "finding " + finding.rule, ++findings_);
    const std::string name = TraceText(finding.rule);
    for (const Interval time : times)
      writer_.Slice(row.Place(time), time, name, "finding", arguments);
  }

  void WriteSteps() {
    TraceRow row(writer_, summary_, "steps", 0);
    const Table& table = *rank_.views.Find("steps");
    for (size_t at = 0; at < steps_.size(); ++at) {
      const Step& step = steps_[at];
      std::string arguments;
      AddArgument(arguments, "steady", step.steady ? "true" : "false");
      AddTextArgument(arguments, "marker", step.name);
      AddTextArgument(arguments, "phase", step.phase);
      for (size_t cause = 1; cause < kCauseCount; ++cause) {
        const std::string column = fmt::format("{}_ns", NameOf(static_cast<Cause>(cause)));
        if (const int64_t ns = table[column].Int(at); ns > 0)
          AddArgument(arguments, column, std::to_string(ns));
      }
      const std::string name = fmt::format(R"("step {}{}")", at, step.warmup ? " (warm-up)" : "");
      writer_.Slice(row.Place(step.window), step.window, name, "step", arguments);
    }
  }

  void WriteEvents() {
    const Events& events = profile_.events;
    AddProcesses();
    JsonCells names((*rank_.views.Find("events"))["name"]);
    EventArguments arguments(rank_);
    std::vector<TraceWriter::Thread> threads(events.size());
    for (EventId id = 0; id < events.size() && writer_.status().ok();) {
      const auto key = RowKey(id);
      for (TraceRow row = RowOf(id); id < events.size() && RowKey(id) == key; ++id) {
        const EventId parent = events.parent[id];
        threads[id] =
            row.Place(events.time(id), parent != kNone ? threads[parent] : TraceWriter::Thread());
        writer_.Slice(threads[id], events.time(id), names[id], NameOf(events.kind[id]),
                      arguments.Of(id));
      }
    }
    for (EventId id = 0; id < events.size(); ++id) {
      const EventId from = events.launcher[id];
      if (from != kNone && events.start_ns[from] <= events.start_ns[id])
        writer_.Arrow(threads[from], events.start_ns[from], threads[id], events.start_ns[id]);
    }
  }

  void WriteMemory() {
    for (const MemorySample& sample : profile_.memory) {
      std::string totals;
      if (sample.allocated_bytes != kNullInt)
        AddArgument(totals, "allocated_bytes", std::to_string(sample.allocated_bytes));
      if (sample.reserved_bytes != kNullInt)
        AddArgument(totals, "reserved_bytes", std::to_string(sample.reserved_bytes));
      if (!totals.empty())
        writer_.Counter(ProcessOf(sample.device), R"("memory")", sample.time_ns, totals);
    }
  }

 private:
  // The host first, then the devices that were used.
  void AddProcesses() {
    for (const Track& track : profile_.tracks) processes_[track.device] = 0;
    for (const MemorySample& sample : profile_.memory) processes_[sample.device] = 0;
    for (auto& [place, pid] : processes_)
      pid = writer_.AddProcess(label_ + (place == kNone ? "host" : DeviceName(place)));
  }
  int ProcessOf(int32_t device) const { return processes_.at(device); }
  std::string DeviceName(int32_t place) const {
    const Device& device = profile_.devices[place];
    return DeviceTitle(device) + (device.name.empty() ? "" : " (" + device.name + ")");
  }

  std::pair<TrackId, int> RowKey(EventId id) const {
    return {profile_.events.track[id], LayerOf(profile_.events.kind[id])};
  }
  TraceRow RowOf(EventId id) {
    constexpr std::array<const char*, kLayers> kParts = {"", ", Python", ", profiler overhead"};
    const auto [place, part] = RowKey(id);
    const Track& track = profile_.tracks[place];
    const bool drives_steps = !steps_.empty() && steps_.front().track == place;
    const int order = drives_steps ? 0 : track.background ? 2 : 1;
    return {writer_, ProcessOf(track.device), track.name + kParts[part], order};
  }

  const OpenRank& rank_;
  const Profile& profile_;
  const std::vector<Step>& steps_;
  std::string label_;
  TraceWriter& writer_;
  int summary_;
  int findings_ = 0;
  std::map<int32_t, int> processes_;  // By place in Profile::devices.
};

// How long after the job's first rank this one began, if their clocks can be the same.
std::optional<int64_t> OffsetInJob(const Profile& profile, const JobFacts& job) {
  constexpr int64_t kFurthestApartNs = int64_t{600} * 1'000'000'000;
  if (!profile.epoch_ns || *profile.epoch_ns < job.stamp.recorded_ns) return std::nullopt;
  const int64_t offset_ns = *profile.epoch_ns - job.stamp.recorded_ns;
  return offset_ns <= kFurthestApartNs ? std::optional(offset_ns) : std::nullopt;
}

}  // namespace

absl::Status NoEventsToTrace(std::string_view snapshot) {
  return absl::FailedPreconditionError(
      fmt::format("{}: a snapshot has no events, so it gives no trace\n"
                  "  help: pass the profile that it was made from",
                  snapshot));
}

std::optional<Diagnostic> NoteOnTracedRanks(const Report& report) {
  const std::vector<int> ranks = TracedRanks(report);
  if (std::ssize(ranks) >= report.job.ranks) return std::nullopt;
  return Diagnostic{
      Severity::kNote,
      fmt::format("the trace holds only ranks {}; for another, check its file by itself",
                  absl::StrJoin(ranks, ", "))};
}

absl::Status StreamTrace(const Report& report, const Sink& sink) {
  if (!report.open_rank) return NoEventsToTrace(report.job.source);
  TraceWriter writer(sink);
  for (const int number : TracedRanks(report)) {
    ASSIGN_OR_RETURN(const std::shared_ptr<const OpenRank> rank, report.open_rank(number));
    std::string label = rank->profile.averaged ? "means laid end to end: " : "";
    if (report.job.ranks > 1) {
      const std::optional<int64_t> offset_ns = OffsetInJob(rank->profile, report.job);
      writer.SetOffset(offset_ns.value_or(0));
      label = fmt::format("rank {}{}: {}", number, offset_ns ? "" : " (own clock)", label);
    }
    RankTracer tracer(*rank, std::move(label), writer);
    tracer.WriteSteps();
    for (const Finding& finding : report.advice.findings) {
      if (finding.ranks.empty() || std::ranges::binary_search(finding.ranks, number))
        tracer.WriteFinding(finding, JudgedStepNs(report.job));
    }
    tracer.WriteEvents();
    tracer.WriteMemory();
    RETURN_IF_ERROR(writer.status());
  }
  return writer.Finish();
}

}  // namespace proflint
