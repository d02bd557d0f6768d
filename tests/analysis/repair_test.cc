#include "engine/analysis/repair.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "engine/analysis/lost_work.h"
#include "engine/analysis/step_plan.h"
#include "engine/analysis/timeline.h"
#include "engine/names/tagging.h"

namespace proflint {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr int64_t kUs = 1'000, kMs = 1'000'000;
constexpr TrackId kThread = 0, kStream = 1;
constexpr int kSteps = 8;

// A sound recording, as a reader hands it over. Each step loads, launches, and perhaps waits.
struct Recording {
  explicit Recording(unsigned seed, bool waits_each_step = true) : random(seed) {
    profile.tracks = {{"main"}, {"stream", 0}};
    profile.devices.resize(1);
    const int64_t loading_ns = Between(0, 1) * Between(kMs, 4 * kMs);
    std::vector<int64_t> lengths(Between(3, 12));
    for (int64_t& length : lengths) length = Between(20 * kUs, 2 * kMs);
    lengths.front() += kMs;
    int64_t now = 100 * kMs, busy_until = 0;
    for (int step = 0; step < kSteps; ++step) {
      const int64_t start = now;
      now += loading_ns + 20 * kUs;
      for (size_t at = 0; at < lengths.size(); ++at, now += Between(35 * kUs, 40 * kUs)) {
        const int64_t correlation = profile.events.size();
        operators.push_back(Add("op", {now, 30 * kUs}));
        Add("cudaLaunchKernel", {.start_ns = now + 10 * kUs,
                                 .dur_ns = 5 * kUs,
                                 .kind = Kind::kRuntime,
                                 .role = Role::kLaunch,
                                 .correlation = correlation});
        const int64_t begins = std::max(busy_until, now + Between(16 * kUs, 25 * kUs));
        busy_until = begins + lengths[at] + Between(0, 2 * kUs);
        kernels.push_back(Add("kernel" + std::to_string(at), {.start_ns = begins,
                                                              .dur_ns = busy_until - begins,
                                                              .kind = Kind::kKernel,
                                                              .track = kStream,
                                                              .correlation = correlation}));
      }
      if (waits_each_step || step + 1 == kSteps) {
        const int64_t returns = std::max(now, busy_until) + Between(3 * kUs, 8 * kUs);
        Add("cudaDeviceSynchronize", {.start_ns = now,
                                      .dur_ns = returns - now,
                                      .kind = Kind::kRuntime,
                                      .role = Role::kSync});
        now = returns;
      }
      now += 20 * kUs;
      Add("step", {.start_ns = start,
                   .dur_ns = now - start,
                   .kind = Kind::kAnnotation,
                   .role = Role::kStep});
      profile.step_marks.push_back({.start_ns = start, .end_ns = now, .track = kThread});
    }
  }

  int64_t Between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random() % (most - least + 1));
  }
  EventId AnyOf(const std::vector<EventId>& ids) { return ids[Between(0, std::ssize(ids) - 1)]; }
  EventId Add(std::string_view name, Event event) {
    event.name = profile.strings.Intern(name);
    return profile.events.Add(event);
  }

  void Skew(int64_t lead_ns, double drift = 0) {
    const auto skewed = [&](int64_t ns) {
      return ns + lead_ns + static_cast<int64_t>(drift * static_cast<double>(ns - 100 * kMs));
    };
    for (const EventId id : kernels) {
      const int64_t end_ns = skewed(profile.events.end_ns(id));
      profile.events.start_ns[id] = skewed(profile.events.start_ns[id]);
      profile.events.dur_ns[id] = end_ns - profile.events.start_ns[id];
    }
  }

  Profile& Finish(Times times = Times::kRecorded) {
    KnownNames names(BuiltInNames(), profile);
    TagNames(names, profile);
    FinishTimeline(profile, times);
    return profile;
  }

  std::mt19937_64 random;
  Profile profile;
  std::vector<EventId> operators, kernels;
};

auto Says(const char* words) { return Field(&Diagnostic::message, HasSubstr(words)); }

