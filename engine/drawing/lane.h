#pragma once

#include <array>
#include <vector>

#include "engine/model/profile.h"

namespace proflint {

// What a box is coloured by. The first are the causes, under their own numbers.
enum class Tone : uint8_t { kPlain, kWait = kCauseCount, kRange, kPython, kLibrary };
inline constexpr size_t kTones = static_cast<size_t>(Tone::kLibrary) + 1;

inline Tone ToneOf(Cause cause) { return static_cast<Tone>(cause); }

inline std::string_view NameOf(Tone tone) {
  constexpr std::array kOthers = {"wait", "range", "python", "library"};
  const auto number = static_cast<size_t>(tone);
  return number < kCauseCount ? NameOf(static_cast<Cause>(number)) : kOthers[number - kCauseCount];
}

struct Box {
  Interval time;
  EventId event = kNone;
  Tone tone = Tone::kPlain;
};

// Neighbours that are not drawn one by one. Without them a busy lane would look idle.
struct Crowd {
  Interval time;
  int64_t boxes = 0;
  std::array<int64_t, kTones> busy_ns{};  // Of the outermost ones.
};

// A strip of a timeline. Boxes are by start, the longer first, and may nest or overlap.
struct Lane {
  enum class Part : uint8_t { kPython, kOperators, kRuntime, kDevice };

  TrackId track = kNone;
  Part part = Part::kOperators;
  std::vector<Box> boxes;
  std::vector<Crowd> crowds;
};

}  // namespace proflint
