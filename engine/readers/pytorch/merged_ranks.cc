#include "engine/readers/pytorch/merged_ranks.h"

#include <re2/re2.h>

#include <algorithm>

#include "engine/readers/pytorch/event_names.h"

namespace proflint {
namespace {

// What a merge put before a process id: `[TP01] ` of `[TP01] 4101`.
std::string_view LabelOf(std::string_view pid) {
  return pid.substr(0, pid.find_last_not_of("0123456789") + 1);
}

}  // namespace

std::optional<int> RankInLabel(std::string_view label) {
  static const RE2 pattern(R"((?i)(?:^|[^a-z])(?:rank|tp)[ _:=-]?(\d{1,6}))");
  int rank = 0;
  if (!RE2::PartialMatch({label.data(), label.size()}, pattern, &rank)) return std::nullopt;
  return rank;
}

MergedRanks::Process& MergedRanks::ProcessOf(const TraceEvent& event) {
  const std::string_view pid = event.pid.Unquoted();
  if (last_ == nullptr || last_->first != pid) {
    last_ = &*processes_.try_emplace(std::string(pid)).first;
  }
  return last_->second;
}

void MergedRanks::Survey(const TraceEvent& event) {
  if (event.phase == 'M' && event.name.Unquoted() == "process_name") {
    const std::optional<int> rank = RankInLabel(event.Arg("name").Unquoted());
    if (rank) ProcessOf(event).stated_rank = rank;
  }
  if (event.phase != 'X' || event.category.absent()) return;
  Process& process = ProcessOf(event);
  const Activity activity = ActivityOf(event.category.Unquoted());
  if (activity == Activity::kOperator || activity == Activity::kOperatorOrAnnotation) {
    ++process.operators;
    last_host_ = &process;
  } else if (activity == Activity::kRuntime) {
    ++process.calls;
    last_host_ = &process;
  } else if (activity == Activity::kKernel || activity == Activity::kMemcpy ||
             activity == Activity::kMemset) {
    process.is_device = true;
    process.follows.insert(last_host_);
  }
}

// By their labels; or else by their places in the file, where that is one trace after another; or
// else by the order of their ids. A device that is left goes by each event's place in the file.
void MergedRanks::AssignDevices(const std::vector<Entry*>& hosts,
                                const std::vector<Entry*>& devices) {
  std::map<std::string_view, size_t> by_label;
  std::map<std::optional<int>, size_t> by_number;
  for (size_t rank = 0; rank < hosts.size(); ++rank) {
    by_label.emplace(LabelOf(hosts[rank]->first), rank);
    by_number.emplace(hosts[rank]->second.stated_rank, rank);
  }
  std::set<const Process*> followed;
  bool in_turn = true;
  for (const Entry* device : devices) {
    followed.insert(device->second.follows.begin(), device->second.follows.end());
    in_turn &= device->second.follows.size() == 1;
  }
  in_turn &= followed.size() == hosts.size();
  for (size_t at = 0; at < devices.size(); ++at) {
    auto& [pid, device] = *devices[at];
    if (by_label.size() == hosts.size() && by_label.contains(LabelOf(pid))) {
      device.rank = by_label[LabelOf(pid)];
    } else if (by_number.size() == hosts.size() && by_number.contains(device.stated_rank)) {
      device.rank = by_number[device.stated_rank];
    } else if (!in_turn && devices.size() % hosts.size() == 0) {
      device.rank = at / (devices.size() / hosts.size());
    }
  }
}

std::vector<std::optional<int>> MergedRanks::Settle() {
  // A helper process with a few operators of its own is no rank. Each rank costs a pool of names.
  constexpr int64_t kMostUneven = 20;
  constexpr size_t kMostRanks = 1024;
  const bool has_operators = std::ranges::any_of(
      processes_, [](const Entry& entry) { return entry.second.operators > 0; });
  const auto work = has_operators ? &Process::operators : &Process::calls;
  int64_t most = 1;
  for (const auto& [pid, process] : processes_) most = std::max(most, process.*work);
  std::vector<Entry*> hosts, devices;
  for (Entry& entry : processes_) {
    if (entry.second.*work * kMostUneven >= most) {
      hosts.push_back(&entry);
    } else if (entry.second.is_device) {
      devices.push_back(&entry);
    }
  }
  if (hosts.size() < 2 || hosts.size() > kMostRanks) return {};
  for (std::vector<Entry*>* entries : {&hosts, &devices}) {
    for (Entry* entry : *entries) {
      if (const auto rank = RankInLabel(entry->first)) entry->second.stated_rank = rank;
    }
    std::ranges::stable_sort(*entries, {}, [](const Entry* entry) {
      return std::pair(entry->second.stated_rank, entry->first.size());
    });
  }
  std::vector<std::optional<int>> numbers;
  for (Entry* host : hosts) {
    host->second.rank = numbers.size();
    numbers.push_back(host->second.stated_rank);
  }
  AssignDevices(hosts, devices);
  // With pipeline stages, each has a tensor-parallel rank 0.
  if (std::ranges::adjacent_find(numbers) != numbers.end()) numbers.assign(numbers.size(), {});
  return numbers;
}

size_t MergedRanks::RankOf(const TraceEvent& event) {
  const Process& process = ProcessOf(event);
  if (process.rank && process.operators + process.calls > 0 && event.phase == 'X')
    last_rank_ = *process.rank;
  return process.rank.value_or(last_rank_);
}

}  // namespace proflint
