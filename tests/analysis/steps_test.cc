#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "engine/analysis/loops.h"
#include "engine/analysis/step_plan.h"
#include "engine/analysis/timeline.h"
#include "engine/names/tagging.h"

namespace proflint::steps_test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using Origin = StepPlan::Origin;
using Words = std::vector<std::string>;

constexpr int64_t kUs = 1000, kMs = 1000 * kUs;
constexpr int kSeeds = 60;

// Records a program as a profiler would: its operators, or with `only_kernels` their kernels.
class Program {
 public:
  explicit Program(int seed = 0, bool only_kernels = false)
      : random_(seed), only_kernels_(only_kernels) {
    profile_.tracks = {{.name = "main"}, {.name = "stream", .device = 0}};
    profile_.devices.resize(1);
  }

  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  int64_t now_ns() const { return now_ns_; }
  void Sleep(int64_t ns) { now_ns_ += ns; }

  void Run(const Words& names, Role role = Role::kUnset) {
    for (const std::string& name : names) {
      const int64_t dur_ns = Between(95, 105) * kUs;
      if (only_kernels_) {
        Launch(name, now_ns_ + kUs, dur_ns - kUs);
      } else {
        Add({.start_ns = now_ns_, .dur_ns = dur_ns, .role = role}, name);
      }
      now_ns_ += dur_ns;
    }
  }
  void Launch(const std::string& name, int64_t start_ns, int64_t dur_ns) {
    const EventId call =
        Add({.start_ns = now_ns_, .dur_ns = kUs, .kind = Kind::kRuntime, .role = Role::kLaunch},
            "launch");
    Add({.start_ns = start_ns,
         .dur_ns = dur_ns,
         .kind = Kind::kKernel,
         .track = 1,
         .launcher = call},
        name);
  }
  // A range that ends now.
  void Range(const std::string& name, int64_t start_ns, Role role = Role::kUnset) {
    Add({.start_ns = start_ns,
         .dur_ns = now_ns_ - start_ns,
         .kind = Kind::kAnnotation,
         .role = role},
        name);
  }
  void Wait(Role role, int64_t ns) {
    Sleep(ns);
    Range(std::string(NameOf(role)), now_ns_ - ns, role);
  }
  void Mark(int number, int64_t start_ns) {
    profile_.step_marks.push_back({start_ns, now_ns_, "step " + std::to_string(number), "", 0});
  }

  StepPlan Plan() {
    KnownNames names(BuiltInNames(), profile_);
    TagNames(names, profile_);
    FinishTimeline(profile_);
    profile_.categories.resize(profile_.strings.size());
    for (const auto& [name, category] : {std::pair("linear", Category::kMatmul),
                                         {"conv", Category::kConvolution},
                                         {"softmax", Category::kSoftmax}}) {
      if (const StringId id = profile_.strings.Find(name)) profile_.categories[id] = category;
    }
    return PlanSteps(profile_, "");
  }

 private:
  EventId Add(Event event, const std::string& name) {
    event.name = profile_.strings.Intern(name);
    return profile_.events.Add(event);
  }

  std::mt19937 random_;
  bool only_kernels_;
  Profile profile_;
  int64_t now_ns_ = 0;
};

// A stem, like layers of random operators, and a head.
Words RandomModel(Program& program) {
  const Words between = {"relu", "add", "norm", "mul", "view", "softmax", "dropout"};
  Words layer;
  for (int left = program.Between(1, 4); left > 0; --left) {
    layer.emplace_back("linear");
    for (int more = program.Between(1, 3); more > 0; --more) {
      layer.push_back(between[program.Between(0, 6)]);
    }
  }
  Words model = {program.Between(0, 1) == 0 ? "conv" : "aten::embedding"};
  for (int left = program.Between(2, 24); left > 0; --left) {
    model.insert(model.end(), layer.begin(), layer.end());
  }
  model.insert(model.end(), {"pool", "linear"});
  return model;
}

void SetUpRandomly(Program& program) {
  for (int left = program.Between(0, 3); left > 0; --left) program.Run({"empty", "uniform"});
}

double SteadyMs(const StepPlan& plan) {
  double total_ns = 0;
  for (const Step& step : plan.steps) total_ns += step.steady ? step.window.dur_ns() : 0;
  return total_ns / plan.steady_steps / kMs;
}

std::vector<int> WarmUp(const StepPlan& plan) {
  std::vector<int> places;
  for (int at = 0; at < std::ssize(plan.steps); ++at) {
    if (plan.steps[at].warmup) places.push_back(at);
  }
  return places;
}

TEST(Loops, AreFoundThoughSomeTurnsDiffer) {
  const std::vector<StringId> names = {9, 1, 2, 3, 1, 2, 3, 7, 1, 2, 3, 1, 2, 3, 8};
  EXPECT_THAT(FindLoops(names), Contains(ElementsAre(1, 4, 8, 11, 14)));
}