class RepairProperty : public testing::TestWithParam<unsigned> {
 protected:
  // The damaged recording must give the steps and kernels of the sound one, and need no more
  // repair.
  void ExpectRestored(const char* words) {
    const Profile& sound = sound_.Finish();
    Profile& mended = damaged_.Finish();
    EXPECT_THAT(mended.diagnostics, ElementsAre(Says(words)));
    const StepPlan wanted = PlanSteps(sound, ""), found = PlanSteps(mended, "");
    ASSERT_EQ(found.steps.size(), wanted.steps.size());
    for (size_t at = 0; at < wanted.steps.size(); ++at) {
      EXPECT_NEAR(found.steps[at].window.dur_ns(), wanted.steps[at].window.dur_ns(), 60 * kUs);
    }
    for (EventId id = 0; id < sound.events.size(); ++id) {
      ASSERT_NEAR(mended.events.start_ns[id], sound.events.start_ns[id], 60 * kUs);
    }
    const Events once = mended.events;
    mended.events.correlation.assign(once.size(), kNoCorrelation);
    Repair(mended);
    EXPECT_EQ(mended.diagnostics.size(), 1);
    EXPECT_EQ(mended.events.start_ns, once.start_ns);
    EXPECT_EQ(mended.events.dur_ns, once.dur_ns);
  }

  Recording sound_{GetParam(), GetParam() % 4 != 0}, damaged_{GetParam(), GetParam() % 4 != 0};
  Events& events_ = damaged_.profile.events;
};

TEST_P(RepairProperty, LeavesASoundRecordingWithJitterAlone) {
  const int64_t jitter_ns = damaged_.Between(-40 * kUs, 40 * kUs);
  sound_.Skew(jitter_ns);
  damaged_.Skew(jitter_ns);
  const Profile &written = sound_.Finish(Times::kWritten), &repaired = damaged_.Finish();
  EXPECT_THAT(repaired.diagnostics, IsEmpty());
  EXPECT_THAT(repaired.lost_kernels, IsEmpty());
  EXPECT_EQ(repaired.events.start_ns, written.events.start_ns);
  EXPECT_EQ(repaired.events.dur_ns, written.events.dur_ns);
  EXPECT_EQ(repaired.events.launcher, written.events.launcher);
}

TEST_P(RepairProperty, UndoesAClockThatIsBehind) {
  damaged_.Skew(-damaged_.Between(200 * kUs, 90 * kMs));
  ExpectRestored("behind");
}

TEST_P(RepairProperty, UndoesAClockThatIsAhead) {
  damaged_.Skew(damaged_.Between(200 * kUs, 900 * kMs));
  ExpectRestored("ahead of");
}

TEST_P(RepairProperty, UndoesDrift) {
  if (GetParam() % 4 == 0) return;  // One wait cannot show it.
  damaged_.Skew(damaged_.Between(-kMs, kMs), GetParam() % 2 == 0 ? 0.02 : -0.02);
  ExpectRestored("drifted");
}

TEST_P(RepairProperty, CutsAKernelOfImpossibleLength) {
  events_.dur_ns[damaged_.AnyOf(damaged_.kernels)] += damaged_.Between(20 * kMs, 2000 * kMs);
  ExpectRestored("impossible length");
}

TEST_P(RepairProperty, CutsAnOperatorOfImpossibleLength) {
  damaged_.operators.resize(damaged_.operators.size() / 2);
  events_.dur_ns[damaged_.AnyOf(damaged_.operators)] += 2000 * kMs;
  ExpectRestored("impossible length");
}

TEST_P(RepairProperty, MovesAKernelWithABogusTime) {
  events_.start_ns[damaged_.AnyOf(damaged_.kernels)] = GetParam() % 2 == 0 ? kMs : 5000 * kMs;
  // The earliest event is the origin of time.
  for (Recording* each : {&sound_, &damaged_}) each->Add("start", {0, kUs});
  ExpectRestored("their turn");
}

TEST_P(RepairProperty, LinksByOrder) {
  const int64_t first = events_.correlation[damaged_.kernels.front()];
  const int64_t constant = std::array<int64_t, 3>{kNoCorrelation, 1 << 20, first}[GetParam() % 3];
  const size_t each_step = damaged_.kernels.size() / kSteps;
  for (size_t at = 0; at < damaged_.kernels.size(); at += each_step) {
    events_.correlation[damaged_.kernels[at]] = constant;
  }
  ExpectRestored("by order");
  EXPECT_EQ(events_.launcher, sound_.profile.events.launcher);
}

