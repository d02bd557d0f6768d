// Allocations over time, and their peaks: `memory` and `memory_peaks`.

#include <algorithm>
#include <map>

#include "engine/analysis/step_finder.h"
#include "engine/memory/allocations.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

using enum ColumnType;

Column StepsOf(const std::vector<MemorySample>& samples, const StepPlan& plan) {
  StepFinder finder(plan, &Step::marked);
  std::vector<int32_t> steps;
  steps.reserve(samples.size());
  for (const MemorySample& sample : samples) steps.push_back(finder.At(sample.time_ns));
  return Column::OwnedIds(std::move(steps));
}

Column ReleaseTimes(const Views& views) {
  std::vector<int64_t> times;
  times.reserve(views.profile().memory.size());
  for (const int32_t release : views.allocations().release) {
    times.push_back(release == kNone ? kNullInt : views.profile().memory[release].time_ns);
  }
  return Column::OwnedInts(std::move(times));
}

// What is known of each sample's site.
void AddSiteColumns(const Views& views, Table& table) {
  const auto add = [&](ColumnSpec spec, auto cell_of) {
    table.AddLazy(std::move(spec), [&views, cell_of] {
      const Allocations& all = views.allocations();
      TableBuilder cells(
          {{"", std::is_integral_v<decltype(cell_of(all, all.sites[0]))> ? kId : kText}});
      for (const AllocationSite& site : all.sites) cells.AddRow({cell_of(all, site)});
      return std::move(cells).Finish().column(0).Through(all.site);
    });
  };
  const auto text = [](StringId AllocationSite::* part) {
    return [part](const Allocations& all, const AllocationSite& site) {
      return all.strings[site.*part];
    };
  };
  add({"site", kId, "Equal for rows with the same stack and operator; 0 if neither is known."},
      [](const Allocations& all, const AllocationSite& site) { return &site - all.sites.data(); });
  add({"purpose", kText, "What the job was doing, as in `events`."},
      [](const Allocations&, const AllocationSite& site) { return NameOf(site.purpose); });
  add({"op", kText, "The operator that asked, or else the library's function."},
      text(&AllocationSite::op));
  add({"tags", kText,
       "The [tags](configuration.md#tags) of the operator and of all frames of the stack."},
      text(&AllocationSite::tags));
  add({"user_file", kText, "File of the innermost frame of your own code."},
      text(&AllocationSite::file));
  add({"user_line", kId, "Line of that frame. A trace gives that of the function."},
      [](const Allocations&, const AllocationSite& site) {
        return site.line > 0 ? site.line : kNone;
      });
  add({"user_function", kText, "Function of that frame."}, text(&AllocationSite::function));
}

Column KindsOf(const Allocations& allocations) {
  static constexpr auto kNames = [] {
    std::array<PooledString, kMemoryKinds.size()> names{};
    for (size_t at = 0; at < names.size(); ++at) {
      names[at] = {kMemoryKinds[at].data(), kMemoryKinds[at].size()};
    }
    return names;
  }();
  return Column::Enums(allocations.kind.data(), kNames);
}

struct Peak {
  int64_t allocated_bytes = kNullInt, reserved_bytes = kNullInt, time_ns = kNullInt;
  int64_t allocations = 0, failures = 0;
};

}  // namespace

