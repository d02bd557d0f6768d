// Turns statistics for each node into one inference in which every node takes its mean time.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "engine/model/reader_tables.h"
#include "engine/readers/common/messages.h"
#include "engine/readers/tflite/benchmark.h"

namespace proflint::tflite_reader {
namespace {

// Hexagon counts cycles inside its partitions, so those rows come to far more than the partitions.
constexpr double kInnerTimeTolerance = 1.1;

// Small enough for sums over any number of rows that a file can hold.
int64_t Rounded(double value) { return std::llround(std::clamp(value, 0.0, 1e13)); }

// Microseconds as nanoseconds, or kilobytes as bytes.
Cell Thousandfold(std::optional<double> value) {
  if (!value || !(std::abs(*value * 1e3) < 9e18)) return {};
  return std::llround(*value * 1e3);
}

// Empty for a delegate that runs on the CPU, or of which we cannot tell.
std::string_view AcceleratorType(std::string_view provider) {
  if (TypeHasTag(provider, "on_gpu")) return "gpu";
  return TypeHasTag(provider, "on_npu") ? "other" : "";
}

// "[block/conv;block/relu, other]:7" is in the scope "block/conv".
std::string_view ScopePath(const NodeRow& row) {
  const std::string_view name = row.name;
  if (name.empty()) return row.type;
  if (name.starts_with(kDelegatePrefix)) return name.substr(kDelegatePrefix.size());
  if (!name.starts_with('[')) return name;
  const std::string_view first = name.substr(1, name.find_first_of(";,]") - 1);
  return first.empty() ? row.type : first;
}

// A row of the inference, and the time that is its own.
struct Work {
  const Section* section;
  NodeRow row;  // With its real type.
  std::string provider;
  double self_us = 0;
  bool counted = true;
};

Work WorkOf(const Section& section, const NodeRow& row, std::string_view delegate) {
  Work work = {&section, row, std::string(ProviderOf(row)), row.inference_us};
  if (section.inside_delegate) work.provider = delegate;
  if (row.type == "DelegateOpInvoke" && row.name.starts_with(kDelegatePrefix)) {
    const std::string_view name = std::string_view(row.name).substr(kDelegatePrefix.size());
    work.row.type = name.substr(0, name.rfind(':'));
  }
  if (section.at_start_up) work.provider.clear();
  return work;
}

// The file does not say which caller ran which inner row, so callers give up equal shares.
void TakeInnerTimeOut(std::vector<Work>& all, auto is_caller, auto is_inner) {
  double outer_us = 0, inner_us = 0;
  for (const Work& work : all) {
    if (work.section->at_start_up) continue;
    if (is_caller(work)) outer_us += work.row.inference_us;
    if (is_inner(work)) inner_us += work.row.inference_us;
  }
  // With no caller they are graphs of their own, such as a model's other signatures.
  if (outer_us <= 0 || inner_us <= 0) return;
  const bool fits = inner_us <= kInnerTimeTolerance * outer_us;
  for (Work& work : all) {
    if (work.section->at_start_up) continue;
    if (fits && is_caller(work)) work.self_us *= std::max(0.0, 1 - inner_us / outer_us);
    if (fits && is_inner(work)) work.self_us *= std::min(1.0, outer_us / inner_us);
    if (!fits && is_inner(work)) work.counted = false;
  }
}

std::vector<Work> ListWork(const Benchmark& benchmark) {
  std::string_view delegate = "delegate";
  for (const Section& section : benchmark.sections) {
    const auto partition = std::ranges::find_if(section.rows, IsPartition);
    if (partition != section.rows.end()) delegate = ProviderOf(*partition);
  }
  std::vector<Work> all;
  for (const Section& section : benchmark.sections) {
    for (const NodeRow& row : section.rows) all.push_back(WorkOf(section, row, delegate));
  }
  const Section* main = benchmark.MainGraph();
  TakeInnerTimeOut(
      all, [](const Work& work) { return TypeHasTag(work.row.type, "container"); },
      [&](const Work& work) { return work.section != main && !work.section->inside_delegate; });
  TakeInnerTimeOut(
      all, [](const Work& work) { return !work.section->inside_delegate && IsPartition(work.row); },
      [](const Work& work) { return work.section->inside_delegate; });
  for (Work& work : all) work.counted &= !work.section->at_start_up;
  return all;
}

Table OpStats(const std::vector<Work>& all) {
  TableBuilder table(OpStatsColumns());
  for (const auto& [section, row, provider, self_us, counted] : all) {
    std::vector<Cell> cells = {section->at_start_up ? "init" : "inference",
                               section->inside_delegate ? Cell() : Cell(section->subgraph),
                               section->name,
                               row.name,
                               row.type,
                               provider,
                               row.run_order,
                               row.calls,
                               Thousandfold(row.inference_us),
                               counted ? Thousandfold(self_us) : Cell(),
                               row.samples};
    for (const Statistics* of : {&row.time_us, &row.memory_kb}) {
      // Memory is measured only around the runtime's own work; elsewhere a zero means nothing.
      const bool measured = of == &row.time_us || section->at_start_up || of->avg != 0.0;
      for (const auto& value :
           {of->first, of->last, of->avg, of->min, of->max, of->stddev, of->sum}) {
        cells.push_back(measured ? Thousandfold(value) : Cell());
      }
      cells.push_back(measured && of->variance ? Cell(*of->variance * 1e6) : Cell());
    }
    table.AddRow(cells);
  }
  return std::move(table).Finish();
}

class Layout {
 public:
  Layout(const Benchmark& benchmark, Profile& profile)
      : benchmark_(benchmark), main_(benchmark.MainGraph()), profile_(profile) {
    profile_.tracks.push_back({.name = "mean inference", .nests = false});
  }

