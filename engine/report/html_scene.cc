#include "engine/report/html_scene.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "absl/container/flat_hash_map.h"
#include "engine/base/home_paths.h"
#include "engine/base/text.h"
#include "engine/drawing/lanes.h"
#include "engine/print/json_writer.h"
#include "engine/report/html_charts.h"

namespace proflint {
namespace {

constexpr size_t kMostSteps = 2000;
constexpr size_t kLongestPath = 120;

// What boxes say when they are pointed at. Each distinct label and word is written once.
class Labels {
 public:
  // Its tone, name, kind, operator, inputs, place in the code, scope and full name.
  using Words = std::array<std::string_view, 8>;

  size_t Add(const Words& words) {
    std::array<size_t, std::tuple_size_v<Words>> label{};
    for (size_t at = 0; at < words.size(); ++at) {
      const absl::string_view word(words[at].data(), words[at].size());
      auto known = word_places_.find(word);
      if (known == word_places_.end()) {
        known = word_places_.emplace(std::string(word), words_.size()).first;
        words_.push_back(Label(WithoutHome(words[at])));
      }
      label[at] = known->second;
    }
    const auto [known, added] = places_.try_emplace(label, places_.size());
    if (added) labels_.insert(labels_.end(), label.begin(), label.end());
    return known->second;
  }

  void Write(JsonWriter& json) const { json.Set("words", words_).Set("labels", labels_); }

 private:
  absl::flat_hash_map<std::string, size_t> word_places_;
  absl::flat_hash_map<std::array<size_t, std::tuple_size_v<Words>>, size_t> places_;
  std::vector<std::string> words_;
  std::vector<size_t> labels_;
};

// Adds a box to an open array. Its start is counted from that of the one before.
void AddBox(JsonWriter& json, int64_t& last_ns, Interval time, size_t label) {
  json.Add(time.start_ns - std::exchange(last_ns, time.start_ns)).Add(time.dur_ns()).Add(label);
}

void WriteTime(JsonWriter& json, std::string_view key, Interval time) {
  json.Array(key).Add(time.start_ns).Add(time.end_ns).End();
}

// Leaves the object open.
void BeginScene(JsonWriter& json, const SceneHead& head, Interval time) {
  json.Object()
      .Set("title", head.title)
      .Set("rank", head.rank)
      .Set("is_baseline", head.is_baseline)
      .Set("is_usual", head.is_usual);
  WriteTime(json, "time", time);
}

// Of a long run, only the longest of each few, and those beside the `chosen`.
void WriteSceneSteps(JsonWriter& json, const Table& steps, std::span<const size_t> rows,
                     std::span<const int32_t> chosen) {
  const Column &numbers = steps["step"], &starts = steps["start_ns"], &lengths = steps["dur_ns"];
  const Column &steady = steps["steady"], &warmup = steps["warmup"], &phases = steps["phase"];
  const size_t stride = rows.size() / kMostSteps + 1;
  size_t longest = 0;
  json.Array("steps");
  for (size_t at = 0; at < rows.size(); ++at) {
    if (at % stride == 0) {
      longest = std::ranges::max(rows.subspan(at, std::min(stride, rows.size() - at)), {},
                                 [&](size_t each) { return lengths.Int(each); });
    }
    const size_t row = rows[at];
    const int64_t number = numbers.Int(row);
    const auto is_near = [&](int32_t other) { return std::abs(other - number) <= 2; };
    if (row != longest && std::ranges::none_of(chosen, is_near)) continue;
    const std::string_view remark = warmup.Int(row) != 0   ? "warm-up"
                                    : !phases.IsNull(row)  ? phases.Text(row)
                                    : steady.Int(row) == 0 ? "not steady"
                                                           : "";
    json.Array()
        .Add(number)
        .Add(starts.Int(row))
        .Add(lengths.Int(row))
        .Add(Label(WithoutHome(remark)))
        .End();
  }
  json.End();
}

class SceneWriter {
 public:
  explicit SceneWriter(const OpenRank& rank)
      : profile_(rank.profile),
        events_(*rank.views.Find("events")),
        steps_(*rank.views.Find("steps")) {}

  std::string Write(const SceneHead& head, const Scene& scene) && {
    BeginScene(json_, head, scene.time);
    json_.Set("typical_step", scene.typical_step).Set("detailed_steps", scene.detailed_steps);
    json_.Set("tracks_left_out", scene.tracks_left_out).Set("averaged", profile_.averaged);
    std::vector<size_t> rows(steps_.rows());
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<int32_t> chosen = scene.detailed_steps;
    for (const Mark& mark : scene.marks) chosen.push_back(mark.step);
    WriteSceneSteps(json_, steps_, rows, chosen);
    WriteSheet(scene.recorded, true);
    json_.Array("critical");
    for (const Lane& lane : scene.critical) BeginLane(lane).Set("track", lane.track).End();
    json_.End().Array("marks");
    for (size_t at = 0; at < scene.marks.size(); ++at)
      WriteMark(head.findings[at], scene.marks[at]);
    json_.End();
    WriteReplay("all_fixes", scene.all_fixes);
    labels_.Write(json_);
    return WithoutMarkup(json_.End().Take());
  }

