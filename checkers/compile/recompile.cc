// Functions that are compiled again and again.

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "proflint/sdk.hpp"

namespace proflint::checkers::compile {

using namespace sdk;

namespace {

// What TensorFlow traces outside any call, above all for Dataset.map.
constexpr std::string_view kUnnamedFunction = "A dataset's function";

struct Compilation {
  Event event;
  std::string_view function;
  int64_t version = 0;
  std::string_view shapes;
};

// PyTorch's ranges name no function, but the region that runs next does. A range that follows a
// forward compilation in its step, such as the backward's, is part of it.
std::vector<Compilation> Compilations(const Timeline& timeline) {
  const Column function = timeline.Column("function"), version = timeline.Column("version");
  const Column shapes = timeline.Column("shapes");
  const std::vector<Event> regions =
      timeline.All(Role::kCompiledCall)
          .Where([](Event call) { return call.name().starts_with("Torch-Compiled Region"); })
          .ByStart();
  std::vector<Compilation> all;
  for (const Event event : timeline.All(Role::kCompile).Foreground().Outermost().ByStart()) {
    const auto add = [&](Event namer, int64_t if_unnumbered) {
      all.push_back({event, function.Text(namer.id()), version.Int(namer.id(), if_unnumbered),
                     shapes.Text(namer.id())});
    };
    const auto next = std::ranges::lower_bound(regions, event.end_ns(), {}, &Event::start_ns);
    const bool of_frame = Matches(event.name(), {"_compile*", "entire_frame_compile*"});
    if (!function.IsNull(event.id())) {
      add(event, 0);
    } else if (event.name() == "tf.function-graph_building") {
      all.push_back({event, kUnnamedFunction, 1});
    } else if (of_frame && next != regions.end() && next->step() == event.step()) {
      // Old versions number no regions. If some ran in an earlier step, this is likely one again.
      add(*next, regions.front().step() != event.step() ? 1 : 0);
    } else if (!regions.empty() && !all.empty() && all.back().event.step() == event.step()) {
      all.push_back({event, all.back().function, all.back().version});
    }
  }
  return all;
}

// "[8,4]".
std::string InBrackets(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape)
    text.append(text.empty() ? "" : ",").append(std::to_string(size));
  return "[" + text + "]";
}

// The first few shapes of the first argument that differs. Empty if all were alike, and nothing if
// fewer than two are known.
std::optional<std::string> ChangedShapes(const std::vector<Compilation>& compilations) {
  constexpr size_t kMostShown = 4;
  std::vector<std::vector<Shape>> known;
  for (const Compilation& each : compilations) {
    if (!each.shapes.empty()) known.push_back(ParseShapes(each.shapes));
  }
  if (known.size() < 2) return std::nullopt;
  const size_t count = known.front().size();
  if (std::ranges::any_of(known, [&](const auto& each) { return each.size() != count; }))
    return std::nullopt;
  for (size_t place = 0; place < count; ++place) {
    std::string text = InBrackets(known.front()[place]);
    size_t shown = 1;
    for (size_t at = 1; at < known.size() && shown < kMostShown; ++at) {
      if (known[at][place] == known[at - 1][place]) continue;
      text += ", " + InBrackets(known[at][place]);
      ++shown;
    }
    if (shown > 1) return text;
  }
  return "";
}

struct Function {
  std::vector<Compilation> compilations;
  int64_t ns = 0;
  int64_t repeats = 0;
};

std::map<std::string_view, Function> Recompiled(const Timeline& timeline) {
  std::map<std::string_view, Function> functions;
  const std::vector<Compilation> all = Compilations(timeline);
  for (const Compilation& each : all) {
    if (each.version == 0 || !each.event.steady()) continue;
    // These rightly have several programs, so only the steps that compile more count.
    const bool many =
        each.function == kUnnamedFunction || each.event.Inside({Role::kEagerDispatch});
    if (many && each.event.step() == 0) continue;
    Function& function = functions[each.function];
    const Compilation* last =
        function.compilations.empty() ? nullptr : &function.compilations.back();
    const bool same_step = last != nullptr && last->event.step() == each.event.step();
    function.repeats += !same_step || (!many && last->version != each.version);
    function.ns += each.event.dur_ns();
    function.compilations.push_back(each);
  }
  // Where it goes on like this, the first that the recording shows was hardly the first of all.
  for (const Compilation& each : all) {
    const auto found = functions.find(each.function);
    if (each.version != 0 || !each.event.steady() || found == functions.end()) continue;
    Function& function = found->second;
    if (function.repeats < 2 || function.compilations.front().version == 0) continue;
    ++function.repeats;
    function.ns += each.event.dur_ns();
    function.compilations.insert(function.compilations.begin(), each);
  }
  return functions;
}

// With no Python tracer, the compiled program still knows the lines that made it.
Location PlaceOfProgram(Event compilation) {
  const Timeline& timeline = compilation.timeline();
  const Event call = compilation.parent();
  if (!call || call.role() != Role::kCompiledCall) return {};
  const std::span<const EventId> launched = timeline.LaunchedBy(call.id(), call.DescendantsEnd());
  const EventSet work(timeline, {launched.begin(), launched.end()});
  return UserLocation(work | call.Descendants());
}

void CheckRecompile(const Run& run) {
  const Timeline& timeline = Timeline::Of(run);
  if (!timeline.Has(Role::kCompile)) return;
  const std::map<std::string_view, Function> functions = Recompiled(timeline);
  if (functions.empty()) return;
  std::vector<const Function*> costliest;
  std::vector<EventId> ids;
  for (const auto& [name, function] : functions) {
    costliest.push_back(&function);
    for (const Compilation& each : function.compilations) ids.push_back(each.event.id());
  }
  std::ranges::stable_sort(costliest, std::greater(), &Function::ns);
  const Function& worst = *costliest.front();
  const Compilation& last = worst.compilations.back();
  const bool dynamo = timeline.facts().format == "pytorch";
  // Dynamo compiles a frame a second time on purpose, to make the sizes that changed dynamic.
  if (dynamo && std::ranges::all_of(costliest, [](const Function* each) {
        return each->repeats == 1 && each->compilations.back().version == 1;
      })) {
    return;
  }
  const auto title = [&](std::string_view function) {
    if (!dynamo) return std::string(function);
    return function.empty() ? std::string("A compiled region")
                            : "Compiled region " + std::string(function);
  };

  const EventSet events(timeline, std::move(ids));
  Finding finding = Describe(events, Exposed(events));
  if (finding.location.file.empty()) finding.location = PlaceOfProgram(last.event);
  finding.scope.clear();
  const double repeats = static_cast<double>(std::max(worst.repeats, last.version));
  if (repeats < run.Number("min_repeats")) finding.most_severity = Severity::kNote;
  // One step of many may have met new work, such as the first validation, which compiles only once.
  constexpr int kManySteps = 5;
  if (events.Steps() == 1 && timeline.steady_steps() >= kManySteps && last.version <= worst.repeats)
    finding.most_severity = Severity::kNote;
  const std::optional<std::string> shapes = ChangedShapes(worst.compilations);
  if (shapes) finding.variant = shapes->empty() ? "same_shapes" : "new_shapes";
  if (!dynamo && timeline.facts().framework == "pytorch") finding.variant = "lazy_tensors";
  if (last.function == kUnnamedFunction) finding.variant = "datasets";
  AddValues(finding, {{"name", title(last.function)},
                      {"recompiles", worst.repeats},
                      {"steps", timeline.steady_steps()},
                      {"each_ns", worst.ns / worst.repeats},
                      {"shapes", shapes}});
  constexpr size_t kMostShown = 5;
  finding.evidence.clear();
  for (const Function* function : costliest) {
    if (costliest.size() == 1 || finding.evidence.size() == kMostShown) break;
    finding.evidence.push_back({{"name", title(function->compilations.front().function)},
                                {"recompiles", function->repeats},
                                {"time_ns", timeline.PerStep(function->ns)}});
  }
  run.Report(finding);
}

PROFLINT_CHECKER({.name = "compile/recompile",
                  .check = CheckRecompile,
                  .views = PROFLINT_TIMELINE_VIEWS,
                  .parameters = "min_repeats:number"});

}  // namespace
}  // namespace proflint::checkers::compile
