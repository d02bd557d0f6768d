#include "engine/job/partial_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "engine/readers/missing_ranks.h"
#include "engine/views/views.h"

namespace proflint {
namespace {

// The ranks that a run's profiles state. Those that state none cannot be missed.
class Attendance {
 public:
  explicit Attendance(std::span<const Profile> profiles) {
    for (const Profile& profile : profiles) Add(profile.rank, profile.world_size.value_or(0));
  }
  explicit Attendance(std::span<const MappedRank> ranks) {
    for (const MappedRank& rank : ranks) {
      const Table& profile = *rank.summary.tables.Find("profile");
      Add(rank.rank_is_stated ? std::optional(rank.summary.rank) : std::nullopt,
          profile.rows() == 0 ? 0 : profile["world_size"].Int(0));
    }
  }

  // `is_set` makes even one rank answer for the whole job.
  std::string Missing(bool is_set) const {
    if (!is_set && count_ == 1) return "";
    // A file that states no rank may be the one that seems to be missing.
    if (count_ > std::ssize(stated_) && count_ >= world_size_) return "";
    return MissingRanks(stated_, world_size_);
  }
  bool IsFull() const { return world_size_ > 0 && count_ >= world_size_; }

 private:
  void Add(std::optional<int> rank, int64_t world_size) {
    ++count_;
    if (rank >= 0) stated_.insert(*rank);
    world_size_ = std::max(world_size_, world_size);
  }

  std::set<int64_t> stated_;
  int64_t count_ = 0;
  int64_t world_size_ = 0;
};

std::string Either(const std::string& first, const std::string& second) {
  return first.empty() ? second : first;
}

void Mark(std::span<MappedRank> ranks, const std::string& missing_ranks) {
  for (MappedRank& rank : ranks) rank.missing_ranks = missing_ranks;
  const std::string why = WhyPartial(ranks);
  for (MappedRank& rank : ranks) {
    TableSet& tables = rank.summary.tables;
    tables.Put("profile", WithPartial(*tables.Find("profile"), why));
  }
}

std::string CutFile(const TableSource& views) {
  const Table& profile = *views.Find("profile");
  return profile.rows() == 0 ? "" : std::string(profile["partial"].Text(0));
}

}  // namespace

void MarkIfPartial(const RunPlan& plan, std::span<MappedRank> ranks) {
  for (MappedRank& rank : ranks) rank.loss = Either(plan.loss, CutFile(rank.summary.tables));
  Mark(ranks, Either(Attendance(ranks).Missing(plan.is_set), plan.missing_ranks));
}

void MarkMergedIfPartial(std::span<MappedRank> ranks, size_t snapshots, bool from_folder) {
  const std::string stored = snapshots == 1 ? ranks.front().missing_ranks : "";
  Mark(ranks, Either(stored, Attendance(ranks).Missing(from_folder)));
}

void MarkAsPartial(const std::string& why, std::span<MappedRank> ranks) { Mark(ranks, why); }

std::string WhyPartial(const RunPlan& plan) { return Either(plan.loss, plan.missing_ranks); }

std::string WhyPartial(std::span<const MappedRank> ranks) {
  for (const MappedRank& rank : ranks) {
    if (!rank.loss.empty()) return rank.loss;
  }
  return ranks.front().missing_ranks;
}

std::string WhyPartial(const RunPlan& plan, std::span<const Profile> profiles) {
  if (!plan.loss.empty()) return plan.loss;
  for (const Profile& profile : profiles) {
    if (profile.cut_off) return CutFile(Views(profile));
  }
  return Either(Attendance(profiles).Missing(plan.is_set), plan.missing_ranks);
}

Table WithPartial(const Table& profile, const std::string& why) {
  TableBuilder marked(profile.specs());
  std::vector<Cell> cells;
  for (size_t row = 0; row < profile.rows(); ++row) {
    const Row fields = profile.RowAt(row);
    cells.clear();
    for (const Field& field : fields) {
      cells.push_back(field.name == "partial" ? Cell(why) : Cell(field.value));
    }
    marked.AddRow(cells);
  }
  return std::move(marked).Finish();
}

std::string WhyLessThan(std::span<const MappedRank> ranks, std::span<const MappedRank> stored) {
  const std::string why = WhyPartial(ranks);
  if (!why.empty() && WhyPartial(stored).empty()) return "the new run is partial: " + why;
  // A job that says how many ranks it has may have become smaller.
  if (ranks.size() >= stored.size() || Attendance(ranks).IsFull()) return "";
  return fmt::format("it holds {} ranks, and the new run only {}", stored.size(), ranks.size());
}

}  // namespace proflint