Table BuildMemoryView(const Views& views) {
  const Profile& profile = views.profile();
  const std::vector<MemorySample>& samples = profile.memory;
  Table table(samples.size());
  using Cells = std::function<int64_t(const MemorySample&)>;
  const auto add = [&](ColumnSpec spec, const Cells& cell) {
    const bool narrow = spec.type == kId;
    table.AddLazy(std::move(spec), [&samples, cell, narrow] {
      std::vector<int64_t> cells(samples.size());
      std::ranges::transform(samples, cells.begin(), cell);
      return narrow ? Column::OwnedIds({cells.begin(), cells.end()})
                    : Column::OwnedInts(std::move(cells));
    });
  };
  add({"time_ns", kInt,
       "When it happened; in a snapshot without times, a count. Rows are in this order."},
      &MemorySample::time_ns);
  table.AddLazy({"step", kId, "Row of `steps` that the host was in."},
                [&views, &samples] { return StepsOf(samples, views.steps()); });
  add({"device", kId, "Row of `devices`; NULL for host memory."}, &MemorySample::device);
  add({"bytes", kInt, "Size; negative for a release."}, &MemorySample::bytes);
  add({"allocated_bytes", kInt,
       "In use afterwards. A snapshot gives requested sizes, a trace rounded ones."},
      &MemorySample::allocated_bytes);
  add({"reserved_bytes", kInt, "Held by the allocator afterwards, in use or not."},
      &MemorySample::reserved_bytes);
  table.AddLazy({"released_ns", kInt,
                 "When an allocation was released; NULL if never, or if the profile has no "
                 "addresses."},
                [&views] { return ReleaseTimes(views); });
  add({"event", kId, "Innermost row of `events` around it."},
      [&profile](const auto& sample) { return EventAround(profile.events, sample); });
  add({"failed", kId, "1 if there was no room."}, &MemorySample::failed);
  add({"earlier", kId,
       "1 for a block that was in use when a snapshot's history began. These rows come first."},
      &MemorySample::earlier);
  const auto add_ids = [&](ColumnSpec spec, std::vector<int32_t> Allocations::* cells) {
    table.AddLazy(std::move(spec),
                  [&views, cells] { return Column::Ids(views.allocations().*cells); });
  };
  table.Add({"id", kId, "Row number within the rank."}, Column::RowNumbers());
  add_ids({"release", kId, "The row that releases an allocation."}, &Allocations::release);
  add_ids({"iteration", kId,
           "Counts the passes of the model over a batch, each with its backward pass; NULL before "
           "the first."},
          &Allocations::iteration);
  add_ids({"updates", kId, "Iterations so far in which the optimizer is known to have stepped."},
          &Allocations::updates);
  table.AddLazy({"kind", kText,
                 "[What the block holds](memory.md#kinds): `parameters`, `optimizer_state`, "
                 "`gradients`, `activations`, `temporaries`, `other` or `unknown`."},
                [&views] { return KindsOf(views.allocations()); });
  AddSiteColumns(views, table);
  return table;
}

Table BuildMemoryPeaksView(const Views& views) {
  const Profile& profile = views.profile();
  std::map<int32_t, Peak> peaks;
  for (const MemorySample& sample : profile.memory) {
    Peak& peak = peaks[sample.device];
    if (sample.allocated_bytes > peak.allocated_bytes) {
      peak.allocated_bytes = sample.allocated_bytes;
      peak.time_ns = sample.time_ns;
    }
    peak.reserved_bytes = std::max(peak.reserved_bytes, sample.reserved_bytes);
    peak.allocations += sample.bytes > 0 && !sample.failed && !sample.earlier;
    peak.failures += sample.failed;
  }
  TableBuilder table({
      {"device", kId, "Row of `devices`; NULL for host memory."},
      {"allocated_bytes", kInt, "The most in use at once."},
      {"reserved_bytes", kInt, "The most that the allocator held."},
      {"capacity_bytes", kInt, "The device's memory."},
      {"time_ns", kInt, "When the most was first in use."},
      {"allocations", kInt, "Allocations recorded."},
      {"failures", kInt, "Allocations for which there was no room."},
  });
  for (const auto& [device, peak] : peaks) {
    const int64_t capacity = device == kNone ? 0 : profile.devices[device].memory_bytes;
    table.AddRow({device, peak.allocated_bytes, peak.reserved_bytes,
                  capacity > 0 ? capacity : kNullInt, peak.time_ns, peak.allocations,
                  peak.failures});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