 private:
  std::string_view TextOf(EventId event, std::string_view column) const {
    const Column& cells = events_[column];
    return cells.IsNull(event) ? "" : cells.Text(event);
  }

  // A narrow box shows only the start of a name, so a Python call's starts with its function.
  std::string ShortName(EventId id) const {
    std::string_view name = profile_.strings[ShortNameOf(profile_, profile_.events.name[id])];
    if (profile_.events.kind[id] != Kind::kPython) return std::string(name);
    const std::string_view function = TextOf(id, "function"), file = TextOf(id, "file");
    if (!function.empty() && !file.empty()) {
      return fmt::format("{} ({})", function, file.substr(file.rfind('/') + 1));
    }
    for (const std::string_view mark : {"<built-in function ", "<built-in method "}) {
      if (!name.starts_with(mark)) continue;
      name.remove_prefix(mark.size());
      return fmt::format("{}()", name.substr(0, name.find_first_of(" >")));
    }
    return std::string(name);
  }

  size_t LabelOf(const Box& box) {
    if (box.event == kNone) return labels_.Add({NameOf(box.tone)});
    const Events& events = profile_.events;
    const EventId id = box.event;
    const auto op = static_cast<EventId>(events_["op"].Int(id, id));
    const auto [known, added] = known_.try_emplace(
        {events.name[id], events.details[id], events.name[op], events.details[op], events.frame[id],
         events.scope[id], box.tone, events.kind[id]});
    if (!added) return known->second;

    std::string inputs(TextOf(op, "shapes")), place;
    if (const std::string_view types = TextOf(op, "dtypes"); !inputs.empty() && !types.empty()) {
      inputs += fmt::format(" {}", types);
    }
    if (const Column& bytes = events_["bytes"]; events.kind[id] != Kind::kOp && !bytes.IsNull(id)) {
      inputs =
          fmt::format("{}{}{}", FormatBytes(bytes.Int(id)), inputs.empty() ? "" : "; ", inputs);
    }
    if (std::string_view file = TextOf(id, "user_file"); !file.empty()) {
      // A label is cut at its end, where the line is.
      if (file.size() > kLongestPath) file.remove_prefix(file.rfind('/') + 1);
      const int64_t line = events_["user_line"].Int(id);
      place = line > 0 ? fmt::format("{}:{}", file, line) : std::string(file);
      if (const std::string_view name = TextOf(id, "user_function"); !name.empty())
        place += fmt::format(" in {}", name);
    }
    const std::string scope =
        events.scope[id] == kNone ? "" : profile_.scopes.Path(events.scope[id], profile_.strings);
    const std::string_view name = profile_.strings[events.name[id]];
    const std::string short_name = ShortName(id);
    return known->second = labels_.Add({NameOf(box.tone), short_name, NameOf(events.kind[id]),
                                        op == id ? "" : profile_.strings[events.name[op]], inputs,
                                        place, scope, name == short_name ? "" : name});
  }

  // Leaves the object open.
  JsonWriter& BeginLane(const Lane& lane) {
    json_.Object().Array("boxes");
    int64_t last_ns = 0;
    for (const Box& box : lane.boxes) AddBox(json_, last_ns, box.time, LabelOf(box));
    json_.End().Array("crowds");
    last_ns = 0;
    for (const Crowd& crowd : lane.crowds) {
      AddBox(json_.Array(), last_ns, crowd.time, static_cast<size_t>(crowd.boxes));
      for (size_t tone = 0; tone < kTones; ++tone) {
        if (crowd.busy_ns[tone] == 0) continue;
        json_.Add(labels_.Add({NameOf(static_cast<Tone>(tone))})).Add(crowd.busy_ns[tone]);
      }
      json_.End();
    }
    return json_.End();
  }

  // For each box, the lane of its launch and how much earlier that was; or -1 and 0.
  void WriteLaunches(const Lane& lane, std::span<const Lane> lanes) {
    const Events& events = profile_.events;
    json_.Array("launches");
    for (const Box& box : lane.boxes) {
      const EventId call = events.launcher[box.event];
      const auto from = std::ranges::find_if(lanes, [&](const Lane& other) {
        return call != kNone && other.track == events.track[call] &&
               other.part == PartOf(profile_, call);
      });
      if (from == lanes.end()) {
        json_.Add(kNone).Add(0);
      } else {
        json_.Add(from - lanes.begin()).Add(box.time.start_ns - events.start_ns[call]);
      }
    }
    json_.End();
  }

