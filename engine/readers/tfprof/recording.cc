#include "engine/readers/tfprof/recording.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/base/text.h"
#include "engine/readers/common/strings.h"

namespace proflint::tfprof {
namespace {

// Names are paths such as /job:a/replica:0/task:0/device:gpu:0, /gpu:0/stream:all or /host:cpu.
RecordDevice DescribeDevice(std::string name, std::string_view original_name) {
  using enum RecordDevice::Kind;
  RecordDevice device{.name = std::move(name), .original_name = std::string(original_name)};
  for (std::string_view part : SplitOn(device.name, "/")) {
    const std::string_view whole = part;
    const bool typed = part.starts_with("device:");
    if (typed) part.remove_prefix(part.find(':') + 1);
    const std::string_view type = part.substr(0, part.find(':'));
    const int number =
        type == part ? kNone : ParseInt32(part.substr(type.size() + 1)).value_or(kNone);
    const bool numbered = number >= 0;
    if (type == "job" || type == "replica" || type == "task") device.task.append("/").append(whole);
    if (type == "gpu" && numbered) device.gpu = number;
    if (type == "cpu" || type == "gpu") {
      device.kind = numbered ? kExecutor : kOther;
    } else if (type == "stream" || type.starts_with("stream#")) {
      device.kind = kStream;
    } else if (type.starts_with("memcpy")) {
      device.kind = kCopies;
    } else {
      device.kind = typed && numbered ? kOtherExecutor : kOther;
    }
  }
  if (Contains(device.name, "stream:all")) device.kind = kAllStreams;
  return device;
}

}  // namespace

std::string_view ForwardNameOf(std::string_view name) {
  constexpr std::string_view kFront = "gradients/", kBack = "_grad/";
  const size_t front = name.find(kFront), back = name.find(kBack);
  if (front == std::string_view::npos || back == std::string_view::npos) return {};
  return name.substr(front + kFront.size(), back - front - kFront.size());
}

int64_t Plus(int64_t a, int64_t b) {
  int64_t sum = 0;
  return !__builtin_add_overflow(a, b, &sum) ? sum : b < 0 ? -INT64_MAX : INT64_MAX;
}

int64_t Times(int64_t a, int64_t b) {
  int64_t product = 0;
  if (!__builtin_mul_overflow(a, b, &product)) return product;
  return (a < 0) == (b < 0) ? INT64_MAX : -INT64_MAX;
}

int64_t TensorType::Elements() const {
  int64_t product = ranked ? 1 : 0;
  for (const int64_t size : sizes) product = Times(product, std::max<int64_t>(size, 0));
  return product;
}

NodeId Recording::NodeNamed(StringId name) {
  if (name >= node_of_.size()) node_of_.resize(2 * strings.size(), kNone);
  if (node_of_[name] == kNone) {
    node_of_[name] = static_cast<NodeId>(nodes.size());
    nodes.emplace_back().name = name;
  }
  return node_of_[name];
}

void Recording::AddType(NodeId node, StringId type) {
  // A node has a handful; the bound keeps the search short on any file.
  constexpr size_t kMostTypes = 1000;
  std::vector<StringId>& types = nodes[node].types;
  if (types.size() < kMostTypes && std::ranges::count(types, type) == 0) types.push_back(type);
}

TensorId Recording::Intern(int dtype, bool ranked, std::span<const int64_t> sizes) {
  if (dtype == 0 && !ranked) return kUnknownTensor;
  key_.assign({dtype, ranked});
  key_.insert(key_.end(), sizes.begin(), sizes.end());
  const auto [entry, added] = tensor_ids_.try_emplace(key_, static_cast<TensorId>(tensors.size()));
  if (added) tensors.push_back({dtype, ranked, {key_.begin() + 2, key_.end()}});
  return entry->second;
}

FrameId Recording::Intern(const Frame& frame) {
  const auto [entry, added] = frame_ids_.try_emplace(
      {frame.caller, frame.file, frame.function, frame.line}, static_cast<FrameId>(frames.size()));
  if (added) frames.push_back(frame);
  return entry->second;
}

DeviceId Recording::DeviceNamed(std::string_view name) {
  const std::string valid = ToValidUtf8(name);
  const auto [entry, added] =
      device_ids_.try_emplace(absl::AsciiStrToLower(valid), static_cast<DeviceId>(devices.size()));
  if (added) devices.push_back(DescribeDevice(entry->first, valid));
  return entry->second;
}

}  // namespace proflint::tfprof
