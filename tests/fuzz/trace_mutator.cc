// Rules look for what every step does, so most changes are made to all events of a name at once.

#include "tests/fuzz/trace_mutator.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <vector>

#include "absl/strings/str_replace.h"
#include "engine/io/compiled_yaml.h"
#include "engine/names/entry.h"
#include "engine/readers/json/json_value.h"
#include "tests/fuzz/dice.h"

namespace proflint::fuzz {
namespace {

// By key, each value as JSON spells it.
using Members = std::map<std::string, std::string>;

struct Record {
  Members fields, args;
  int64_t start_ns = 0, dur_ns = 0;

  int64_t end_ns() const { return start_ns + dur_ns; }
};

std::string Quoted(std::string_view text) { return fmt::format("\"{}\"", text); }

Members MembersOf(JsonValue object) {
  Members members;
  for (const auto& [key, value] : object.Members()) members.emplace(key, value.raw());
  return members;
}

// Each is followed by a comma.
std::string Listed(const Members& members) {
  std::string text;
  for (const auto& [key, value] : members) {
    if (!value.empty()) text.append("\"").append(key).append("\":").append(value).append(",");
  }
  return text;
}

std::string Spelt(const Record& record) {
  const auto micros = [](int64_t ns) {
    const uint64_t size = ns < 0 ? -static_cast<uint64_t>(ns) : ns;
    return fmt::format("{}{}.{:03}", ns < 0 ? "-" : "", size / 1000, size % 1000);
  };
  const std::string args = Listed(record.args);
  return fmt::format(R"({{{}"ts":{},"dur":{},"args":{{{}}}}})", Listed(record.fields),
                     micros(record.start_ns), micros(record.dur_ns),
                     args.substr(0, args.size() - 1));
}

// For each Kind, the entries of rules/names that apply to it.
const std::vector<NameEntry>& EntriesOf(Kind kind) {
  static const auto by_kind = [] {
    std::vector<NameEntry> all;
    YamlReader reader;
    for (const CompiledYaml& file : BuiltInNamesFiles()) {
      ReadNameEntries(ToYamlFile(file)->documents.front()->Find("names"), all, reader);
    }
    std::vector<std::vector<NameEntry>> sorted(KindNames().size());
    for (const NameEntry& entry : all) {
      for (size_t at = 0; at < sorted.size(); ++at) {
        if (entry.kinds == 0 || (entry.kinds >> at & 1) != 0) sorted[at].push_back(entry);
      }
    }
    return sorted;
  }();
  return by_kind[static_cast<size_t>(kind)];
}

struct TraceCategory {
  Kind kind;
  std::string_view name;
};
constexpr auto kHostCategories =
    std::to_array<TraceCategory>({{Kind::kOp, "cpu_op"},
                                  {Kind::kOp, "cpu_op"},
                                  {Kind::kAnnotation, "cpu_op"},
                                  {Kind::kAnnotation, "user_annotation"},
                                  {Kind::kPython, "python_function"},
                                  {Kind::kRuntime, "cuda_runtime"},
                                  {Kind::kOverhead, "overhead"}});

class TraceMutator : Dice {
 public:
  TraceMutator(JsonValue trace, uint64_t seed) : Dice(seed), header_(MembersOf(trace)) {
    const auto list = header_.extract("traceEvents");
    for (const JsonValue item : (list ? JsonValue(list.mapped()) : trace).Items()) {
      Record record = {.fields = MembersOf(item)};
      const auto take = [&](const char* key) { return std::exchange(record.fields[key], ""); };
      record.args = MembersOf(JsonValue(take("args")));
      record.start_ns = JsonValue(take("ts")).MicrosAsNanos().value_or(0);
      record.dur_ns = JsonValue(take("dur")).MicrosAsNanos().value_or(0);
      records_.push_back(std::move(record));
    }
  }

