#include "engine/compare/explanation.h"

#include <fmt/core.h>

#include <algorithm>

#include "absl/strings/str_join.h"
#include "engine/compare/likeness.h"
#include "engine/model/text.h"

namespace proflint {
namespace {

using enum Comparison::Outcome;

constexpr size_t kLongestName = 70;
constexpr double kLeastNamedShare = 0.1;    // Of the growth.
constexpr double kLeastPlacedShare = 0.25;  // A place is read as the one to look in.

std::string Describe(const Difference& part) {
  const std::string& what = part.change.what;
  std::string name = Shorten(part.change.name, kLongestName);
  if (what == "cause") std::ranges::replace(name, '_', ' ');
  const std::string_view kind = what == "op"      ? "operator"
                                : what == "code"  ? "function"
                                : what == "cause" ? "time in"
                                                  : std::string_view(what);
  const std::string text = fmt::format("{} {} +{}", kind, name, FormatDuration(part.grown_ns()));
  if (!IsMoreWork(part.base_work, part.work)) return text;
  return text + (part.base_work.calls == 0 ? " (new)"
                                           : " (" + DescribeWork(part.base_work, part.work) + ")");
}

std::string WhyUnsure(const Judgement& found) {
  if (found.reason == "few_steps") return "there are too few steps to tell that from noise";
  if (found.reason == "noisy") return "the steps vary too much to tell that from noise";
  if (found.reason == "one_slow_step") {
    return fmt::format("that comes from one step that took {} longer, which may or may not recur",
                       FormatDuration(found.now->longest_ns));
  }
  if (found.reason == "faster_machine") {
    return found.calibration < 1 ? fmt::format(
                                       "this CPU is {:.2g} times as fast as the baseline's, which "
                                       "may hide a slowdown",
                                       1 / found.calibration)
                                 : "it does more, and the baseline's host was slower or busier, "
                                   "which may hide the cost";
  }
  return fmt::format(
      "the steps hold different work, so the {} of this run may not be the same unit as "
      "the baseline's {}",
      found.now->steps, found.base->steps);
}

}  // namespace

std::string VerdictOf(const Judgement& found, const Tolerance& tolerance, std::string_view where) {
  const double base = std::max(found.base->step.ns(), 1.0), now = found.now->step.ns();
  const std::string& phase = found.now->phase;
  const std::string step = phase.empty() ? "step" : phase + " step";
  const std::string times =
      fmt::format("{} against {}{}", FormatDuration(now), FormatDuration(base), where);
  const std::string slower = now >= 2 * base ? fmt::format("takes {:.3g} times as long", now / base)
                                             : "is " + FormatPercent(now / base - 1) + " slower";
  switch (found.outcome) {
    case kSlower: {
      const std::string text = fmt::format("The {} {}: {}.", step, slower, times);
      if (found.reason == "some_steps") {
        return fmt::format("{} That is a mean, since {} of its {} steps are slow.", text,
                           found.now->slow_steps, found.now->steps);
      }
      if (found.reason != "uniform") return text;
      return text +
             " No one part accounts for it, so either a change slowed the whole job, "
             "or this machine was slower or busier.";
    }
    case kFaster:
      return fmt::format("The {} is {} faster: {}.", step, FormatPercent(1 - now / base), times);
    case kMachineSlower:
      return fmt::format(
          "The {} {} ({}) for the same work, but so is the machine: {}.", step, slower, times,
          found.calibration > 1
              ? fmt::format("its calibration took {:.2g} times as long", found.calibration)
          : tolerance.machine_slowdown > 0
              ? "the configuration allows it " + FormatPercent(tolerance.machine_slowdown)
              : "the baseline's own runs vary as much");
    case kUnsure:
      return fmt::format("This run cannot be judged. The {} takes {}, but {}.", step, times,
                         WhyUnsure(found));
    case kSame:
      break;
  }
  if (base - now > found.noise_ns) {
    return fmt::format("The {} is no slower: {}. Noise or the machine may explain the gain.", step,
                       times);
  }
  const bool tolerated = now - base > found.noise_ns && now - base < tolerance.threshold * base;
  return fmt::format("No change beyond {}: the {} takes {}.",
                     tolerated ? "the threshold of " + FormatPercent(tolerance.threshold) : "noise",
                     step, times);
}

std::vector<std::string> CaveatsOf(const Judgement& found) {
  const RunMeasures &base = *found.base, &now = *found.now;
  std::vector<std::string> caveats;
  if (const std::string work = DescribeWork(WorkOf(base), WorkOf(now));
      !work.empty() && base.is_main && now.is_main) {
    caveats.push_back(fmt::format("The work differs: a step has {}.", work));
  }
  if (base.cpu != now.cpu && !base.cpu.empty() && !now.cpu.empty()) {
    caveats.push_back(
        fmt::format("The baseline ran on {}, and this run on {}.", base.cpu, now.cpu));
  }
  if (base.stalled || now.stalled) {
    caveats.push_back(
        fmt::format("Stalls show that the host was busy in {}. Steps that escaped them count most.",
                    !base.stalled ? "this run"
                    : now.stalled ? "both runs"
                                  : "the baseline"));
  }
  return caveats;
}

std::string NameCulprits(const Judgement& found) {
  const double least_ns = kLeastNamedShare * found.grown_ns();
  const bool any_proven = std::ranges::any_of(
      found.parts, [&](const Difference& part) { return part.proven_ns > least_ns; });
  std::vector<std::string> named, words;
  for (auto [what, left] : {std::pair("cause", 2), std::pair("op", 3), std::pair("range", 1),
                            std::pair("scope", 1), std::pair("code", 1)}) {
    for (const Difference& part : found.parts) {
      // Where nothing is proven, the largest stand in.
      const bool counts = !any_proven || IsMoreWork(part.base_work, part.work);
      if (part.change.what != what || (counts ? part.grown_ns() : part.proven_ns) <= least_ns)
        continue;
      if (left-- <= 0 || std::ranges::count(named, part.change.name) > 0) continue;
      named.push_back(part.change.name);
      words.push_back(Describe(part));
    }
  }
  return words.empty() ? "many small things" : absl::StrJoin(words, ", ");
}

const Difference* PlaceOfGrowth(const Judgement& found, std::string_view what) {
  const auto first = std::ranges::find_if(found.parts, [&](const Difference& part) {
    return part.change.what == what &&
           part.proven_ns > std::max(kLeastPlacedShare * found.grown_ns(), 0.0);
  });
  return first == found.parts.end() ? nullptr : &*first;
}

}  // namespace proflint