TEST(Loops, CutAnySequenceInOrderAndInBounds) {
  for (int seed = 0; seed < 10 * kSeeds; ++seed) {
    Program dice(seed);
    std::vector<StringId> names(dice.Between(0, 60));
    const int kinds = dice.Between(1, 12);
    for (StringId& name : names) name = dice.Between(1, kinds);
    for (const Cuts& cuts : FindLoops(names)) {
      ASSERT_GE(cuts.size(), 3) << seed;
      ASSERT_LE(cuts.back(), names.size()) << seed;
      ASSERT_EQ(std::ranges::adjacent_find(cuts, std::greater_equal()), cuts.end()) << seed;
    }
  }
}

TEST(InferredSteps, AreThePassesBetweenAPrologueAndAnEpilogue) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Program program(seed, /*only_kernels=*/seed % 2 == 1);
    const Words model = RandomModel(program);
    const int passes = program.Between(2, 20);
    SetUpRandomly(program);
    for (int pass = 0; pass < passes; ++pass) program.Run(model);
    program.Run(Words(program.Between(0, 3), "mean"));
    const StepPlan plan = program.Plan();
    ASSERT_EQ(plan.steps.size(), passes) << seed;
    ASSERT_NEAR(SteadyMs(plan), 0.1 * model.size(), 0.005 * model.size()) << seed;
  }
}

TEST(InferredSteps, AreNotTheLayersOfOnePass) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Program program(seed, /*only_kernels=*/seed % 2 == 1);
    SetUpRandomly(program);
    program.Run(RandomModel(program));
    ASSERT_EQ(program.Plan().origin, Origin::kWholeProfile) << seed;
  }
}

TEST(InferredSteps, SurviveLoggingAndStalls) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Program program(seed);
    const Words model = RandomModel(program);
    const int passes = program.Between(8, 30), every = program.Between(2, 7);
    for (int pass = 1; pass <= passes; ++pass) {
      program.Run(model);
      if (seed % 2 == 0 ? pass % every == 0 : program.Between(1, every) == 1)
        program.Run({"aten::item"});
      if (program.Between(0, 9) == 0) program.Sleep(50 * kMs);
    }
    ASSERT_EQ(program.Plan().steps.size(), passes) << seed;
  }
}

TEST(InferredSteps, HoldAllMicroBatchesOfAnOptimizerStep) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Program program(seed);
    const Words model = RandomModel(program);
    const int steps = program.Between(2, 6), micro_batches = program.Between(1, 5);
    for (int step = 0; step < steps; ++step) {
      for (int left = micro_batches; left > 0; --left) {
        program.Wait(Role::kInput, kMs);
        program.Run(model);
        program.Run(Words(model.size(), "node"), Role::kBackward);
      }
      program.Wait(Role::kOptimizer, kMs);
    }
    ASSERT_EQ(program.Plan().steps.size(), steps) << seed;
  }
}

TEST(InferredSteps, FollowAGroupOfRangesAfterANamedWarmUp) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Program program(seed, /*only_kernels=*/true);
    const Words model = RandomModel(program);
    const int steps = program.Between(3, 12);
    program.Sleep(program.Between(0, 5000) * kMs);
    program.Run(model);
    program.Range("Warm-up", 0);
    const int64_t begin_ns = program.now_ns();
    for (int step = 0; step < steps; ++step) {
      for (const auto& [name, work] : {std::pair("fwd", model),
                                       {"bwd", Words(model.size(), "grad")},
                                       {"update", Words(program.Between(8, 9), "add")}}) {
        const int64_t start_ns = program.now_ns();
        program.Run(work);
        program.Range(name, start_ns);
      }
    }
    const double step_ms = 1.0 * (program.now_ns() - begin_ns) / steps / kMs;
    ASSERT_NEAR(SteadyMs(program.Plan()), step_ms, 0.05 * step_ms) << seed;
  }
}

TEST(InferredSteps, ThatCoverLittleOfTheRecordingLose) {
  Program program(0, /*only_kernels=*/true);
  program.Run({"fill"});
  program.Sleep(3000 * kMs);
  for (int turn = 0; turn < 20; ++turn) program.Run({"linear", "relu"});
  EXPECT_EQ(program.Plan().origin, Origin::kWholeProfile);
}

TEST(InferredSteps, AreBatchesAndNotEpochs) {
  Program program;
  const Words model = RandomModel(program);
  for (int epoch = 0; epoch < 3; ++epoch) {
    const int64_t start_ns = program.now_ns();
    for (int batch = 0; batch < 5; ++batch) {
      program.Run(model);
      program.Run({"node"}, Role::kBackward);
    }
    program.Range("epoch " + std::to_string(epoch), start_ns);
  }
  EXPECT_EQ(program.Plan().steps.size(), 15);
}

