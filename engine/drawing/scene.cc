#include "engine/drawing/scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "engine/drawing/chosen_steps.h"
#include "engine/drawing/lanes.h"
#include "engine/drawing/remarks.h"
#include "engine/drawing/thinning.h"
#include "engine/replay/replay.h"
#include "engine/views/replay_views.h"

namespace proflint {
namespace {

constexpr size_t kMostTracks = 48;
constexpr size_t kFindingsInDetail = 12;
constexpr size_t kStepsInFullDetail = 3;
// What each part is worth, in boxes.
constexpr double kWholeProfile = 60'000, kOutline = 10'000, kFullStep = 16'000, kOtherStep = 3000;
constexpr double kInstance = 1000, kListedInstance = 50, kReplay = 2500;
// Against the events: a lane of causes or of the critical path, and the claims of one finding.
constexpr double kStrip = 0.25, kClaims = 0.05;
// An instance is looked at with this many times its length on each side.
constexpr int64_t kSurroundings = 15;

std::vector<Zone> Scaled(std::vector<Zone> zones, double factor) {
  for (Zone& zone : zones)
    zone.boxes = static_cast<size_t>(factor * static_cast<double>(zone.boxes)) + 1;
  return zones;
}

Interval WholeTime(const Views& views) {
  const Events& events = views.profile().events;
  Interval time;
  for (EventId id = 0; id < events.size(); ++id)
    time.end_ns = std::max(time.end_ns, events.end_ns(id));
  for (const Step& step : views.steps().steps)
    time.end_ns = std::max(time.end_ns, step.window.end_ns);
  return time;
}

// That of the step's last event to start before `time_ns`, so that what follows is seen to move up.
int64_t ShiftAt(int64_t time_ns, const Events& events, const Replay::Timeline& timeline) {
  int64_t latest_ns = timeline.window.start_ns, shift_ns = 0;
  for (const auto& [event, time] : timeline.events) {
    const int64_t start_ns = events.start_ns[event];
    if (start_ns <= latest_ns || start_ns > time_ns) continue;
    latest_ns = start_ns;
    shift_ns = time.start_ns - start_ns;
  }
  return shift_ns;
}

class Painter {
 public:
  Painter(const OpenRank& rank, double size) : rank_(rank), views_(rank.views), size_(size) {
    scene_.time = WholeTime(views_);
    TrackChoice choice = ChooseTracks(views_, kMostTracks);
    tracks_ = std::move(choice.tracks);
    scene_.tracks_left_out = choice.left_out;
    AddZone(scene_.time,
            rank.profile.events.size() <= kWholeProfile * size ? kWholeProfile : kOutline);
    scene_.typical_step = TypicalStep(views_);
    AddStep(scene_.typical_step);
  }

  void AddStep(int32_t number) {
    std::vector<int32_t>& chosen = scene_.detailed_steps;
    if (number < 0 || number >= std::ssize(views_.steps().steps) ||
        std::ranges::count(chosen, number) > 0)
      return;
    const Step& step = views_.steps().steps[number];
    AddZone({std::min(step.marked.start_ns, step.window.start_ns), step.window.end_ns},
            chosen.size() < kStepsInFullDetail ? kFullStep : kOtherStep);
    chosen.push_back(number);
  }

  void AddMark(const Wish& wish) {
    Mark& mark = scene_.marks.emplace_back();
    const bool has_edits = wish.own != nullptr && wish.own->replayed_part > 0;
    if (has_edits) fixes_.insert(wish.own->edits.get());
    if (wish.own != nullptr) mark.claims = PlainLane(wish.own->claims);
    if (!wish.is_home || (wish.own != nullptr && wish.own->claims.empty())) return;
    if (wish.own != nullptr) mark.worst = std::ranges::max(wish.own->claims, {}, &Interval::dur_ns);
    mark.step = mark.worst ? StepAround(views_, *mark.worst) : BusiestStep(views_);
    if (++at_home_ > kFindingsInDetail) {
      mark.why_no_replay =
          fmt::format("Only the first {} findings are replayed.", kFindingsInDetail);
      return;
    }
    AddStep(mark.step);
    if (mark.worst) zones_.push_back(ZoneAround(*mark.worst));
    for (const Interval listed : wish.reported->spans) AddZone(listed, kListedInstance);
    if (has_edits) mark.replay = Replayed(mark.step, {wish.own->edits.get()}, mark.worst);
    if (!mark.replay) {
      mark.why_no_replay =
          WhyNoReplay(wish.own, IsSteady(mark.step) ? &ReplayAround(mark.step) : nullptr);
      return;
    }
    mark.replay->needs_other_fixes =
        std::ranges::count(rank_.advice.findings, wish.own->edits, &Finding::edits) > 1;
    mark.replay->remark = WhyAnotherSaving(views_, wish, *mark.replay);
  }

