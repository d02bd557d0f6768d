#include "engine/analysis/step_phases.h"

#include <algorithm>
#include <cstdlib>

#include "engine/base/statistics.h"

namespace proflint {
namespace {

// Without shapes, a prompt shows as a pass that is this much slower than a token's.
constexpr double kPromptRatio = 1.2;

// A step that runs the model and trains nothing, in a range that says so or as one of several
// batches in a row. A lone one may be half of a step, and one with no batch may act in an
// environment.
void NameEvaluation(const StepSigns& signs, StepCandidate& steps) {
  const size_t count = steps.marks.size();
  const auto infers = [&](size_t at) {
    const auto has = [&, turn = steps.Turn(at)](Sign sign) { return signs.Has(sign, turn); };
    return has(Sign::kProduct) && !signs.Trains(steps.Turn(at)) && !has(Sign::kOptimizer);
  };
  const auto takes_batch = [&](size_t at) {
    return at < count && infers(at) &&
           (signs.Has(Sign::kFetch, steps.Turn(at)) || signs.Has(Sign::kUpload, steps.Turn(at)));
  };
  const bool trains = signs.Trains();
  std::vector<size_t> found;
  for (size_t at = 0; at < count; ++at) {
    const Interval mark = {steps.marks[at].start_ns, steps.marks[at].end_ns};
    const bool is_named = 2 * Overlap(signs.evaluation(), mark) > mark.dur_ns() && infers(at);
    if (is_named || (trains && takes_batch(at) && (takes_batch(at - 1) || takes_batch(at + 1)))) {
      found.push_back(at);
    }
  }
  if (found.size() == count) return;
  for (const size_t at : found) steps.marks[at].phase = "eval";
}

// The last size in the shapes of a lookup's inputs, which is that of its indices; 0 if unknown.
int64_t TokensLookedUp(const Profile& profile, EventId lookup) {
  const std::string_view shapes =
      profile.strings[profile.details.Text(profile.events.details[lookup], Detail::kShapes)];
  const size_t last = shapes.find_last_of("0123456789");
  if (last == std::string_view::npos) return 0;
  return std::strtoll(&shapes[shapes.find_last_not_of("0123456789", last) + 1], nullptr, 10);
}

// Decoding looks up one token, or with no cache one more than before.
std::vector<bool> PromptsByShape(std::span<const int64_t> tokens) {
  std::vector<bool> prompts;
  prompts.reserve(tokens.size());
  for (size_t at = 0; at < tokens.size(); ++at) {
    prompts.push_back(tokens[at] != 1 && (at == 0 || tokens[at] != tokens[at - 1] + 1));
  }
  return prompts;
}

// A prompt is slower, and comes first or is uploaded.
std::vector<bool> PromptsByTime(const StepSigns& signs, const StepCandidate& steps) {
  std::vector<double> lengths;
  lengths.reserve(steps.marks.size());
  for (size_t at = 0; at < steps.marks.size(); ++at) lengths.push_back(steps.Turn(at).dur_ns());
  const double usual_ns = Median(lengths);
  std::vector<bool> prompts;
  for (size_t at = 0; at < lengths.size(); ++at) {
    const bool arrives =
        at == 0 || signs.Has(Sign::kUpload, {steps.marks[at - 1].end_ns, steps.marks[at].end_ns});
    prompts.push_back(arrives && (at > 0 || lengths[at] > kPromptRatio * usual_ns));
  }
  return prompts;
}

void NameGeneration(const Profile& profile, const StepSigns& signs, StepCandidate& steps) {
  if (signs.Trains()) return;
  std::vector<int64_t> tokens;
  size_t appending = 0;
  for (size_t at = 0; at < steps.marks.size(); ++at) {
    const Interval turn = steps.Turn(at);
    const auto lookups = signs.In(Sign::kEmbedding, turn);
    const size_t picks = signs.In(Sign::kPick, turn).size();
    // The profiler may stop in the last step. A step that picks many tokens is a whole request.
    if (at + 1 == steps.marks.size() && picks == 0) break;
    if (lookups.empty() || picks == 0 || picks > 2) return;
    tokens.push_back(TokensLookedUp(profile, lookups.front().event));
    appending += signs.Has(Sign::kAppend, turn);
  }
  const bool has_shapes = std::ranges::count(tokens, 0) == 0;
  if (tokens.size() < 2 || (!has_shapes && 2 * appending < tokens.size())) return;
  std::vector<bool> prompts = has_shapes ? PromptsByShape(tokens) : PromptsByTime(signs, steps);
  if (2 * std::ranges::count(prompts, true) > std::ssize(prompts)) return;
  prompts.resize(steps.marks.size());
  for (size_t at = 0; at < prompts.size(); ++at) {
    steps.marks[at].phase = prompts[at] ? "prefill" : "decode";
  }
}

}  // namespace

void NamePhases(const Profile& profile, const StepSigns& signs, StepCandidate& steps) {
  const auto has_phase = [](const StepMark& mark) { return !mark.phase.empty(); };
  if (std::ranges::none_of(steps.marks, has_phase)) NameEvaluation(signs, steps);
  if (std::ranges::none_of(steps.marks, has_phase)) NameGeneration(profile, signs, steps);
}

}  // namespace proflint