  std::optional<std::string> Run(size_t most_bytes) && {
    using M = TraceMutator;
    static constexpr std::array kChanges = {
        &M::Shift,  &M::Resize, &M::Align,    &M::Pause,     &M::Pause,    &M::Move,     &M::Relink,
        &M::Rename, &M::Rename, &M::Wrap,     &M::Wrap,      &M::Fill,     &M::Fill,     &M::Launch,
        &M::Launch, &M::Wait,   &M::Allocate, &M::MarkSteps, &M::Describe, &M::Describe, &M::Erase,
        &M::Erase,  &M::Repeat, &M::AddRank,  &M::SetHeader};
    if (std::ranges::none_of(records_, &Record::dur_ns)) return std::nullopt;
    for (size_t left = 1 + Below(4); left > 0 && !records_.empty(); --left) {
      Choose();
      std::invoke(OneOf(kChanges), this);
      std::ranges::move(std::exchange(added_, {}), std::back_inserter(records_));
    }
    std::string text = header_.empty() ? "[" : "{" + Listed(header_) + "\"traceEvents\":[";
    for (const Record& record : records_) {
      const std::string next = (text.ends_with('[') ? "\n" : ",\n") + Spelt(record);
      if (text.size() + next.size() + 2 <= most_bytes) text += next;
    }
    return text + (header_.empty() ? "]" : "]}");
  }

 private:
  void Choose() {
    anchor_ = OneOf(records_);
    chosen_.clear();
    const size_t way = Below(12);
    for (Record& each : records_) {
      const auto shares = [&](const char* key) { return each.fields[key] == anchor_.fields[key]; };
      const bool is_later = each.start_ns >= anchor_.start_ns;
      if (way == 0   ? shares("tid")
          : way == 1 ? is_later
          : way == 2 ? is_later && each.end_ns() <= anchor_.end_ns()
          : way == 3 ? shares("name") && OneIn(2)
          : way < 7  ? shares("name") && each.start_ns == anchor_.start_ns
                     : shares("name")) {
        chosen_.push_back(&each);
      }
    }
  }

  int64_t Length() {
    if (OneIn(10)) return Integer();
    if (OneIn(5)) return static_cast<int64_t>(Below(3));
    return (OneIn(2) ? anchor_ : OneOf(records_)).dur_ns * static_cast<int64_t>(1 + Below(4)) >>
           Below(8);
  }
  std::string Small() { return OneIn(12) ? Numeral() : std::to_string(Below(4)); }
  std::string Size() { return OneIn(8) ? Numeral() : std::to_string((1 << Below(14)) - OneIn(6)); }
  std::string Stream() { return OneIn(4) ? Small() : "7"; }

  std::string KnownName(Kind kind) {
    if (kind == Kind::kPython && OneIn(3)) {
      return OneIn(2) ? "nn.Module: Block_" + Small() : "train.py(" + Small() + "): train";
    }
    const NameEntry& entry = OneOf(EntriesOf(kind));
    const std::array lists = {&entry.match, &entry.contains, &entry.function, &entry.stem};
    const std::vector<std::string>& patterns = *OneOf(lists);
    if (patterns.empty()) return KnownName(kind);
    std::string name =
        absl::StrReplaceAll(OneOf(patterns), {{"*", OneIn(2) ? "" : "1"}, {"^", ""}});
    if (kind == Kind::kOp && entry.match.empty()) name.insert(0, "aten::");
    return name;
  }
  Members HostEvent() {
    const TraceCategory category = OneOf(kHostCategories);
    return {{"cat", Quoted(category.name)}, {"name", Quoted(KnownName(category.kind))}};
  }

  // On the thread of `beside`.
  void Add(const Record& beside, Members fields, int64_t start_ns, int64_t dur_ns, Members args) {
    fields.emplace("ph", "\"X\"");
    fields.insert(beside.fields.begin(), beside.fields.end());
    added_.push_back({std::move(fields), std::move(args), start_ns, dur_ns});
  }
  // Gives its correlation id.
  std::string AddCall(const Record& beside, std::string_view name, int64_t start_ns,
                      int64_t dur_ns) {
    std::string id = std::to_string(records_.size() + added_.size());
    Add(beside, {{"cat", "\"cuda_runtime\""}, {"name", Quoted(name)}}, start_ns, dur_ns,
        {{"correlation", id}});
    return id;
  }

