#include "engine/readers/xspace/outline.h"

#include <algorithm>

#include "engine/base/status.h"
#include "engine/readers/common/strings.h"
#include "engine/readers/xspace/wire_stream.h"

namespace proflint::xspace {
namespace {

enum SpaceField : uint8_t { kPlane = 1, kError = 2, kWarning = 3, kHost = 4 };
enum PlaneField : uint8_t {
  kPlaneName = 2,
  kLine = 3,
  kEventMetadata = 4,
  kStatMetadata = 5,
  kPlaneStat = 6
};
enum LineField : uint8_t { kLineId = 1, kLineName = 2, kLineOrigin = 3 };

PlaneKind KindOf(std::string_view name) {
  if (StartsWithAny(name, {"/host:CPU", "Host Threads", "/host:python-tracer", "/host:CUPTI",
                           "/host:ROCTRACER"})) {
    return PlaneKind::kHost;
  }
  // More after the number is a TPU's SparseCore, which works beside the core of that number.
  if (name.find_first_not_of("0123456789", kDevicePrefixLength) != std::string_view::npos) {
    return PlaneKind::kOther;
  }
  if (name.starts_with("/device:GPU:")) return PlaneKind::kGpu;
  return name.starts_with("/device:TPU:") ? PlaneKind::kTpu : PlaneKind::kOther;
}

// False for a line that only repeats what others hold.
bool IsRecorded(const Line& line, PlaneKind kind) {
  if (kind == PlaneKind::kTpu) {
    return line.name == "XLA Ops" || line.name == "XLA Modules" || line.name == "XLA TraceMe" ||
           line.name == "Steps";
  }
  constexpr uint32_t kFirstDerivedId = 0xdeadbeef;
  constexpr uint32_t kDerivedIds = 300;
  if (kind == PlaneKind::kHost) return true;
  return kind == PlaneKind::kGpu &&
         static_cast<uint32_t>(line.id) - kFirstDerivedId >= kDerivedIds &&
         !StartsWithAny(line.name, {"Steps", "TensorFlow ", "Framework ", "XLA ", "Source code",
                                    "Launch Stats"});
}

class OutlineReader {
 public:
  OutlineReader(WireStream& in, const Limits& limits) : in_(in), limits_(limits) {}

  Outline Read() && {
    WireField field;
    while (!outline_.cut_off && !in_.AtEnd()) {
      outline_.cut_off = !in_.NextHeader(WireStream::kNoEnd, field) || !ReadSpaceField(field);
    }
    outline_.cut_off |= in_.cut_off();
    return std::move(outline_);
  }

 private:
  // Content past the limit, such as the text of a huge compiled module, reads as empty.
  bool Take(WireField& field) {
    const bool fits = in_.EndOf(field) - in_.position() <= limits_.max_string_bytes;
    return fits ? in_.Take(field) : in_.SkipTo(in_.EndOf(field));
  }

  bool ReadSpaceField(WireField& field) {
    constexpr size_t kMostProblems = 20;
    if (field.number == kPlane) return ReadPlane(in_.EndOf(field));
    if (!Take(field)) return false;
    if (field.number == kHost) outline_.host = field.bytes;
    std::vector<std::string>& problems = outline_.problems;
    if ((field.number == kError || field.number == kWarning) && problems.size() < kMostProblems &&
        !field.bytes.empty() && std::ranges::find(problems, field.bytes) == problems.end()) {
      problems.emplace_back(field.bytes);
    }
    return true;
  }

  bool ReadPlane(int64_t end) {
    Plane plane;
    WireField field;
    while (in_.NextHeader(end, field) && ReadPlaneField(field, plane)) {
    }
    if (in_.position() != end) {
      outline_.cut_plane = plane.name;
      return false;
    }
    plane.kind = KindOf(plane.name);
    outline_.has_other_devices |= plane.kind == PlaneKind::kOther && !plane.lines.empty() &&
                                  plane.name.starts_with("/device:") &&
                                  !plane.name.starts_with("/device:CUSTOM");
    std::erase_if(plane.lines, [&](const Line& line) { return !IsRecorded(line, plane.kind); });
    if (!plane.name.empty()) outline_.planes.push_back(std::move(plane));
    return true;
  }

  bool ReadPlaneField(WireField& field, Plane& plane) {
    if (field.number == kLine) return ReadLine(in_.EndOf(field), plane);
    if (!Take(field)) return false;
    if (field.bytes.empty()) return true;
    if (field.number == kPlaneName) plane.name = field.bytes;
    if (field.number == kPlaneStat) plane.own_stats.emplace_back(field.bytes);
    if (field.number != kEventMetadata && field.number != kStatMetadata) return true;
    const int64_t key = IntField(field.bytes, 1);
    const std::string_view value = BytesField(field.bytes, 2);
    if (field.number == kStatMetadata) {
      plane.stat_names.Add(key, BytesField(value, 2));
    } else {
      plane.event_metadata.emplace_back(value);
      plane.metadata_places.Put(key, plane.event_metadata.size());
    }
    return true;
  }

  [[gnu::noinline]] bool ReadLine(int64_t end, Plane& plane) {
    Line line{.begin = in_.position(), .end = end};
    WireField field;
    while (in_.NextHeader(end, field)) {
      if (field.number == kLineEventField) {
        line.events += field.bits != 0;
        if (!in_.SkipTo(in_.EndOf(field))) return false;
        continue;
      }
      if (!Take(field)) return false;
      if (field.number == kLineId) line.id = field.Int();
      if (field.number == kLineName) line.name = field.bytes;
      if (field.number == kLineOrigin) line.origin_ns = field.Int();
    }
    const bool damaged = in_.position() != end;
    if (!in_.SkipTo(end)) return false;
    outline_.damaged_lines += damaged;
    if (line.events > 0) plane.lines.push_back(std::move(line));
    return true;
  }

  WireStream& in_;
  const Limits& limits_;
  Outline outline_;
};

}  // namespace

Stats Plane::OwnStats() const {
  Stats stats(stat_names);
  for (const std::string& stat : own_stats) stats.Add(stat);
  return stats;
}

absl::StatusOr<Outline> ReadOutline(const InputFile& file) {
  ASSIGN_OR_RETURN(std::unique_ptr<ByteStream> stream, file.Open());
  WireStream in(std::move(stream));
  Outline outline = OutlineReader(in, file.limits()).Read();
  RETURN_IF_ERROR(in.status());
  return outline;
}

}  // namespace proflint::xspace
