// compute/unfused-attention: a softmax between two matrix products.

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compute {

using namespace sdk;

namespace {

// More rows than this between the products are no attention.
constexpr EventId kMostRowsBetween = 2000;
// The values may be projected after the scores are made.
constexpr int kMostProductsPassed = 3;

// The softmax, and the rows of the products before and after it.
struct Site {
  Event softmax;
  EventId before = kNone, after = kNone;
};

bool IsBackward(Event event) { return event.Inside({Role::kBackward}); }

// Looks among operators, or in a profile that has none, among kernels.
class Finder {
 public:
  explicit Finder(const Run& run)
      : compute_(detail::Compute::Of(run)),
        timeline_(compute_.timeline()),
        least_length_(run.Number("least_length")),
        least_softmax_ns_(run.Duration("least_softmax")),
        shapes_(timeline_),
        products_(timeline_) {}

  std::vector<Site> Find() {
    const NameSet losses =
        timeline_.Names({"*log_softmax*", "*LogSoft*", "*LOG_SOFT*", "*Entropy*"});
    EventSet softmaxes = timeline_.Steady(Category::kSoftmax);
    const auto is_op = [](Event event) { return event.kind() == Kind::kOp; };
    kind_ = timeline_.Has(Kind::kOp) && !softmaxes.Where(is_op).empty() ? Kind::kOp : Kind::kKernel;
    if (timeline_.facts().has_shapes) {
      const EventSet by_hand = timeline_.SteadyNamed({"aten::exp", "aten::exp_", "Exp"});
      if (softmaxes.empty() && !by_hand.empty()) kind_ = Kind::kOp;
      softmaxes = softmaxes | by_hand;
    }
    softmaxes = softmaxes.Where([&](Event each) { return each.kind() == kind_ && !losses(each); });
    if (softmaxes.empty()) return {};

    const NameSet wrappers = timeline_.Names({"aten::matmul", "aten::linear", "aten::einsum"});
    batched_ =
        timeline_.Names({"*bmm*", "*Batch*MatMul*", "*Einsum", "BATCH_MATMUL", "Batch Matrix*"});
    products_ = timeline_.Steady(Category::kMatmul).Where([&](Event product) {
      return product.kind() == kind_ && !wrappers(product);
    });
    std::vector<Site> sites;
    for (const Event softmax : softmaxes.Outermost()) {
      const auto site =
          shapes_.Of(softmax, 0).empty() ? SiteByOrder(softmax) : SiteByShape(softmax);
      if (site && (sites.empty() || sites.back().after != site->after)) sites.push_back(*site);
    }
    return sites;
  }

  // What is done to the scores between the products.
  void AddWorkOnScores(const Site& site, std::vector<EventId>& ids) {
    const double scores = Elements(shapes_.Of(site.softmax, 0));
    for (EventId id = timeline_[site.before].DescendantsEnd(); id < site.after; ++id) {
      const Event event = timeline_[id];
      if (event.kind() != kind_ || event.category() == Category::kUnset) continue;
      if (event.category() == Category::kMatmul) continue;
      if (scores == 0 || shapes_.Largest(event) == scores) ids.push_back(id);
    }
  }

  // A softmax made of exp and sum has no backward operator of its own, only the same shape.
  void AddBackwardByShape(const Shape& scores, std::vector<EventId>& ids) {
    for (const Event piece : compute_.pieces()) {
      const Event op = piece.Op();
      if (op && op.category() != Category::kMatmul &&
          std::ranges::count(shapes_.Of(op), scores) > 0 && IsBackward(op)) {
        ids.push_back(op.id());
      }
    }
  }

  const Shape& ScoresOf(const Site& site) { return shapes_.Of(site.softmax, 0); }
  bool by_kernels() const { return kind_ == Kind::kKernel; }

 private:
  // The nearest product that passes `test`, looking back (-1) or ahead (1).
  template <typename Test>
  EventId Nearest(Event softmax, int direction, int most_passed, Test test) const {
    const auto ids = products_.ids();
    auto place = std::ranges::lower_bound(ids, softmax.id()) - ids.begin() - (direction < 0);
    for (int passed = 0; passed <= most_passed; ++passed, place += direction) {
      if (place < 0 || place >= std::ssize(ids)) break;
      const Event product = products_[place];
      if (product.track() != softmax.track() || product.step() != softmax.step() ||
          std::abs(product.id() - softmax.id()) > kMostRowsBetween ||
          IsBackward(product) != IsBackward(softmax)) {
        break;
      }
      if (test(product)) return product.id();
    }
    return kNone;
  }

  std::optional<Site> SiteByShape(Event softmax) {
    const Shape& scores = shapes_.Of(softmax, 0);
    if (scores.size() < 2) return std::nullopt;
    const int64_t queries = scores[scores.size() - 2], keys = scores.back();
    if (static_cast<double>(std::min(queries, keys)) < least_length_) return std::nullopt;
    const auto has_operand = [&](Event product, const auto& test) {
      const Event outer = product.parent();
      const bool is_layer = outer && outer.name() == "aten::linear";
      return !is_layer && std::ranges::any_of(shapes_.Of(product), test);
    };
    const EventId before = Nearest(softmax, -1, kMostProductsPassed, [&](Event product) {
      return has_operand(product,
                         [&](const Shape& shape) { return std::ranges::count(shape, keys) > 0; });
    });
    const EventId after = Nearest(softmax, 1, kMostProductsPassed, [&](Event product) {
      return has_operand(product,
                         [&](const Shape& shape) { return Elements(shape) == Elements(scores); });
    });
    if (before == kNone || after == kNone) return std::nullopt;
    return Site{softmax, before, after};
  }

  std::optional<Site> SiteByOrder(Event softmax) const {
    if (softmax.category() != Category::kSoftmax) return std::nullopt;
    // Heads that are taken one at a time multiply plain matrices, but outside any layer.
    const auto in_layer = [](Event outer) { return outer.name() == "aten::linear"; };
    const auto fits = [&](Event product) {
      return by_kernels() || batched_(product) ||
             (product.name() == "aten::mm" && !product.Enclosing(in_layer) && !IsBackward(product));
    };
    const Site site = {softmax, Nearest(softmax, -1, 0, fits), Nearest(softmax, 1, 0, fits)};
    if (site.before == kNone || site.after == kNone) return std::nullopt;
    for (EventId id = site.before + 1; id < site.after; ++id) {
      if (timeline_[id].kind() == kind_ && !FitsBetween(timeline_[id])) return std::nullopt;
    }
    const EventSet work = compute_.WorkOf(EventSet(timeline_, {softmax.id()}));
    if (work.TotalNs() < least_softmax_ns_) return std::nullopt;
    return site;
  }

  bool FitsBetween(Event event) const {
    switch (event.category()) {
      case Category::kConvolution:
      case Category::kNormalization:
      case Category::kPooling:
        return false;
      case Category::kUnset:  // An unknown kernel is a loss or a router; an operator, bookkeeping.
      case Category::kGatherScatter:
        return !by_kernels();
      default:
        return true;
    }
  }

  const detail::Compute& compute_;
  const Timeline& timeline_;
  double least_length_;
  int64_t least_softmax_ns_;
  Shapes shapes_;
  Kind kind_ = Kind::kOp;
  EventSet products_;
  NameSet batched_;
};

const char* VariantOf(const detail::Compute& compute, Event softmax, const EventSet& work) {
  const auto drops = [](Event event) { return event.name() == "aten::bernoulli_"; };
  if (!compute.on_device() && !work.WithDescendants().Where(drops).empty()) return "cpu_dropout";
  const auto is_math = [](Event event) { return event.name().ends_with("attention_math"); };
  return softmax.Enclosing(is_math) ? "math_path" : "";
}

void CheckUnfusedAttention(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  Finder finder(run);
  const std::vector<Site> sites = finder.Find();
  std::vector<EventId> forward, on_scores;
  std::set<double> sizes;
  const Site* largest = nullptr;
  for (const Site& site : sites) {
    if (IsBackward(site.softmax)) continue;
    forward.push_back(site.softmax.id());
    const double size = Elements(finder.ScoresOf(site));
    if (sizes.empty() || size > *sizes.rbegin()) largest = &site;
    sizes.insert(size);
  }
  // Kernels alone cannot tell one attention from a classifier, but a model has several layers.
  if (largest == nullptr ||
      (finder.by_kernels() && std::ssize(forward) < 3 * timeline.steady_steps())) {
    return;
  }
  for (const Site& site : sites) {
    if (sizes.contains(Elements(finder.ScoresOf(site)))) finder.AddWorkOnScores(site, on_scores);
  }
  const Shape& scores = finder.ScoresOf(*largest);
  if (largest->softmax.category() != Category::kSoftmax)
    finder.AddBackwardByShape(scores, on_scores);
  const EventSet work = compute.WorkOf(EventSet(timeline, std::move(on_scores)));
  if (work.empty()) return;

  Finding finding =
      compute.Faster(work, run.Share("removed"), EventSet(timeline, std::move(forward)));
  AddValues(finding, {{"scores", scores.empty() ? "its scores" : Spell(scores) + " scores"}});
  finding.variant = VariantOf(compute, largest->softmax, work);
  // No fused kernel does the same, so the fix changes the model.
  if (finding.variant == "cpu_dropout") finding.most_severity = Severity::kNote;
  if (timeline.facts().framework == run.Text("no_fused_kernel")) {
    finding.variant = "no_fused_kernel";
    finding.saving_ns.reset();
    finding.claims.clear();
    finding.most_severity = Severity::kNote;
  }
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "compute/unfused-attention",
     .check = CheckUnfusedAttention,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters =
         "least_length:number least_softmax:duration removed:percent no_fused_kernel:text",
     .values = PROFLINT_FASTER_VALUES " scores"});

}  // namespace
}  // namespace proflint::checkers::compute