  int64_t now() const { return now_; }

  void Add(const Work& work) {
    StringPool& strings = profile_.strings;
    const StringId type = strings.Intern(work.row.type);
    const StringId provider = strings.Intern(work.provider);
    TreeId scope = kNoParent;
    if (work.section != main_) {
      scope = profile_.scopes.InternPath(work.section->name, strings);
    }
    if (work.row.name.starts_with(kDelegatePrefix)) {
      scope = profile_.scopes.Intern({scope, provider});
    }
    scope = profile_.scopes.InternPath(ScopePath(work.row), strings, scope);

    std::vector<DetailEntry> details = {
        {Detail::kCalls, std::max<int64_t>(1, Rounded(work.row.calls))},
        {Detail::kProvider, provider},
        {Detail::kNode, std::ssize(profile_.nodes)}};
    const StringId name = work.row.name.empty() ? type : strings.Intern(work.row.name);
    profile_.nodes.push_back({.name = name, .op = type, .device = provider, .scope = scope});

    Event event = {.start_ns = now_,
                   .dur_ns = std::min(Rounded(work.self_us * 1000), kLongestNs - now_),
                   .name = type,
                   .scope = scope};
    if (const std::string_view device = AcceleratorType(work.provider); !device.empty()) {
      event.kind = Kind::kKernel;
      event.track = DeviceTrack(work.provider, device);
      details.push_back({Detail::kOp, type});
    } else if (benchmark_.threads) {
      details.push_back({Detail::kThreads, *benchmark_.threads});
    }
    event.details = profile_.details.Intern(details);
    profile_.events.Add(event);
    now_ += event.dur_ns;
  }

 private:
  static constexpr int64_t kLongestNs = int64_t{1} << 50;

  // Partitions run one after another, so all delegates share a device.
  TrackId DeviceTrack(const std::string& provider, std::string_view type) {
    if (profile_.devices.empty()) {
      profile_.devices.push_back({.name = provider, .type = std::string(type)});
      profile_.tracks.push_back({.name = provider, .device = 0, .nests = false});
    }
    return 1;
  }

  const Benchmark& benchmark_;
  const Section* main_;
  Profile& profile_;
  int64_t now_ = 0;
};

void AddDiagnostics(const Benchmark& benchmark, Profile& profile) {
  if (benchmark.incomplete) {
    Diagnose(profile, Severity::kWarning,
             "the list of nodes is cut off or shortened, so some may be missing");
  }
  if (benchmark.runs_passed_over > 0) {
    Diagnose(profile, Severity::kNote,
             fmt::format("holds {} benchmarks; took the last", benchmark.runs_passed_over + 1));
  }
  if (benchmark.runs == 1) {
    Diagnose(profile, Severity::kNote,
             "only one inference was measured; pass --num_runs=50 for steady figures");
  }
}

}  // namespace

Profile BuildProfile(const Benchmark& benchmark, const std::string& source) {
  Profile profile;
  profile.format = profile.framework = "tflite";
  profile.only_infers = true;
  profile.source = source;
  profile.averaged = true;
  profile.cut_off = benchmark.incomplete;
  profile.steps_are_contiguous = false;

  const std::vector<Work> all = ListWork(benchmark);
  Layout layout(benchmark, profile);
  for (const Work& work : all) {
    if (work.counted) layout.Add(work);
  }
  // What the missing rows took is nobody's.
  const double stated_us = benchmark.incomplete ? benchmark.inference_us.value_or(0) : 0;
  profile.step_marks.push_back({.end_ns = std::max(layout.now(), Rounded(stated_us * 1000)),
                                .name = benchmark.runs > 1
                                            ? fmt::format("mean of {} inferences", *benchmark.runs)
                                            : "inference",
                                .track = 0});
  profile.tables.Put("op_stats", OpStats(all));
  AddDiagnostics(benchmark, profile);
  return profile;
}

}  // namespace proflint::tflite_reader