TEST_P(RepairProperty, LostKernelsRanInUntracedTime) {
  const auto count = std::ssize(damaged_.kernels);
  const int64_t from = damaged_.Between(1, count / 2);
  const int64_t to = GetParam() % 2 == 0 ? count : from + count / 4;
  std::vector<Interval> ran;
  for (int64_t at = from; at < to; ++at) {
    ran.push_back(events_.time(damaged_.kernels[at]));
    events_.dur_ns[damaged_.kernels[at]] = -1;
  }
  damaged_.Add("start", {0, kUs});
  const Profile& profile = damaged_.Finish();
  EXPECT_THAT(profile.lost_kernels, ElementsAre(Field(&LostKernels::launches, to - from)));
  EXPECT_THAT(Subtract(Unite(ran), UntracedTime(profile)), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RepairProperty, testing::Range(0U, 40U));

TEST(Repair, ADependentLaunchMayOverlapTheKernelBeforeIt) {
  Recording recording(1);
  recording.profile.events.start_ns[recording.kernels[1]] -= 500 * kUs;
  recording.profile.events.dur_ns[recording.kernels[1]] += 500 * kUs;
  EXPECT_THAT(recording.Finish().diagnostics, IsEmpty());
}

TEST(Repair, TheKernelsOfAGraphMayOverlap) {
  Recording recording(1);
  const Events& events = recording.profile.events;
  const EventId first = recording.kernels[0];
  recording.Add("kernel0", {.start_ns = events.start_ns[first] + kUs,
                            .dur_ns = kUs,
                            .kind = Kind::kKernel,
                            .track = kStream,
                            .correlation = events.correlation[first]});
  EXPECT_THAT(recording.Finish().diagnostics, IsEmpty());
}

TEST(Repair, AKernelThatAlwaysRunsBesideOthersIsLeft) {
  Recording recording(4, false);
  for (size_t at = 0; at + 20 < recording.kernels.size(); at += 2) {
    Events& events = recording.profile.events;
    events.name[recording.kernels[at]] = recording.profile.strings.Intern("beside");
    events.dur_ns[recording.kernels[at]] += events.dur_ns[recording.kernels[at + 1]] + 100 * kUs;
  }
  EXPECT_THAT(recording.Finish().diagnostics, IsEmpty());
}

TEST(Repair, AWaitForAnotherStreamIsNoSignOfALead) {
  Recording recording(4, false);
  recording.profile.tracks.push_back({"other stream", 0});
  for (const StepMark& step : std::vector(recording.profile.step_marks)) {
    recording.Add("cudaStreamSynchronize", {.start_ns = step.end_ns - 10 * kUs,
                                            .dur_ns = 60 * kUs,
                                            .kind = Kind::kRuntime,
                                            .role = Role::kSync});
  }
  EXPECT_THAT(recording.Finish().diagnostics, IsEmpty());
}

TEST(Repair, EachDeviceHasItsOwnClock) {
  Recording recording(1);
  recording.profile.devices.push_back({.number = 5});
  recording.profile.tracks.push_back({"stream", 1});
  recording.kernels.resize(recording.kernels.size() / 2);
  for (const EventId id : recording.kernels) recording.profile.events.track[id] = kStream + 1;
  recording.Skew(-3 * kMs);
  EXPECT_THAT(recording.Finish().diagnostics, ElementsAre(Says("device 5 was 3 ms behind")));
}

TEST(LostWork, ACapturedLaunchStartsNoKernel) {
  Recording recording(1);
  recording.Add("cudaStreamBeginCapture", {.start_ns = kMs, .kind = Kind::kRuntime});
  for (int64_t at = 2; at < 30; ++at) {
    recording.Add("cudaLaunchKernel",
                  {.start_ns = at * kMs, .kind = Kind::kRuntime, .role = Role::kLaunch});
  }
  recording.Add("cudaStreamEndCapture", {.start_ns = 30 * kMs, .kind = Kind::kRuntime});
  EXPECT_THAT(recording.Finish().lost_kernels, IsEmpty());
}

}  // namespace
}  // namespace proflint
