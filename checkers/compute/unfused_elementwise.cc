// compute/unfused-elementwise: runs of pointwise work on tensors of one size.

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compute {

using namespace sdk;

namespace {

struct Chain {
  std::vector<EventId> pieces;
  int pointwise = 0;
  Event first_pointwise;
  bool varied = false;  // One operator over and over is a loop over tensors, not a chain.
  double elements = 0;  // 0 is unknown.
  int64_t dur_ns = 0;
};

bool IsSameOperator(Event a, Event b) { return detail::ShortName(a) == detail::ShortName(b); }

class ChainFinder {
 public:
  explicit ChainFinder(const Run& run)
      : timeline_(Timeline::Of(run)),
        shapes_(timeline_),
        least_length_(run.Number("least_length")),
        least_call_ns_(run.Duration("least_call")) {}

  // A hand-written normalisation also reduces and casts, and works on its small statistics between.
  void Add(Event piece) {
    const Category category = detail::CategoryOfWork(piece);
    const bool pointwise = category == Category::kElementwise;
    if (!pointwise && category != Category::kReduction && category != Category::kCast)
      return Close();
    const double elements = shapes_.Largest(piece.Op());
    if (!open_.pieces.empty()) {
      const Event last = timeline_[open_.pieces.back()];
      const bool follows = last.track() == piece.track() && last.step() == piece.step();
      if (follows && open_.elements > 0 && elements * kSmallerBy <= open_.elements) return;
      if (!follows || elements != open_.elements) Close();
    }
    open_.pieces.push_back(piece.id());
    if (pointwise && open_.pointwise == 0) open_.first_pointwise = piece;
    open_.varied = open_.varied || (pointwise && !IsSameOperator(open_.first_pointwise, piece));
    open_.pointwise += pointwise;
    open_.elements = elements;
    open_.dur_ns += piece.dur_ns();
  }

  std::vector<Chain> Finish() && {
    Close();
    return std::move(chains_);
  }

 private:
  static constexpr double kSmallerBy = 16;

  void Close() {
    if (open_.pieces.empty()) return;
    if (open_.varied && open_.pointwise >= least_length_ &&
        open_.dur_ns / std::ssize(open_.pieces) >= least_call_ns_ &&
        !detail::InOptimizer(open_.first_pointwise) &&
        !detail::InOptimizer(timeline_[open_.pieces.back()])) {
      chains_.push_back(open_);
    }
    open_.pieces.clear();
    open_.pointwise = 0;
    open_.varied = false;
    open_.dur_ns = 0;
  }

  const Timeline& timeline_;
  Shapes shapes_;
  double least_length_;
  int64_t least_call_ns_;
  Chain open_;
  std::vector<Chain> chains_;
};

std::string SpellChain(const Timeline& timeline, const Chain& chain) {
  constexpr size_t kMostNamed = 6;
  std::string text;
  for (size_t place = 0; place < std::min(kMostNamed, chain.pieces.size()); ++place) {
    text += place == 0 ? "" : ", ";
    text += detail::ShortName(timeline[chain.pieces[place]]);
  }
  return chain.pieces.size() > kMostNamed ? text + " and more" : text;
}

void CheckUnfusedElementwise(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  ChainFinder finder(run);
  for (const Event piece : compute.pieces()) finder.Add(piece);
  const std::vector<Chain> chains = std::move(finder).Finish();
  if (chains.empty() || static_cast<double>(chains.size()) < run.Number("least_chains")) return;

  std::vector<EventId> pieces, starts;
  double total_ns = 0, fused_ns = 0;
  for (const Chain& chain : chains) {
    pieces.insert(pieces.end(), chain.pieces.begin(), chain.pieces.end());
    starts.push_back(chain.pieces[0]);
    total_ns += static_cast<double>(chain.dur_ns);
    fused_ns += static_cast<double>(chain.dur_ns) / static_cast<double>(chain.pieces.size());
  }
  const EventSet work(timeline, std::move(pieces));
  if (total_ns <= 0 || compute.Share(work) < run.Share("share")) return;
  Finding finding = compute.Faster(work, std::min(run.Share("removed"), 1 - fused_ns / total_ns),
                                   EventSet(timeline, std::move(starts)));
  AddValues(
      finding,
      {{"chain", SpellChain(timeline, *std::ranges::max_element(chains, {}, &Chain::dur_ns))}});
  // A graph's executor runs unrelated operators back to back, so without shapes a chain is a guess.
  if (timeline.facts().framework == "tensorflow" && !timeline.facts().has_shapes)
    finding.most_severity = Severity::kNote;
  // XLA would also take over the convolutions, and on a CPU its own can be slower.
  if (timeline.facts().framework == "tensorflow" && !compute.on_device() &&
      !timeline.Steady(Category::kConvolution).empty()) {
    finding.variant = "cpu_convolutions";
    finding.saving_ns.reset();
    finding.most_severity = Severity::kNote;
  }
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "compute/unfused-elementwise",
     .check = CheckUnfusedElementwise,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent least_length:number least_chains:number least_call:duration "
                   "removed:percent",
     .values = PROFLINT_FASTER_VALUES " chain"});

}  // namespace
}  // namespace proflint::checkers::compute
