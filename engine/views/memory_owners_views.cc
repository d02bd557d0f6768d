// What memory holds: `memory_owners` and `memory_levels`.

#include <algorithm>
#include <map>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "engine/memory/allocations.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

using enum ColumnType;

struct MemoryOwner {
  MemoryKind kind = MemoryKind::kUnknown;
  AllocationSite site;
  int64_t bytes = 0, blocks = 0;
};

// The smaller ones are added up by kind, with no place.
std::vector<MemoryOwner> OwnersAtPeak(const Profile& profile, const Allocations& allocations,
                                      const DeviceMemory& device) {
  constexpr size_t kMostWithPlaces = 60;
  std::map<std::tuple<MemoryKind, StringId, int32_t, StringId>, MemoryOwner> by_place;
  const auto add = [&](MemoryKind kind, const AllocationSite& site, int64_t bytes, int64_t blocks) {
    MemoryOwner& owner =
        by_place.try_emplace({kind, site.file, site.line, site.op}, kind, site).first->second;
    owner.bytes += bytes;
    owner.blocks += blocks;
  };
  const auto largest_first = [&] {
    std::vector<MemoryOwner> owners;
    for (const auto& [place, owner] : std::exchange(by_place, {})) owners.push_back(owner);
    std::ranges::stable_sort(owners, std::greater(), &MemoryOwner::bytes);
    return owners;
  };
  int64_t unexplained = profile.memory[device.peak].allocated_bytes;
  for (const int32_t row : allocations.LiveAt(device, device.peak)) {
    add(allocations.kind[row], allocations.SiteOf(row), profile.memory[row].bytes, 1);
    unexplained -= profile.memory[row].bytes;
  }
  if (unexplained > 0) add(MemoryKind::kUnknown, {}, unexplained, 0);
  size_t place = 0;
  for (const MemoryOwner& owner : largest_first()) {
    add(owner.kind, place++ < kMostWithPlaces ? owner.site : AllocationSite(), owner.bytes,
        owner.blocks);
  }
  return largest_first();
}

bool HasOwners(const DeviceMemory& device) { return device.peak != kNone && device.follows_blocks; }

using BytesByKind = std::array<int64_t, kMemoryKinds.size()>;

void AddLevel(const MemorySample& sample, BytesByKind bytes, TableBuilder& table) {
  int64_t& unknown = bytes[static_cast<size_t>(MemoryKind::kUnknown)];
  unknown = sample.allocated_bytes;
  for (size_t kind = 1; kind + 1 < bytes.size(); ++kind) unknown -= bytes[kind];
  unknown = std::max<int64_t>(unknown, 0);
  std::vector<Cell> cells = {sample.device, sample.time_ns, sample.allocated_bytes,
                             sample.reserved_bytes};
  cells.insert(cells.end(), bytes.begin() + 1, bytes.end());
  table.AddRow(cells);
}

// The parts have equally many samples, since a job may start up for minutes and then take steps
// of milliseconds.
void AddLevels(const Profile& profile, const Allocations& allocations, const DeviceMemory& device,
               TableBuilder& table) {
  constexpr size_t kMostParts = 200;
  const auto is_earlier = [&](int32_t row) { return profile.memory[row].earlier; };
  const size_t earlier =
      std::ranges::partition_point(device.rows, is_earlier) - device.rows.begin();
  const size_t first = earlier > 0 ? earlier - 1 : 0;
  const size_t stride = (device.rows.size() - first + kMostParts - 1) / kMostParts;
  BytesByKind now{}, fullest{};
  const auto count = [&](int32_t block, int sign) {
    now[static_cast<size_t>(allocations.kind[block])] += sign * profile.memory[block].bytes;
  };
  // Where samples were lost, the row that ends a block does not have its size.
  absl::flat_hash_map<int32_t, int32_t> block_by_release;
  const MemorySample* best = nullptr;
  for (size_t at = 0; at < device.rows.size(); ++at) {
    const int32_t row = device.rows[at];
    const MemorySample& sample = profile.memory[row];
    if (const auto block = block_by_release.extract(row)) count(block.mapped(), -1);
    if (sample.bytes > 0 && !sample.failed) {
      count(row, 1);
      if (allocations.release[row] != kNone) block_by_release[allocations.release[row]] = row;
    }
    if (at < first) continue;
    if (sample.allocated_bytes > (best != nullptr ? best->allocated_bytes : kNullInt)) {
      best = &sample;
      fullest = now;
    }
    const bool ends_part = (at - first + 1) % stride == 0 || at + 1 == device.rows.size();
    if (ends_part && best != nullptr) AddLevel(*std::exchange(best, nullptr), fullest, table);
  }
}

}  // namespace

Table BuildMemoryOwnersView(const Views& views) {
  TableBuilder table({
      {"device", kId, "Row of `devices`; NULL for host memory."},
      {"kind", kText, "As in `memory`."},
      {"bytes", kInt, "In use at the peak. A device's rows add up to its peak."},
      {"blocks", kInt, "Number of blocks."},
      {"op", kText, "The operator that asked, or else the library's function."},
      {"file", kText, "Your file. Owners past the 60 largest are added up by kind, with no place."},
      {"line", kId, "Line of that file."},
      {"function", kText, "Function of that line."},
  });
  if (views.profile().memory.empty()) return std::move(table).Finish();
  const Allocations& allocations = views.allocations();
  const StringPool& text = allocations.strings;
  for (const DeviceMemory& device : allocations.devices) {
    if (!HasOwners(device)) continue;
    for (const auto& [kind, site, bytes, blocks] :
         OwnersAtPeak(views.profile(), allocations, device)) {
      table.AddRow({device.device, kMemoryKinds[static_cast<size_t>(kind)], bytes,
                    blocks > 0 ? blocks : kNullInt, text[site.op], text[site.file],
                    site.line > 0 ? site.line : kNone, text[site.function]});
    }
  }
  return std::move(table).Finish();
}

Table BuildMemoryLevelsView(const Views& views) {
  std::vector<ColumnSpec> columns = {
      {"device", kId, "Row of `devices`; NULL for host memory."},
      {"time_ns", kInt, "The moment, as in `memory`. Parts have equally many rows of that."},
      {"allocated_bytes", kInt, "In use."},
      {"reserved_bytes", kInt, "Held by the allocator, in use or not."},
  };
  for (const std::string_view kind : std::span(kMemoryKinds).subspan(1)) {
    columns.push_back({std::string(kind) + "_bytes", kInt, "In use for this kind."});
  }
  TableBuilder table(std::move(columns));
  if (views.profile().memory.empty()) return std::move(table).Finish();
  for (const DeviceMemory& device : views.allocations().devices) {
    if (HasOwners(device)) AddLevels(views.profile(), views.allocations(), device, table);
  }
  return std::move(table).Finish();
}

}  // namespace proflint
