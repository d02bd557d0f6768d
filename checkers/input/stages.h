// The stages of a pipeline. A path runs from the consumer to the stage: `Root::Prefetch::Map`.
#pragma once

#include <string>
#include <string_view>

#include "proflint/sdk.hpp"

namespace proflint::checkers::input {

using namespace sdk;

inline std::string_view PathOf(Event stage) {
  return stage.timeline().Column("function").Text(stage.id());
}

inline std::string_view ConsumerOf(std::string_view path) {
  const size_t at = path.rfind("::");
  return path.substr(0, at == std::string_view::npos ? 0 : at);
}

inline std::string_view LastOf(std::string_view path) { return path.substr(path.rfind(':') + 1); }

// `Range > Map > Batch`, in the order in which it was written.
inline std::string AsWritten(Event stage) {
  const Timeline& timeline = stage.timeline();
  const EventSet added = timeline.All(Role::kInputStage).Where(timeline.Tagged("added_stage"));
  const size_t unwritten = added.empty() ? 0 : PathOf(added[added.size() - 1]).size();
  std::string text;
  for (auto path = PathOf(stage); path.size() > unwritten; path = ConsumerOf(path)) {
    text.append(text.empty() ? "" : " > ").append(LastOf(path));
  }
  return text;
}

}  // namespace proflint::checkers::input