  void Shift() {
    const int64_t ns = OneIn(2) ? Length() : -Length();
    for (Record* each : chosen_) each->start_ns += ns;
  }
  void Resize() {
    const int64_t ns = Length(), growth_ns = OneIn(4) ? Length() : 0;
    for (size_t at = 0; at < chosen_.size(); ++at) chosen_[at]->dur_ns = ns + at * growth_ns;
  }
  void Align() {
    const Record& other = OneOf(records_);
    const int64_t time_ns = (OneIn(2) ? other.start_ns : other.end_ns()) + Below(3) - 1;
    const bool moves = OneIn(2);
    const int64_t ns = time_ns - (moves ? anchor_.start_ns : anchor_.end_ns());
    for (Record* each : chosen_) (moves ? each->start_ns : each->dur_ns) += ns;
  }
  // All that follows waits, so the timeline stays as sound as it was.
  void Pause() {
    const int64_t ns = Length();
    const size_t halves = Below(3);
    for (const Record* each : chosen_) {
      const int64_t time_ns = each->start_ns + each->dur_ns / 2 * halves;
      for (Record& other : records_) {
        if (other.end_ns() > time_ns)
          (other.start_ns > time_ns ? other.start_ns : other.dur_ns) += ns;
      }
    }
  }
  void Move() {
    const bool of_process = OneIn(4);
    const char *key = of_process ? "pid" : "tid", *arg = of_process ? "device" : "stream";
    const std::string place = Small();
    for (Record* each : chosen_) {
      each->fields[key] = place;
      if (each->args.contains(arg)) each->args[arg] = place;
    }
  }
  void Relink() {
    const bool in_turn = OneIn(2);
    const std::string key = Word({"correlation", "correlation", "Sequence number", "External id"});
    const std::string id = OneIn(4) ? Numeral() : records_[Below(records_.size())].args[key];
    for (size_t at = 0; at < chosen_.size(); ++at) {
      chosen_[at]->args[key] = in_turn ? std::to_string(at + 1) : id;
    }
  }
  void Rename() {
    const Members names = anchor_.args.contains("stream")
                              ? Members{{"name", Quoted(KnownName(Kind::kKernel))}}
                              : HostEvent();
    for (Record* each : chosen_) {
      for (const auto& [key, value] : names) each->fields[key] = value;
    }
  }
  void Wrap() {
    const Members names = HostEvent();
    const int64_t before_ns = OneIn(3) ? Length() : 1, after_ns = OneIn(3) ? Length() : 1;
    for (const Record* each : chosen_) {
      Add(*each, names, each->start_ns - before_ns, each->dur_ns + before_ns + after_ns, {});
    }
  }
  // Puts a row of events inside each.
  void Fill() {
    const std::array names = {HostEvent(), HostEvent(), HostEvent()};
    const Members args = OneIn(2) ? Inputs() : Members();
    const auto count = static_cast<int64_t>(1 + Below(OneIn(4) ? 40 : 3));
    const size_t kinds = 1 + Below(names.size()), shorter = Below(3);
    for (const Record* each : chosen_) {
      const int64_t ns = each->dur_ns / (count + 1);
      for (int64_t at = 0; at < count && added_.size() < kMostAdded; ++at) {
        Add(*each, names[at % kinds], each->start_ns + ns * at + ns / 2, ns >> shorter, args);
      }
    }
  }
  void Launch() {
    const std::string stream = Stream(), device = OneIn(8) ? Small() : "0";
    const bool copies = OneIn(3);
    const std::string call = copies
                                 ? Word({"cudaMemcpyAsync", "cudaMemcpy"})
                                 : Word({"cudaLaunchKernel", "cuLaunchKernel", "cudaGraphLaunch"});
    const std::string name = copies     ? Word({"Memcpy HtoD (Pageable -> Device)",
                                                "Memcpy DtoH (Device -> Pinned)", "Memcpy DtoD"})
                             : OneIn(4) ? "ncclDevKernel_AllReduce"
                                        : KnownName(Kind::kKernel);
    const Members work = {{"cat", copies ? "\"gpu_memcpy\"" : "\"kernel\""},
                          {"name", Quoted(name)},
                          {"pid", device},
                          {"tid", stream}};
    Members args = {{"device", device}, {"stream", stream}, {"bytes", Size()}};
    const int64_t lag_ns = Length(), dur_ns = Length();
    for (const Record* each : chosen_) {
      const int64_t start_ns = each->start_ns + each->dur_ns / 4;
      args["correlation"] = AddCall(*each, call, start_ns, each->dur_ns / 8);
      Add(*each, work, start_ns + lag_ns, dur_ns, args);
    }
  }
  void Wait() {
    const std::string call = Word({"cudaStreamSynchronize", "cudaDeviceSynchronize", "cudaFree",
                                   "cudaEventSynchronize", "cudaStreamWaitEvent"});
    Members args = {{"stream", Stream()}, {"wait_on_stream", Stream()}};
    const bool is_recorded = OneIn(2);
    const int64_t earlier_ns = Length();
    for (const Record* each : chosen_) {
      const int64_t start_ns = each->start_ns + each->dur_ns / 2;
      args["correlation"] = AddCall(*each, call, start_ns, each->dur_ns / 2);
      args["wait_on_cuda_event_record_corr_id"] =
          AddCall(*each, "cudaEventRecord", start_ns - earlier_ns, 1);
      if (is_recorded) Add(*each, {{"cat", "\"cuda_sync\""}}, start_ns, 1, args);
    }
  }
  void Allocate() {
    const Members names = {{"ph", "\"i\""},
                           {"name", OneIn(10) ? "\"[OutOfMemory]\"" : "\"[memory]\""}};
    const int64_t bytes = OneIn(6) ? Integer() : int64_t{1} << Below(35), held_ns = Length();
    const bool leaks = OneIn(3);
    Members args = {{"Device Type", Word({"0", "1"})},
                    {"Device Id", "0"},
                    {"Total Reserved", std::to_string(OneIn(4) ? Integer() : bytes * 8)}};
    int64_t total = 0;
    const auto add = [&](const Record& beside, int64_t time_ns, int64_t change) {
      args["Bytes"] = std::to_string(change);
      args["Total Allocated"] = std::to_string(total += change);
      Add(beside, names, time_ns, 0, args);
    };
    for (const Record* each : chosen_) {
      args["Addr"] = std::to_string(bytes + total);
      add(*each, each->start_ns + 1, bytes);
      if (!leaks) add(*each, each->end_ns() + held_ns, -bytes);
    }
  }
  void MarkSteps() {
    const int64_t margin_ns = Length();
    const bool serves = OneIn(4);
    for (const Record* each : chosen_) {
      const std::string name =
          serves ? fmt::format("execute_context_{}({})_generation_1({})", Small(), Size(), Size())
                 : fmt::format("ProfilerStep#{}", added_.size());
      Add(*each, {{"cat", "\"user_annotation\""}, {"name", Quoted(name)}}, each->start_ns - 1,
          each->dur_ns + margin_ns, {});
    }
  }