  Scene Finish(std::span<const Wish> wishes) && {
    if (!fixes_.empty()) scene_.all_fixes = Replayed(scene_.typical_step, fixes_);
    if (scene_.all_fixes)
      scene_.all_fixes->remark = RemarkOnAllFixes(views_, wishes, *scene_.all_fixes);
    scene_.recorded = {CauseLane(views_), RecordedLanes(rank_.profile, tracks_, scene_.time)};
    ThinSheet(scene_.recorded, zones_);
    const std::vector<Intervals> critical = CriticalTimesOf(views_);
    for (const TrackId track : tracks_) {
      if (critical.empty() || critical[track].empty()) continue;
      scene_.critical.emplace_back(PlainLane(critical[track])).track = track;
    }
    Thin(scene_.critical, Scaled(zones_, kStrip));
    for (Mark& mark : scene_.marks) Thin({&mark.claims, 1}, Scaled(zones_, kClaims));
    return std::move(scene_);
  }

 private:
  using Fixes = std::set<const std::vector<Edit>*>;

  void AddZone(Interval time, double boxes) {
    zones_.push_back({time, static_cast<size_t>(boxes * size_)});
  }

  Zone ZoneAround(Interval instance, int64_t shift_ns = 0) const {
    const int64_t margin_ns =
        kSurroundings * std::min(instance.dur_ns(), scene_.time.dur_ns() / kSurroundings);
    return {{instance.start_ns - margin_ns + shift_ns, instance.end_ns + margin_ns + shift_ns},
            static_cast<size_t>(kInstance * size_)};
  }

  static void ThinSheet(Sheet& sheet, const std::vector<Zone>& zones) {
    Thin(sheet.lanes, zones);
    Thin({&sheet.causes, 1}, Scaled(zones, kStrip));
  }

  bool IsSteady(int32_t step) const { return step != kNone && views_.steps().steps[step].steady; }

  // The one that priced the savings, if it holds the step.
  const Replay& ReplayAround(int32_t step) {
    if (views_.replay()->stretch().Holds(step)) return *views_.replay();
    std::unique_ptr<Replay>& own = replays_[step];
    const auto steps = static_cast<int32_t>(views_.steps().steps.size());
    if (own == nullptr) own = views_.MakeReplay(std::max(step - 1, 0), std::min(step + 2, steps));
    return *own;
  }

  std::optional<ReplayedStep> Replayed(int32_t step, const Fixes& fixes,
                                       std::optional<Interval> worst = std::nullopt) {
    if (!IsSteady(step)) return std::nullopt;
    const Replay& replay = ReplayAround(step);
    if (!replay.doubt().empty()) return std::nullopt;
    Changes changes = replay.unchanged();
    Fixes left = fixes;
    // In the findings' order, so that the page does not depend on addresses.
    for (const Finding& finding : rank_.advice.findings) {
      if (left.erase(finding.edits.get()) == 0) continue;
      for (const Edit& edit : *finding.edits) changes.Apply(edit);
    }
    const Replay::Timeline timeline = replay.TimelineOf(step, changes);
    ReplayedStep replayed{step, timeline.window};
    LaneSorter sorter(rank_.profile, tracks_);
    for (const auto& [event, time] : timeline.events) {
      if (rank_.profile.events.kind[event] != Kind::kPython) sorter.Add(event, time);
    }
    replayed.sheet.lanes = std::move(sorter).Finish();
    for (const auto& [cause, time] : timeline.causes) {
      replayed.sheet.causes.boxes.push_back({time, kNone, ToneOf(cause)});
    }
    std::vector<Zone> zones = {{timeline.window, static_cast<size_t>(kReplay * size_)}};
    if (worst) {
      replayed.shift_ns = ShiftAt(worst->start_ns, rank_.profile.events, timeline);
      zones.push_back(ZoneAround(*worst, replayed.shift_ns));
    }
    ThinSheet(replayed.sheet, zones);
    return replayed;
  }

  const OpenRank& rank_;
  const Views& views_;
  double size_;
  std::vector<TrackId> tracks_;
  std::vector<Zone> zones_;
  Fixes fixes_;
  std::map<int32_t, std::unique_ptr<Replay>> replays_;
  size_t at_home_ = 0;
  Scene scene_;
};

}  // namespace

Scene DrawScene(const OpenRank& rank, std::span<const Wish> wishes,
                std::span<const int32_t> more_steps, double size) {
  Painter painter(rank, size);
  for (const int32_t step : more_steps) painter.AddStep(step);
  for (const Wish& wish : wishes) painter.AddMark(wish);
  return std::move(painter).Finish(wishes);
}

}  // namespace proflint
