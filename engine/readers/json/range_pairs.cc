#include "engine/readers/json/range_pairs.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace proflint {
namespace {

// A half is kept as a count of its arguments and a run of texts, each after its length.
void PutSize(size_t size, std::string& to) {
  const auto narrow = static_cast<uint32_t>(size);
  to.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
}

void PutText(std::string_view text, std::string& to) {
  PutSize(text.size(), to);
  to += text;
}

uint32_t TakeSize(const char*& from) {
  uint32_t size = 0;
  std::memcpy(&size, from, sizeof size);
  from += sizeof size;
  return size;
}

std::string_view TakeText(const char*& from) {
  const uint32_t size = TakeSize(from);
  from += size;
  return {from - size, size};
}

void Put(const TraceEvent& event, std::string& to) {
  for (const JsonValue& field : {event.name, event.category, event.pid, event.tid, event.id}) {
    PutText(field.raw(), to);
  }
  PutSize(event.args.size(), to);
  for (const JsonMember& arg : event.args) {
    PutText(arg.key, to);
    PutText(arg.value.raw(), to);
  }
}

// Adds the arguments whose keys are not yet among `args`.
TraceEvent Take(const char* from, std::vector<JsonMember>& args) {
  TraceEvent event;
  for (JsonValue* field : {&event.name, &event.category, &event.pid, &event.tid, &event.id}) {
    *field = JsonValue(TakeText(from));
  }
  const size_t known = args.size();
  for (uint32_t count = TakeSize(from); count > 0; --count) {
    const JsonMember arg = {TakeText(from), JsonValue(TakeText(from))};
    if (std::ranges::count(std::span(args).first(known), arg.key, &JsonMember::key) == 0) {
      args.push_back(arg);
    }
  }
  return event;
}

}  // namespace

// Pairs the halves of one thread, or of one asynchronous id.
class RangePairs::Line {
 public:
  Line(const std::string& texts, const std::function<void(const TraceEvent&)>& on_range)
      : texts_(texts), on_range_(on_range) {}

  // Returns the number of halves that are left over.
  int64_t Pair(std::vector<Half>& halves) {
    if (AreWrittenInPairs(halves)) {
      for (size_t at = 0; at < halves.size(); at += 2) Give(halves[at], halves[at + 1]);
      return 0;
    }
    in_time_order_ = std::ranges::is_sorted(halves, {}, &Half::time_ns);
    std::ranges::stable_sort(halves, {}, &Half::time_ns);
    for (auto first = halves.begin(); first != halves.end();) {
      const auto last = std::find_if(
          first, halves.end(), [&](const Half& half) { return half.time_ns != first->time_ns; });
      PairMoment({first, last});
      first = last;
    }
    return stray_ends_ + std::ssize(open_);
  }

 private:
  std::string_view NameOf(const Half& half) const {
    const char* from = &texts_[half.place];
    return JsonValue(TakeText(from)).Unquoted();
  }

  // As a converter writes them, whatever the order of the ranges.
  bool AreWrittenInPairs(std::span<const Half> halves) const {
    if (halves.size() % 2 != 0) return false;
    for (size_t at = 0; at < halves.size(); at += 2) {
      const Half &begin = halves[at], &end = halves[at + 1];
      if (!begin.begins() || end.begins() || end.time_ns < begin.time_ns) return false;
      if (!NameOf(end).empty() && NameOf(end) != NameOf(begin)) return false;
    }
    return true;
  }

  // Where one range ends as the next begins, a sort may have put the begin first.
  void PairMoment(std::span<const Half> halves) {
    waiting_.clear();
    for (const Half& half : halves) {
      const bool ends_earlier_range =
          !half.begins() && !open_.empty() &&
          (NameOf(half).empty() ? !in_time_order_ : NameOf(half) == NameOf(open_.back()));
      ends_earlier_range ? Close(half) : waiting_.push_back(half);
    }
    if (!in_time_order_) std::ranges::stable_partition(waiting_, &Half::begins);
    for (const Half& half : waiting_) half.begins() ? open_.push_back(half) : Close(half);
  }

  // An end closes the innermost range of its name, or else the innermost.
  void Close(const Half& end) {
    constexpr ptrdiff_t kDeepestSearch = 256;
    if (open_.empty()) {
      ++stray_ends_;
      return;
    }
    const std::string_view name = NameOf(end);
    const auto last =
        open_.rbegin() + (name.empty() ? 0 : std::min(std::ssize(open_), kDeepestSearch));
    auto begin =
        std::find_if(open_.rbegin(), last, [&](const Half& half) { return NameOf(half) == name; });
    if (begin == last) begin = open_.rbegin();
    Give(*begin, end);
    open_.erase(std::next(begin).base());
  }

  void Give(const Half& begin, const Half& end) {
    args_.clear();
    Take(&texts_[end.place], args_);
    TraceEvent range = Take(&texts_[begin.place], args_);
    range.phase = begin.phase == 'B' ? 'X' : 'b';
    range.start_ns = begin.time_ns;
    if (end.time_ns - begin.time_ns < kLongestEventNs) range.dur_ns = end.time_ns - begin.time_ns;
    range.args = args_;
    on_range_(range);
  }

  const std::string& texts_;
  const std::function<void(const TraceEvent&)>& on_range_;
  bool in_time_order_ = true;
  std::vector<Half> open_, waiting_;
  std::vector<JsonMember> args_;
  int64_t stray_ends_ = 0;
};

void RangePairs::Add(const TraceEvent& half) {
  if (!half.start_ns) {
    ++untimed_;
    return;
  }
  std::string line(half.pid.Unquoted());
  if (half.phase == 'B' || half.phase == 'E') {
    line.append("\n").append(half.tid.Unquoted());
  } else {
    line.append("\n").append(half.category.raw()).append("\n").append(half.id.raw());
  }
  const auto [found, is_new] = line_places_.try_emplace(line, lines_.size());
  if (is_new) lines_.emplace_back();
  lines_[found->second].push_back({*half.start_ns, texts_.size(), half.phase});
  Put(half, texts_);
}

int64_t RangePairs::Finish(const std::function<void(const TraceEvent&)>& on_range) && {
  int64_t left_over = untimed_;
  for (std::vector<Half>& halves : lines_) left_over += Line(texts_, on_range).Pair(halves);
  return left_over;
}

}  // namespace proflint
