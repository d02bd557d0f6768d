#include "engine/views/focus.h"

#include <fmt/core.h>

#include "absl/strings/ascii.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"

namespace proflint {
namespace {

std::vector<bool> AccountedNodes(const Profile& profile, const Focus& focus,
                                 const std::vector<bool>& types) {
  std::vector<std::optional<bool>> devices(profile.strings.size());
  std::vector<bool> nodes;
  for (const Node& node : profile.nodes) {
    std::optional<bool>& device = devices[node.device];
    if (!device) {
      // tfprof spells devices in lower case.
      const std::string name(profile.strings[node.device]);
      device = !name.empty() && (types[node.device] || focus.accounts(absl::AsciiStrToLower(name)));
    }
    nodes.push_back(*device || types[node.op]);
  }
  if (const Table* logged = profile.tables.Find("node_types")) {
    for (size_t row = 0; row < logged->rows(); ++row) {
      if (focus.accounts((*logged)["type"].Text(row))) nodes[(*logged)["node"].Int(row)] = true;
    }
  }
  return nodes;
}

std::string DeviceName(const Profile& profile, const Track& track) {
  if (track.device == kNone) return "cpu:0";
  const Device& device = profile.devices[track.device];
  return fmt::format("{}:{}", device.type, device.number);
}

}  // namespace

InFocus::InFocus(const Views& views) : views_(views), focus_(views.focus()) {
  if (!focus_.accounts) return;
  const Profile& profile = views.profile();
  operators_ = OperatorsOf(views);
  types_.resize(profile.strings.size());
  for (StringId id = 1; id < types_.size(); ++id) types_[id] = focus_.accounts(profile.strings[id]);
  nodes_ = AccountedNodes(profile, focus_, types_);
  for (const Track& track : profile.tracks) {
    tracks_.push_back(focus_.accounts(DeviceName(profile, track)));
  }
}

bool InFocus::Holds(EventId event) const {
  if (!Step(views_.steps().step_of_event[event])) return false;
  if (!focus_.accounts) return true;
  const Profile& profile = views_.profile();
  const Events& events = profile.events;
  const StringId type = OperatorType(profile, operators_, event);
  const bool on_device = IsDeviceWork(events.kind[event]);
  // A kernel of no operator is its own type.
  if (types_[type == kNoString && on_device ? events.name[event] : type]) return true;
  if (on_device && tracks_[events.track[event]]) return true;
  // A node's launches belong to the device that it was placed on.
  const EventId op = operators_[event] != kNone ? operators_[event] : event;
  const int64_t node = profile.details.Int(events.details[op], Detail::kNode).value_or(kNone);
  if (node >= 0 && node < std::ssize(nodes_)) return nodes_[node];
  return tracks_[events.track[event]];
}

}  // namespace proflint
