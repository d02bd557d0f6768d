#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/readers/json/chrome_trace.h"

namespace proflint {

// The rank in a process's label, such as `[TP01] 4101` or `rank 1`.
std::optional<int> RankInLabel(std::string_view label);

// Tells apart the ranks whose traces a tool has merged into one file. A profiler records the
// operators of one process, so each process with operators is a rank; or, where only the
// GPU was recorded, each with runtime calls.
class MergedRanks {
 public:
  // Give it all events, and then call Settle.
  void Survey(const TraceEvent& event);
  // The ranks' numbers, where their labels state them. Fewer than two mean no merge.
  std::vector<std::optional<int>> Settle();
  // Then, for the same events in the same order: a place in that list.
  size_t RankOf(const TraceEvent& event);

 private:
  struct Process {
    int64_t operators = 0, calls = 0;
    bool is_device = false;
    std::optional<int> stated_rank;
    std::set<const Process*> follows;  // The host processes that came just before it.
    std::optional<size_t> rank;
  };
  using Entry = std::pair<const std::string, Process>;

  Process& ProcessOf(const TraceEvent& event);
  void AssignDevices(const std::vector<Entry*>& hosts, const std::vector<Entry*>& devices);

  std::map<std::string, Process> processes_;
  Entry* last_ = nullptr;
  const Process* last_host_ = nullptr;
  size_t last_rank_ = 0;
};

}  // namespace proflint
