#include "engine/analysis/step_signs.h"

#include <algorithm>
#include <bit>

#include "engine/base/merge_runs.h"

namespace proflint {
namespace {

// A constant or a length that a layer makes on the host is smaller.
constexpr int64_t kSmallestUploadBytes = 1024;

constexpr unsigned BitOf(Sign sign) { return 1U << static_cast<unsigned>(sign); }

std::vector<uint16_t> SignsOfNames(const Profile& profile) {
  using enum Category;
  std::vector<uint16_t> signs(profile.strings.size());
  for (StringId name = 0; name < profile.categories.size(); ++name) {
    const Category category = profile.categories[name];
    const bool both = category == kConvolution || category == kAttention;
    if (both || category == kMatmul) signs[name] |= BitOf(Sign::kProduct);
    if (both || category == kSoftmax) signs[name] |= BitOf(Sign::kMixer);
  }
  for (const auto& [tag, sign] : {std::pair("embedding", Sign::kEmbedding),
                                  {"picks_token", Sign::kPick},
                                  {"concatenation", Sign::kAppend},
                                  {"writes_cache", Sign::kAppend},
                                  {"backward", Sign::kGradient},
                                  {"scalar_read", Sign::kRead}}) {
    const std::vector<bool> tagged = NamesTagged(profile, tag);
    for (StringId name = 0; name < signs.size(); ++name) signs[name] |= tagged[name] * BitOf(sign);
  }
  return signs;
}

unsigned SignsOfRole(const Profile& profile, EventId id) {
  switch (profile.events.role[id]) {
    case Role::kInput:
      return BitOf(Sign::kFetch);
    case Role::kDeviceToHost:
      return BitOf(Sign::kRead);
    case Role::kBackward:
      return BitOf(Sign::kBackward);
    case Role::kOptimizer:
      return BitOf(Sign::kOptimizer);
    case Role::kHostToDevice: {
      const auto bytes = profile.details.Int(profile.events.details[id], Detail::kBytes);
      return !bytes || *bytes >= kSmallestUploadBytes ? BitOf(Sign::kUpload) : 0;
    }
    default:
      return 0;
  }
}

}  // namespace

StepSigns::StepSigns(const Profile& profile) {
  const Events& events = profile.events;
  const std::vector<uint16_t> of_name = SignsOfNames(profile);
  // An operator's kernels would count it twice.
  const bool has_operators = std::ranges::find(events.kind, Kind::kOp) != events.kind.end();
  const Kind telling = has_operators ? Kind::kOp : Kind::kKernel;
  const auto is_in = [&](EventId id, Sign sign) {
    const auto& places = places_[static_cast<size_t>(sign)];
    const EventId last = places.empty() ? kNone : places.back().event;
    return last != kNone && events.track[last] == events.track[id] &&
           !IsDeviceWork(events.kind[id]) && events.start_ns[id] < events.end_ns(last);
  };
  std::vector<Interval> compiling;
  // Work with no launch, beside work with one, was queued before the recording.
  const bool has_launches =
      std::ranges::any_of(events.launcher, [](EventId id) { return id != kNone; });
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.role[id] == Role::kCompile && !profile.tracks[events.track[id]].background) {
      compiling.push_back(events.time(id));
    }
    unsigned signs = events.role[id] == Role::kUnset ? 0 : SignsOfRole(profile, id);
    const unsigned named = of_name[events.name[id]];
    if (named != 0 && events.kind[id] == telling && !is_in(id, Sign::kBackward)) signs |= named;
    if (events.kind[id] == Kind::kAnnotation && (named & BitOf(Sign::kGradient)) != 0) {
      signs |= BitOf(Sign::kBackward);
    }
    if (signs == 0) continue;
    const EventId issuer = IssuerOf(events, id);
    if (profile.tracks[events.track[issuer]].background) continue;
    if (has_launches && IsDeviceWork(events.kind[issuer])) continue;
    for (; signs != 0; signs &= signs - 1) {
      const int sign = std::countr_zero(signs);
      if (!is_in(id, static_cast<Sign>(sign)))
        places_[sign].push_back({events.start_ns[issuer], id, events.track[issuer]});
    }
  }
  compiling_ = Unite(std::move(compiling));
  for (std::vector<Place>& places : places_) {
    std::erase_if(places, [&](Place place) {
      return Overlap(compiling_, {place.time_ns, place.time_ns + 1}) > 0;
    });
    MergeRuns(std::span(places), [](Place a, Place b) { return a.time_ns < b.time_ns; });
  }
  ReadRanges(profile);
}

std::span<const StepSigns::Place> StepSigns::In(Sign sign, Interval time) const {
  const std::span<const Place> all = All(sign);
  const auto first = std::ranges::lower_bound(all, time.start_ns, {}, &Place::time_ns);
  return {first, std::ranges::lower_bound(first, all.end(), time.end_ns, {}, &Place::time_ns)};
}

void StepSigns::ReadRanges(const Profile& profile) {
  const Events& events = profile.events;
  const std::vector<bool> warms = NamesTagged(profile, "warm_up");
  const std::vector<bool> evaluates = NamesTagged(profile, "evaluation");
  std::vector<Interval> evaluation;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kAnnotation) continue;
    if (evaluates[events.name[id]]) evaluation.push_back(events.time(id));
    // A learning rate warms up too. And a warm-up is followed by what it prepared for.
    if (warms[events.name[id]] && Has(Sign::kProduct, events.time(id)) &&
        Has(Sign::kProduct, {events.end_ns(id), INT64_MAX})) {
      warm_ns_ = std::max(warm_ns_, events.end_ns(id));
    }
  }
  evaluation_ = Unite(std::move(evaluation));
}

}  // namespace proflint
