#include "engine/compare/differences.h"

#include <algorithm>
#include <array>

#include "engine/compare/likeness.h"
#include "engine/model/statistics.h"

namespace proflint {
namespace {

// Many things are tested at once, so chance must be allowed many standard errors.
constexpr double kStandardErrors = 3;
// What a part varies by between processes, however steady it is within one: the placement of memory
// and threads differs. With more work there is a reason to grow, so less is proof.
constexpr Factors kPartNoise = {.host = 0.2, .device = 0.05};
constexpr Factors kMoreWorkNoise = {.host = 0.05, .device = 0.03};

// Of the step.
constexpr double kLeastWitnessShare = 0.001, kLeastTellingShare = 0.01;
constexpr size_t kMostOfEachKind = 25;
constexpr auto kKinds =
    std::to_array<std::string_view>({"cause", "range", "op", "kernel", "scope", "code", "count"});

// How much the parts of one run grew in another, beyond what the other operators did.
class Growth {
 public:
  Growth(const RunMeasures& from, const RunMeasures& to)
      : from_(from), to_(to), ratio_(UsualRatio(from, to)) {
    for (const auto& [subject, before] : from.parts) {
      const Measure after = to.Find(subject);
      if (subject.first != "op" || !IsSameWork(before.work, after.work)) continue;
      before_ns_ += before.host_ns;
      after_ns_ += after.host_ns;
    }
  }

  double ProvenNs(const Subject& subject) const {
    const Measure before = from_.Find(subject), after = to_.Find(subject);
    Factors ratio = ratio_, noise = kMoreWorkNoise;
    double noise_ns = kLeastTellingShare * from_.step.ns();
    if (!IsMoreWork(before.work, after.work)) {
      // A busy host stretches long operators and spares short ones, so the median may not show it.
      const bool is_witness = subject.first == "op" && IsSameWork(before.work, after.work);
      const double others_ns = before_ns_ - (is_witness ? before.host_ns : 0);
      if (others_ns > 0 && (is_witness || to_.stalled)) {
        ratio.host =
            std::max(ratio.host, (after_ns_ - (is_witness ? after.host_ns : 0)) / others_ns);
      }
      // A slower machine does not slow all work alike.
      noise = {kPartNoise.host + std::max(ratio.host - 1, 0.0), kPartNoise.device};
      noise_ns = std::max(noise_ns, CacheNoiseNs(from_));
    }
    noise_ns = std::max(noise_ns, noise.Of(before));
    // A total may hold any of the run's stalls.
    if (!after.least_ns && after.host_ns > 0)
      noise_ns += std::max(to_.step.mean_ns - to_.step.ns(), 0.0);
    const double grown_ns = after.usual_ns() - std::max(ratio.Of(before), before.usual_ns());
    const double proven_ns =
        (IsSteadyGrowth(before, after, ratio, noise_ns) ? grown_ns : std::min(grown_ns, 0.0)) +
        ExtraGrowthNs(before, after, from_, to_);
    return proven_ns > noise_ns ? proven_ns : 0;
  }

 private:
  const RunMeasures &from_, &to_;
  Factors ratio_;
  double before_ns_ = 0, after_ns_ = 0;  // Of the operators whose work is the same.
};

void SortAndTrim(std::vector<Difference>& parts) {
  std::ranges::sort(parts, {}, [](const Difference& each) {
    const Change& change = each.change;
    return std::tuple(std::ranges::find(kKinds, change.what), !change.beyond_noise,
                      -std::abs(each.grown_ns()), std::string_view(change.name));
  });
  std::map<std::string, size_t> listed;
  std::erase_if(
      parts, [&](const Difference& each) { return ++listed[each.change.what] > kMostOfEachKind; });
}

}  // namespace

double CacheNoiseNs(const RunMeasures& run) { return std::min(0.2 * run.step.host_ns, 0.2e6); }

Factors UsualRatio(const RunMeasures& from, const RunMeasures& to) {
  const auto median = [&](double Measure::* time) {
    std::vector<double> ratios;
    for (const auto& [subject, before] : from.parts) {
      if (subject.first != "op" || before.*time <= kLeastWitnessShare * from.step.ns()) continue;
      const Measure after = to.Find(subject);
      if (IsSameWork(before.work, after.work)) ratios.push_back(after.*time / before.*time);
    }
    return ratios.empty() ? 1 : Median(ratios);
  };
  return {median(&Measure::host_ns), median(&Measure::device_ns)};
}

double ExtraGrowthNs(const Measure& before, const Measure& after, const RunMeasures& from,
                     const RunMeasures& to) {
  const double grown_ns = after.extra_ns - before.extra_ns;
  if (grown_ns <= 0) return grown_ns;
  const double known_ns = std::max(before.extra_ns, before.mean_ns - before.usual_ns());
  return std::max(after.extra_ns - known_ns - from.longest_ns / to.steps, 0.0);
}

bool IsSteadyGrowth(const Measure& before, const Measure& after, const Factors& ratio,
                    double noise_ns) {
  const double expected_ns = ratio.Of(before), least_ns = after.least_ns.value_or(after.usual_ns());
  if (least_ns - expected_ns > noise_ns) return true;
  const double spared_ns = before.usual_ns() - before.least_ns.value_or(before.usual_ns());
  return least_ns - (expected_ns - spared_ns) > noise_ns / 2 &&
         after.usual_ns() - expected_ns >
             kStandardErrors * std::hypot(before.error_ns, after.error_ns);
}

std::vector<Difference> FindDifferences(std::span<const RunMeasures> baseline,
                                        const RunMeasures& base, const RunMeasures& now) {
  std::vector<Growth> growths;
  for (const RunMeasures& run : baseline) growths.emplace_back(run, now);
  const Growth shrinking(now, base);
  std::map<Subject, Measure> subjects = now.parts;
  subjects.insert(base.parts.begin(), base.parts.end());

  std::vector<Difference> parts;
  for (const auto& [subject, unused] : subjects) {
    const auto& [what, name] = subject;
    if (what != "cause" && what != "count" && !(base.is_main && now.is_main)) continue;
    const Measure before = base.Find(subject), after = now.Find(subject);
    Difference part{{what, name, before.ns(), after.ns(), before.work.calls, after.work.calls},
                    before.work,
                    after.work};
    Change& change = part.change;
    if (what == "count") {
      std::tie(change.base, change.now) = std::tie(change.base_calls, change.now_calls);
      change.beyond_noise = std::abs(part.grown_ns()) >= 0.5;
      if (change.base + change.now > 0) parts.push_back(std::move(part));
    } else if (std::max(change.base, change.now) > kLeastWitnessShare * base.step.ns()) {
      part.proven_ns = part.grown_ns() > 0 ? part.grown_ns() : -shrinking.ProvenNs(subject);
      for (const Growth& growth : growths) {
        part.proven_ns = std::min(part.proven_ns, growth.ProvenNs(subject));
      }
      change.beyond_noise = part.proven_ns != 0;
      parts.push_back(std::move(part));
    }
  }
  SortAndTrim(parts);
  return parts;
}

}  // namespace proflint
