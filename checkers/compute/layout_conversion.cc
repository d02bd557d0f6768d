// compute/layout-conversion: copies that only put a tensor in another order.

#include <algorithm>
#include <vector>

#include "proflint/detail/compute.hpp"
#include "proflint/sdk.hpp"

namespace proflint::checkers::compute {

using namespace sdk;

namespace {

// Whether two sets of strides run through a tensor's dimensions in different orders.
bool Reorders(const Shape& shape, const Shape& to, const Shape& from) {
  constexpr size_t kMostDimensions = 64;
  if (to.size() != shape.size() || from.size() != shape.size() || shape.size() > kMostDimensions) {
    return false;
  }
  const auto counts = [&](size_t axis) { return shape[axis] > 1 && from[axis] != 0; };
  for (size_t a = 0; a < shape.size(); ++a) {
    for (size_t b = 0; b < a; ++b) {
      if (counts(a) && counts(b) && (to[a] < to[b]) != (from[a] < from[b])) return true;
    }
  }
  return false;
}

// PyTorch copies with copy_, whatever asked for it. Gives the outermost operator that does no more.
EventSet AtenConversions(const Timeline& timeline) {
  const NameSet reorders = timeline.Names({"aten::contiguous", "aten::reshape", "aten::flatten"});
  const NameSet only_copies = timeline.Names({"aten::clone", "aten::contiguous", "aten::reshape",
                                              "aten::flatten", "aten::_to_copy", "aten::to"});
  Shapes shapes(timeline), strides(timeline, "strides");
  return timeline.SteadyNamed({"aten::copy_"}).Map([&](Event copy) {
    const Event clone = copy.parent();
    const bool converts =
        strides.Of(copy, 1).empty()
            ? clone && clone.parent() && reorders(clone.parent())
            : Reorders(shapes.Of(copy, 0), strides.Of(copy, 0), strides.Of(copy, 1));
    if (!converts) return Event();
    constexpr int kMostWrappers = 3;
    for (int depth = 0; depth < kMostWrappers && copy.parent() && only_copies(copy.parent());
         ++depth) {
      copy = copy.parent();
    }
    // Upsampling's backward pass copies a gradient whose order no caller chooses.
    const Event op = copy.parent();
    return op && Matches(op.name(), "aten::upsample_*_backward") ? Event() : copy;
  });
}

// torch.nn's attention splits and joins its heads by copies that its caller cannot drop. Backward
// operators have the frames of their forward ones.
EventSet OutsideAttentionLayers(const EventSet& conversions) {
  constexpr int kMostCalls = 4;
  const Table& code = conversions.timeline().code();
  const Column parent = code["parent"], name = code["name"];
  const std::vector<uint8_t> attends = name.Matching([](std::string_view function) {
    return Matches(function, "*functional.py(*): multi_head_attention_forward");
  });
  return conversions.Where([&](Event copy) {
    int64_t frame = copy.frame();
    for (int depth = 0; depth < kMostCalls && static_cast<size_t>(frame) < code.rows(); ++depth) {
      if (!name.IsNull(frame) && attends[name.Code(frame)] != 0) return false;
      frame = parent.Int(frame, kNone);
    }
    return true;
  });
}

// On a CPU, PyTorch resizes an image as NHWC, and converts any other there and back.
bool ForResizing(Event copy) {
  const Event op = copy.parent();
  return op && Matches(op.name(), "aten::upsample_*2d");
}

bool IsOnnxTransformer(const Timeline& timeline) {
  return timeline.facts().format == "onnxruntime" &&
         timeline.Steady(Category::kConvolution).empty() &&
         timeline.Steady(Category::kSoftmax).PerStep() > 1;
}

void CheckLayoutConversion(const Run& run) {
  const detail::Compute& compute = detail::Compute::Of(run);
  const Timeline& timeline = compute.timeline();
  const NameSet contiguous = timeline.Names({"aten::contiguous"});
  // On a CPU, XLA's plain `copy` fills the buffers of a loop. It transposes under other names.
  const NameSet copy = timeline.Names({"copy"});
  const EventSet named = timeline.Steady(Category::kLayout).Where([&](Event event) {
    return !contiguous(event) && (event.on_device() || !copy(event));
  });
  const EventSet work = compute.WorkOf(named | OutsideAttentionLayers(AtenConversions(timeline)));
  const double share = compute.Share(work);
  if (share <= 0 || share < run.Share("share")) return;
  const bool few = work.PerStep() < run.Number("least_calls");
  if (few && (!timeline.repeats() || share < 2 * run.Share("warning_share"))) return;
  // In a single run, one slow call may be the first touch of its memory.
  if (!timeline.repeats() && 2 * work.Longest(1)[0].dur_ns() > work.TotalNs()) return;

  // A library's conversions go only in part, since its kernels for the other layout may be slower.
  const NameSet by_library =
      timeline.Names({"*chwToNhwc*", "*hwcToNchw*", "*batched_transpose*", "Reorder*", "_MklToTf"});
  const auto for_convolution = [&](Event event) {
    const Event op = event.Op();
    return event.on_device() &&
           (by_library(event) || (op && op.category() == Category::kConvolution));
  };
  const double library = compute.Share(work.Where([&](Event event) {
    return by_library(event) || for_convolution(event);
  })) / share;
  Finding finding = compute.Faster(
      work, library * run.Share("removed_from_library") + (1 - library) * run.Share("removed"));
  if (2 * compute.Share(work.Where(for_convolution)) > share) finding.variant = "convolution";
  if (!finding.variant.empty() && !timeline.Names({"batched_transpose*"}).empty())
    finding.variant = "miopen";
  if (!finding.variant.empty() && !timeline.NamesListed(run.Text("conv3d_ops")).empty())
    finding.variant += "_3d";
  if (2 * compute.Share(work.Where(ForResizing)) > share) finding.variant = "resizing";
  const bool slight = share < run.Share("warning_share");
  if (finding.variant.empty() && IsOnnxTransformer(timeline)) {
    // Splitting and joining heads takes some copies, which a fused operator makes too.
    if (slight) return;
    finding.variant = "onnx_attention";
  }
  if (slight) finding.most_severity = Severity::kNote;
  run.Report(finding);
}

PROFLINT_CHECKER(
    {.name = "compute/layout-conversion",
     .check = CheckLayoutConversion,
     .views = PROFLINT_TIMELINE_VIEWS,
     .parameters = "share:percent warning_share:percent least_calls:number removed:percent "
                   "removed_from_library:percent conv3d_ops:text",
     .values = PROFLINT_FASTER_VALUES});

}  // namespace
}  // namespace proflint::checkers::compute
