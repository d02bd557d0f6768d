#include "engine/readers/pytorch/event_details.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "engine/readers/common/pytorch_names.h"

namespace proflint {
namespace {

// Empty if a factor is missing or negative, or the product overflows.
std::optional<int64_t> Product(JsonValue list, int64_t product = 1) {
  if (!list.raw().starts_with('[')) return std::nullopt;
  for (const JsonValue item : list.Items()) {
    const int64_t factor = item.Int().value_or(-1);
    if (factor < 0 || __builtin_mul_overflow(product, factor, &product)) return std::nullopt;
  }
  return product;
}

std::string Compact(JsonValue numbers) {
  std::string text(numbers.raw());
  std::erase_if(text, [](char c) { return absl::ascii_isspace(c); });
  return text.starts_with("[[") ? text : "";
}

std::string ArgumentType(JsonValue type) {
  const std::string name = type.Text();
  // Before 2023, these stood for Python numbers. Tensors have the C++ names, in lower case.
  if (name == "Int" || name == "Double" || name == "Bool") return "scalar";
  return std::string(NeutralTorchType(name));
}

class DetailList {
 public:
  DetailList(Profile& profile, DetailsId first, const EventArgs& args)
      : profile_(profile),
        args_(args),
        entries_(profile.details[first].begin(), profile.details[first].end()) {}

  DetailsId Intern() { return profile_.details.Intern(entries_); }

  void AddInputs() {
    AddText(Detail::kShapes, Compact(args_[Arg::kDims]));
    AddText(Detail::kStrides, Compact(args_[Arg::kStrides]));
    std::string types, scalars;
    for (const JsonValue type : args_[Arg::kTypes].Items()) types += ',' + ArgumentType(type);
    if (!types.empty()) AddText(Detail::kDtypes, types.substr(1));
    for (const JsonValue scalar : args_[Arg::kScalars].Items()) {
      (scalars += scalars.empty() ? '[' : ',') += scalar.raw();
    }
    if (scalars.find_first_not_of("[\",") != std::string::npos) {
      AddText(Detail::kScalars, scalars + ']');
    }
  }

  // Only NVIDIA's kernels say their registers. ROCm's `grid` counts blocks or threads, by launcher.
  void AddGrid() {
    if (!args_[Arg::kRegisters].absent()) AddCount(Detail::kBlocks, Product(args_[Arg::kGrid]));
    AddCount(Detail::kBlockThreads, Product(args_[Arg::kBlock]));
  }

  void AddCopy() {
    AddCount(Detail::kBytes, args_[Arg::kBytes].Int());
    for (const Arg side : {Arg::kSourceMemory, Arg::kTargetMemory}) {
      if (args_[side].absent()) continue;
      AddText(Detail::kHostMemory, BuiltInNames().Of(Kind::kMemcpy, args_[side].raw()).host_memory);
    }
  }

  void AddCollective() {
    const std::string_view collective =
        BuiltInNames().Of(Kind::kOp, args_[Arg::kCollective].Unquoted()).collective;
    if (collective.empty()) {
      AddCount(Detail::kBytes, FirstInputBytes());
      return;
    }
    AddText(Detail::kCollective, collective);
    AddText(Detail::kGroup, args_[Arg::kGroup].Text());
    AddCount(Detail::kGroupSize, SmallCount(args_[Arg::kGroupSize]));
    const int64_t elements = std::max(args_[Arg::kInElements].Int().value_or(-1),
                                      args_[Arg::kOutElements].Int().value_or(-1));
    const int width = TorchTypeBytes(NeutralTorchType(args_[Arg::kElementType].Unquoted()));
    int64_t bytes = 0;
    if (width > 0 && !__builtin_mul_overflow(elements, width, &bytes)) {
      AddCount(Detail::kBytes, bytes);
    }
  }

 private:
  std::optional<int64_t> FirstInputBytes() const {
    const std::vector<JsonValue> shapes = args_[Arg::kDims].Items();
    const std::vector<JsonValue> types = args_[Arg::kTypes].Items();
    // A wait has the key but names no collective, and moves nothing.
    if (shapes.empty() || types.empty() || !args_[Arg::kCollective].absent()) return std::nullopt;
    const int width = TorchTypeBytes(ArgumentType(types.front()));
    return width > 0 ? Product(shapes.front(), width) : std::nullopt;
  }

  void AddText(Detail key, std::string_view text) {
    if (!text.empty()) entries_.push_back({key, profile_.strings.Intern(text)});
  }

  void AddCount(Detail key, std::optional<int64_t> count) {
    if (count && *count >= 0) entries_.push_back({key, *count});
  }

  Profile& profile_;
  const EventArgs& args_;
  std::vector<DetailEntry> entries_;
};

}  // namespace

DetailsId EventDetails::Of(const Event& event, const EventArgs& args) {
  if (!args.has_details()) return event.details;
  key_.assign(reinterpret_cast<const char*>(&event.details), sizeof event.details);
  key_ += static_cast<char>(event.kind);
  key_ += static_cast<char>(event.role);
  key_ += static_cast<char>(args[Arg::kRegisters].absent());
  for (char arg = 0; Arg(arg) < Arg::kCorrelation; ++arg) {
    if (const JsonValue value = args[Arg(arg)]; !value.absent()) (key_ += arg) += value.raw();
  }
  const auto [known, is_new] = known_.try_emplace(key_);
  if (!is_new) return known->second;

  DetailList list(profile_, event.details, args);
  if (event.kind == Kind::kOp || event.kind == Kind::kAnnotation) list.AddInputs();
  if (event.kind == Kind::kKernel) list.AddGrid();
  if (event.kind == Kind::kMemcpy || event.kind == Kind::kMemset || event.role == Role::kCopyCall) {
    list.AddCopy();
  }
  if (event.role == Role::kCollective || event.role == Role::kCollectiveCall) list.AddCollective();
  return known->second = list.Intern();
}

}  // namespace proflint
