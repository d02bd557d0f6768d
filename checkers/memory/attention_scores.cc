#include <algorithm>
#include <map>
#include <set>

#include "checkers/memory/ledger.h"

namespace proflint::checkers::memory {
namespace {

// The blocks next to a softmax's result that have its shape, in 16 or 32 bits. Empty unless one
// comes before it, as scores do, and the result is then boiled down by a matmul.
std::vector<const Block*> ScoresAround(const Block& softmax, Blocks all, bool is_cut) {
  constexpr int kFarthest = 8;
  std::vector<const Block*> scores = {&softmax};
  const auto walk = [&](int direction) -> const Block* {
    const Block* block = &softmax;
    for (int hop = 0; hop < kFarthest && block != (direction < 0 ? &all.front() : &all.back());
         ++hop) {
      block += direction;
      if (block->bytes == softmax.bytes || 2 * block->bytes == softmax.bytes) {
        scores.push_back(block);
      } else if (block->bytes > softmax.bytes / 64 && 4 * block->bytes != softmax.bytes) {
        return block;
      }
    }
    return block;
  };
  walk(-1);
  const bool has_input = scores.size() > 1;
  const Block* next = walk(1);
  const bool goes_on = next->purpose == Activity::kForward && next != &softmax;
  return has_input && (goes_on || is_cut) ? scores : std::vector<const Block*>();
}

void CheckAttentionScores(const Run& run) {
  const Ledger* ledger = LedgerOf(run);
  if (ledger == nullptr) return;
  const auto is_softmax = ledger->Tagged("softmax_result"),
             attends = ledger->Tagged("in_attention");
  std::vector<Relief> reliefs;
  const Block* largest = nullptr;
  std::vector<const Block*> most;  // The scores of the iteration that has most.
  for (const Iteration& each : ledger->iterations()) {
    std::map<int32_t, std::vector<const Block*>> by_site;
    for (const Block& block : each.blocks) {
      if (block.purpose == Activity::kForward && is_softmax(block))
        by_site[block.site].push_back(&block);
    }
    const bool is_cut = ledger->failed() && &each == &ledger->iterations().back();
    std::set<const Block*> scores;
    std::set<int64_t> sizes;
    for (const auto& [site, calls] : by_site) {
      // A softmax that runs once may be over classes.
      if (calls.size() < 2 && !attends(*calls[0])) continue;
      for (const Block* softmax : calls) {
        for (const Block* block : ScoresAround(*softmax, each.blocks, is_cut)) {
          scores.insert(block);
          sizes.insert(block->bytes);
          if (largest == nullptr || softmax->bytes > largest->bytes) largest = softmax;
        }
      }
    }
    if (scores.size() > most.size()) most.assign(scores.begin(), scores.end());
    for (const Block& block : each.blocks) {
      const bool is_their_gradient = block.purpose == Activity::kBackward &&
                                     block.content == Content::kTemporaries &&
                                     sizes.contains(block.bytes);
      if (is_their_gradient || scores.contains(&block))
        reliefs.push_back({block.row, block.end, block.bytes});
    }
  }
  if (largest == nullptr) return;
  ReportSaving(run, *ledger, ledger->Saving(reliefs),
               {.values = {{"scores_bytes", largest->bytes}},
                .location = ledger->LocationOf(largest->row),
                .evidence = LinesOf(*ledger, most)});
}

PROFLINT_CHECKER({.name = "memory/attention-scores",
                  .check = CheckAttentionScores,
                  .views = PROFLINT_LEDGER_VIEWS,
                  .parameters = "min_saving:percent min_size:bytes",
                  .values = "scores_bytes saving_bytes saving_share peak_bytes"});

}  // namespace
}  // namespace proflint::checkers::memory