  std::string List(size_t most, const std::function<std::string()>& item) {
    std::string text = "[";
    for (size_t left = Below(most + 1); left > 0; --left) text += item() + (left > 1 ? "," : "");
    return text + "]";
  }
  Members Inputs() {
    const std::array sizes = {Size(), Size(), Size()};
    const auto shape = [&] { return List(4, [&] { return OneOf(sizes); }); };
    const std::string type = Quoted(
        Word({"float", "float", "double", "c10::Half", "c10::BFloat16", "long int", "Scalar"}));
    return {{"Input Dims", List(5, shape)},
            {"Input Strides", OneIn(2) ? List(3, shape) : ""},
            {"Input type", List(6, [&]() -> const std::string& { return type; })},
            {"Concrete Inputs", List(9, [&] { return Quoted(OneIn(2) ? shape() : Small()); })}};
  }
  void Describe() {
    const auto sizes = [&] { return List(3, [&] { return Size(); }); };
    Members args = Inputs();
    if (OneIn(4)) args = {{"grid", sizes()}, {"block", sizes()}, {"registers per thread", "32"}};
    if (OneIn(5)) {
      args = {{"Collective name", Quoted(Word({"allreduce", "all_gather", "send", "wait"}))},
              {"In msg nelems", Size()},
              {"Group size", Small()},
              {"dtype", "\"Float\""}};
    }
    if (OneIn(3) && !anchor_.args.empty()) {
      args = {{std::next(anchor_.args.begin(), Below(anchor_.args.size()))->first, Size()}};
    }
    for (Record* each : chosen_) {
      for (const auto& [key, value] : args) each->args[key] = value;
    }
  }