  void WriteSheet(const Sheet& sheet, bool with_launches) {
    json_.Key("causes");
    BeginLane(sheet.causes).End().Array("lanes");
    for (const Lane& lane : sheet.lanes) {
      BeginLane(lane).Set("track", lane.track).Set("part", NameOf(lane.part));
      json_.Set("title", Label(WithoutHome(TrackTitle(profile_, lane.track))));
      if (with_launches && lane.part == Lane::Part::kDevice) WriteLaunches(lane, sheet.lanes);
      json_.End();
    }
    json_.End();
  }

  void WriteReplay(std::string_view key, const std::optional<ReplayedStep>& replay) {
    if (!replay) return;
    json_.Object(key).Set("step", replay->step).Set("needs_other_fixes", replay->needs_other_fixes);
    json_.Set("remark", replay->remark).Set("shift", replay->shift_ns);
    WriteTime(json_, "time", replay->window);
    WriteSheet(replay->sheet, false);
    json_.End();
  }

  void WriteMark(size_t finding, const Mark& mark) {
    BeginLane(mark.claims).Set("finding", finding).Set("step", mark.step);
    if (mark.worst) WriteTime(json_, "worst", *mark.worst);
    WriteReplay("replay", mark.replay);
    json_.Set("why_no_replay", mark.why_no_replay).End();
  }

  const Profile& profile_;
  const Table &events_, &steps_;
  JsonWriter json_;
  Labels labels_;
  absl::flat_hash_map<
      std::tuple<StringId, DetailsId, StringId, DetailsId, TreeId, TreeId, Tone, Kind>, size_t>
      known_;
};

std::string_view ToneOfSpan(const TimelineSlice::Span& span) {
  if (!span.tone.empty()) return span.tone;
  if (span.kind == TimelineSlice::kCrowd) return "crowd";
  const Kind kind = sdk::Named<Kind>(span.kind);
  return NameOf(kind == Kind::kKernel    ? ToneOf(Cause::kDeviceCompute)
                : IsDeviceWork(kind)     ? ToneOf(Cause::kDeviceCopy)
                : kind == Kind::kRuntime ? ToneOf(Cause::kLaunch)
                : kind == Kind::kOp      ? ToneOf(Cause::kHostCompute)
                                         : Tone::kRange);
}

}  // namespace

std::string SceneJson(const SceneHead& head, const OpenRank& rank, const Scene& scene) {
  return SceneWriter(rank).Write(head, scene);
}

std::string SliceJson(const SceneHead& head, const TimelineSlice& slice, const Table& steps) {
  constexpr size_t kMostSpans = 400;
  JsonWriter json;
  Labels labels;
  BeginScene(json, head, slice.window);
  json.Set("is_slice", true);
  const Column &ranks = steps["rank"], &starts = steps["start_ns"], &lengths = steps["dur_ns"];
  std::vector<size_t> rows;
  for (size_t row = 0; row < steps.rows() && rows.size() < kMostSpans; ++row) {
    const Interval time = {starts.Int(row), starts.Int(row) + lengths.Int(row)};
    if (ranks.Int(row) == head.rank && Common(time, slice.window).dur_ns() > 0) rows.push_back(row);
  }
  WriteSceneSteps(json, steps, rows, {});

  const auto spans = std::span(slice.spans).first(std::min(slice.spans.size(), kMostSpans));
  std::vector<std::string_view> tracks;
  json.Array("lanes");
  for (const TimelineSlice::Span& first : spans) {
    if (std::ranges::count(tracks, first.track) > 0) continue;
    json.Object().Set("track", tracks.size()).Set("title", Label(first.track)).Array("boxes");
    tracks.push_back(first.track);
    int64_t last_ns = 0;
    for (const TimelineSlice::Span& span : spans) {
      if (span.track != first.track) continue;
      AddBox(json, last_ns, span.time, labels.Add({ToneOfSpan(span), span.name, span.kind}));
    }
    json.End().End();
  }
  json.End().Array("marks").Object().Set("finding", head.findings.front()).Array("boxes");
  const auto claims = std::span(slice.claimed).first(std::min(slice.claimed.size(), kMostSpans));
  int64_t last_ns = 0;
  for (const Interval claim : claims) AddBox(json, last_ns, claim, labels.Add({}));
  WriteTime(json.End(), "worst",
            claims.empty() ? slice.window : std::ranges::max(claims, {}, &Interval::dur_ns));
  labels.Write(json.End().End());
  return WithoutMarkup(json.End().Take());
}

}  // namespace proflint
