#include "engine/readers/pytorch/event_args.h"

namespace proflint {
namespace {

// Runs for every argument of every event, so the length narrows the choice first.
Arg ArgOf(std::string_view key) {
  using enum Arg;
  switch (key.size()) {
    case 4:
      return key == "grid" ? kGrid : key == "size" ? kBytes : kOther;
    case 5:
      return key == "block"   ? kBlock
             : key == "bytes" ? kBytes
             : key == "dtype" ? kElementType
                              : kOther;
    case 6:
      return key == "device" ? kDevice : key == "stream" ? kStream : kOther;
    case 8:
      return key == "src kind" ? kSourceMemory : key == "dst kind" ? kTargetMemory : kOther;
    case 9:
      return key == "direction" || key == "copy kind" ? kDirection : kOther;
    case 10:
      return key == "Input Dims" || key == "Input dims" ? kDims
             : key == "Input type"                      ? kTypes
             : key == "Call stack"                      ? kCallStack
             : key == "Group size"                      ? kGroupSize
                                                        : kOther;
    case 11:
      return key == "correlation"                           ? kCorrelation
             : key == "External id" || key == "external id" ? kExternalId
                                                            : kOther;
    case 13:
      return key == "Input Strides" ? kStrides : key == "In msg nelems" ? kInElements : kOther;
    case 14:
      return key == "Out msg nelems" ? kOutElements : kOther;
    case 15:
      return key == "Sequence number"   ? kSequence
             : key == "Concrete Inputs" ? kScalars
             : key == "Collective name" ? kCollective
                                        : kOther;
    case 16:
      return key == "Module Hierarchy" ? kModules : kOther;
    case 18:
      return key == "Process Group Name" ? kGroup : kOther;
    case 20:
      return key == "registers per thread" ? kRegisters : kOther;
    default:
      return kOther;
  }
}

}  // namespace

void EventArgs::Assign(std::span<const JsonMember> args) {
  present_ = 0;
  for (const JsonMember& arg : args) {
    const auto place = static_cast<size_t>(ArgOf(arg.key));
    values_[place] = arg.value;
    present_ |= 1U << place;
  }
}

std::optional<int> SmallCount(JsonValue value) {
  const int64_t number = value.Int().value_or(-1);
  return number >= 0 && number <= INT32_MAX ? std::optional<int>(number) : std::nullopt;
}

}  // namespace proflint
