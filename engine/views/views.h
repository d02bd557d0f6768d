#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/model/profile.h"
#include "engine/model/table.h"
#include "engine/views/focus.h"

namespace proflint {

class Allocations;
class Handovers;
class Views;
struct Activities;
struct StepPlan;

// One table that `show`, `query`, rules and plugins can read.
struct ViewDefinition {
  std::string_view name;
  std::string_view doc;
  std::string_view formats;  // Those that fill it, for the reference: "all" or a list.
  // Must give every column, with no rows, for an empty profile. Views adds `rank`.
  Table (*build)(const Views& views);
  bool summary = false;  // Kept by the map step, so job rules, reports and snapshots have it.
};

std::span<const ViewDefinition> ViewDefinitions();

// The stats engine for one rank: each view is built on first use. Tables may borrow from the
// profile, which must be finished and must outlive this.
class Views final : public TableSource {
 public:
  // Steps of `phase` are the steady ones; by default, those of the phase that takes most time.
  explicit Views(const Profile& profile, std::string phase = {}, Focus focus = {});
  ~Views() override;

  std::vector<std::string> Names() const override;
  const Table* Find(std::string_view name) const override;
  // Of a few steps that stand for all.
  const Replay* replay() const override;

  const Profile& profile() const { return profile_; }
  const Focus& focus() const { return focus_; }
  const StepPlan& steps() const;
  const Handovers& handovers() const;
  const Activities& activities() const;
  const Allocations& allocations() const;
  // For a profile that records no waits for data.
  const Intervals& inferred_input_waits() const;
  // Of all steady steps, or of the run of them with about `most_events`. Null if there is none.
  std::unique_ptr<Replay> MakeReplay(int64_t most_events = INT64_MAX) const;
  // Of the steps from `first` to before `end`, of which one must be steady.
  std::unique_ptr<Replay> MakeReplay(int32_t first, int32_t end) const;

 private:
  struct State;
  const Profile& profile_;
  Focus focus_;
  std::unique_ptr<State> state_;
};

// Every view with no rows: the schema against which rules are validated and the reference written.
const TableSource& EmptyViews();

}  // namespace proflint
