#include <algorithm>

#include "checkers/memory/ledger.h"

namespace proflint::checkers::memory {
namespace {

constexpr int64_t kChunks = 8;  // As in the rule's fix.

// The largest block of the loss, unless the loss is computed in parts already.
const Block* ScoresOf(const Iteration& iteration, const auto& is_scores) {
  constexpr int kMostOfOneCall = 3;
  const Block* largest = nullptr;
  for (const Block& block : iteration.blocks) {
    if (!is_scores(block) || block.purpose == Activity::kBackward) continue;
    if (largest == nullptr || block.bytes > largest->bytes) largest = &block;
  }
  const auto is_like_it = [&](const Block& block) {
    return largest != nullptr && block.site == largest->site && 2 * block.bytes > largest->bytes;
  };
  return std::ranges::count_if(iteration.blocks, is_like_it) <= kMostOfOneCall ? largest : nullptr;
}

// Logits and their gradients, in 16 or 32 bits and perhaps less the last token's: the blocks of
// about that size from just before the loss until just after the backward pass has begun.
std::vector<const Block*> CopiesOf(const Block& scores, const Iteration& iteration) {
  constexpr ptrdiff_t kBefore = 6, kIntoBackward = 12;
  const Block* first = &scores - std::min(kBefore, &scores - iteration.blocks.data());
  std::vector<const Block*> copies;
  ptrdiff_t of_backward = 0;
  for (const Block* block = first; block <= &iteration.blocks.back(); ++block) {
    const bool is_backward = block->purpose == Activity::kBackward;
    if (is_backward ? ++of_backward > kIntoBackward : block - &scores > kBefore) continue;
    const double ratio = static_cast<double>(block->bytes) / static_cast<double>(scores.bytes);
    const bool alike = std::abs(ratio - 1) < 0.02 || std::abs(ratio - 0.5) < 0.01;
    if (alike && block->content != Content::kGradients) copies.push_back(block);
  }
  return copies;
}

void CheckFullLogits(const Run& run) {
  const Ledger* ledger = LedgerOf(run);
  if (ledger == nullptr) return;
  const auto is_scores = ledger->Tagged("class_scores"), generates = ledger->Tagged("generation");
  std::vector<Relief> reliefs;
  const Block* largest = nullptr;
  std::vector<const Block*> copies;
  for (const Iteration& each : ledger->iterations()) {
    const Block* scores = ScoresOf(each, is_scores);
    if (scores == nullptr || generates(*scores)) continue;
    const std::vector<const Block*> blocks = CopiesOf(*scores, each);
    for (const Block* block : blocks) {
      reliefs.push_back({block->row, block->end, block->bytes - block->bytes / kChunks});
    }
    if (largest != nullptr && scores->bytes <= largest->bytes) continue;
    largest = scores;
    copies = blocks;
  }
  if (largest == nullptr) return;
  ReportSaving(run, *ledger, ledger->Saving(reliefs),
               {.values = {{"logits_bytes", largest->bytes}, {"copies", copies.size()}},
                .location = ledger->LocationOf(largest->row),
                .evidence = LinesOf(*ledger, copies)});
}

PROFLINT_CHECKER({.name = "memory/full-logits",
                  .check = CheckFullLogits,
                  .views = PROFLINT_LEDGER_VIEWS,
                  .parameters = "min_saving:percent min_size:bytes",
                  .values = "logits_bytes copies saving_bytes saving_share peak_bytes"});

}  // namespace
}  // namespace proflint::checkers::memory