  void Erase() {
    for (Record* each : chosen_) each->fields.clear();
    std::erase_if(records_, [](const Record& each) { return each.fields.empty(); });
  }
  void AddCopy(Record copy, int64_t shift_ns) {
    copy.start_ns += shift_ns;
    if (const auto id = JsonValue(copy.args["correlation"]).Int()) {
      copy.args["correlation"] = std::to_string(*id + std::ssize(records_));
    }
    added_.push_back(std::move(copy));
  }
  void Repeat() {
    const int64_t end_ns = std::ranges::max(records_, {}, &Record::end_ns).end_ns();
    const int64_t shift_ns = OneIn(3) ? Length() : end_ns - anchor_.start_ns;
    for (const Record* each : chosen_) AddCopy(*each, shift_ns);
  }
  // As a merged trace labels its processes.
  void AddRank() {
    const int64_t shift_ns = Length();
    for (Record& each : records_) {
      const std::string process(JsonValue(each.fields["pid"]).Unquoted());
      each.fields["pid"] = Quoted("rank 1 " + process);
      AddCopy(each, shift_ns);
      each.fields["pid"] = Quoted("rank 0 " + process);
    }
  }
  void SetHeader() {
    const Members all = {
        {"distributedInfo", fmt::format(R"({{"rank":{},"world_size":{},"backend":"{}"}})", Small(),
                                        Small(), Word({"nccl", "gloo"}))},
        {"deviceProperties",
         fmt::format(
             R"([{{"id":0,"name":"NVIDIA {}","computeMajor":{},"numSms":{},"totalGlobalMem":{}}}])",
             Word({"A100", "H100", "T4"}), 7 + Below(3), Size(), Integer())},
        {"proflint_recorder", fmt::format(R"({{"first_step":{},"whole_steps":{},"added_ns":{}}})",
                                          Small(), Small(), Length())},
        {"proflint_lines", fmt::format(R"({{"{}":{}}})", anchor_.start_ns, Small())},
        {"proflint_machine",
         fmt::format(R"({{"cores":{},"calibration_ns":{}}})", Small(), Size())}};
    const auto& [key, value] = *std::next(all.begin(), Below(all.size()));
    if (!header_.empty()) header_[key] = value;
  }

  static constexpr size_t kMostAdded = 200;

  Members header_;
  std::vector<Record> records_, added_;
  Record anchor_;
  std::vector<Record*> chosen_;
};

}  // namespace

std::optional<std::string> MutateTrace(std::string_view json, size_t most_bytes, uint64_t seed) {
  return TraceMutator(JsonValue(json), seed).Run(most_bytes);
}

}  // namespace proflint::fuzz