TEST(Phases, EvaluationBetweenEpochsIsOne) {
  Program program;
  const Words model = RandomModel(program);
  for (int batch = 0; batch < 20; ++batch) {
    program.Wait(Role::kInput, kMs);
    program.Run(model);
    if (batch % 10 >= 3) continue;
    program.Run({"node"}, Role::kBackward);
    program.Wait(Role::kOptimizer, 10 * kUs);
  }
  const StepPlan plan = program.Plan();
  EXPECT_EQ(std::ranges::count(plan.steps, "eval", &Step::phase), 14);
  EXPECT_EQ(plan.steady_steps, 6);
}

TEST(Phases, ThePromptOfAGenerationIsOne) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    Program program(seed);
    Words model = RandomModel(program);
    model.front() = "aten::embedding";
    model.insert(model.end(), {"aten::argmax", "aten::cat"});
    const int tokens = program.Between(4, 40);
    for (int token = 0; token < tokens; ++token) {
      program.Run(model);
      if (token == 0) program.Sleep(program.Between(50, 2000) * kMs);
    }
    const StepPlan plan = program.Plan();
    ASSERT_EQ(plan.steps[0].phase, "prefill") << seed;
    ASSERT_EQ(plan.steady_steps, tokens - 1) << seed;
    ASSERT_THAT(WarmUp(plan), ElementsAre()) << seed;
  }
}

// Eight marked steps of 10 ms, numbered from `first`. `extra` runs at the start of each.
StepPlan Marked(int first, const std::function<void(Program&, int)>& extra) {
  Program program;
  for (int step = 0; step < 8; ++step) {
    const int64_t start_ns = program.now_ns();
    extra(program, step);
    program.Run(Words(100, "linear"));
    program.Mark(first + step, start_ns);
  }
  return program.Plan();
}

auto Waits(Role role, const std::vector<int>& steps) {
  return [=](Program& program, int step) {
    if (std::ranges::count(steps, step) > 0) program.Wait(role, 50 * kMs);
  };
}

TEST(WarmUp, NeedsASign) {
  EXPECT_THAT(WarmUp(Marked(20, Waits(Role::kCompile, {0, 1}))), ElementsAre(0, 1));
  EXPECT_THAT(WarmUp(Marked(20, Waits(Role::kAllocate, {0}))), ElementsAre(0));
  EXPECT_THAT(WarmUp(Marked(0, Waits(Role::kCheckpoint, {0}))), ElementsAre());
  EXPECT_THAT(WarmUp(Marked(20, Waits(Role::kUnset, {0}))), ElementsAre());
  const auto tunes = [](Program& program, int step) {
    program.Run(Words(step == 0 ? 200 : 0, "trial"));
  };
  EXPECT_THAT(WarmUp(Marked(20, tunes)), ElementsAre(0));
}

TEST(WarmUp, IsAWaitForDataOnlyAtTheJobsFirstBatch) {
  EXPECT_THAT(WarmUp(Marked(0, Waits(Role::kInput, {0}))), ElementsAre(0));
  EXPECT_THAT(WarmUp(Marked(0, Waits(Role::kInput, {0, 1, 2}))), ElementsAre(0));
  EXPECT_THAT(WarmUp(Marked(5, Waits(Role::kInput, {0}))), ElementsAre());
  EXPECT_THAT(WarmUp(Marked(0, Waits(Role::kInput, {0, 4}))), ElementsAre());
}

TEST(WarmUp, IsNoOptimizerStepOfAnAccumulation) {
  for (int every = 2; every <= 8; ++every) {
    for (int offset = 0; offset < every; ++offset) {
      const StepPlan plan = Marked(0, [&](Program& program, int step) {
        if (step % every == offset) program.Wait(Role::kOptimizer, 30 * kMs);
      });
      ASSERT_EQ(plan.steady_steps, 8) << every << " " << offset;
      ASSERT_EQ(plan.steps[offset].extra, "optimizer") << every << " " << offset;
    }
  }
}

TEST(Steps, AreNeverEmptyAndNeverOverlap) {
  for (int seed = 0; seed < 5 * kSeeds; ++seed) {
    Program program(seed);
    for (int step = 0; step < 8; ++step) {
      const int64_t start_ns = program.now_ns();
      for (int left = program.Between(0, 2); left > 0; --left) {
        const int64_t dur_ns = program.Between(0, 5) == 0 ? program.Between(1, 900) * kMs : kMs;
        program.Launch("linear", program.now_ns() + program.Between(1, 9000) * kUs, dur_ns);
      }
      program.Run({"add"});
      program.Sleep(program.Between(1, 10) * kMs);
      program.Mark(step, start_ns);
    }
    int64_t end_ns = 0;
    for (const Step& step : program.Plan().steps) {
      ASSERT_GE(step.window.start_ns, end_ns) << seed;
      ASSERT_GT(step.window.dur_ns(), 0) << seed;
      end_ns = step.window.end_ns;
    }
  }
}

}  // namespace
}  // namespace proflint::steps_test
