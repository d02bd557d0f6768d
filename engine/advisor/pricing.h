#pragma once

#include <map>
#include <optional>
#include <span>

#include "engine/advisor/evaluation.h"
#include "engine/replay/changes.h"

namespace proflint {

// Gives each finding that names edits the saving of those alone, if the replay can be trusted.
void PriceAlone(std::span<Evaluation> evaluations, const Recording& recording);

// Whether all that its fix does is to stop the host from waiting.
bool OnlyDropsWaits(const Draft& draft);

// Prices replayed findings one after another, each on top of the fixes that were kept before it.
class FixesInTurn {
 public:
  explicit FixesInTurn(const Recording& recording) : recording_(recording) {}

  int64_t AddedSavingNs(const Draft& draft);
  // Of the draft that was priced last.
  void Keep(const Draft& draft);

 private:
  struct State {
    Changes changes;
    double step_ns = 0;
  };

  const Recording& recording_;
  std::optional<State> kept_, tried_;
  // By the edits that were kept.
  std::map<std::shared_ptr<const std::vector<Edit>>, double> saved_ns_;
};

// Says so where the replay saves clearly more than the part of the step that the message gives.
void ExplainLargerSaving(Draft& draft, const Recording& recording);

}  // namespace proflint
