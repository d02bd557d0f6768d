#include "engine/readers/common/categories.h"

#include "engine/names/kernels.h"
#include "engine/readers/common/collectives.h"
#include "engine/readers/common/float_ops.h"
#include "engine/readers/common/precision.h"

namespace proflint {

void Categorize(KnownNames& names, Profile& profile) {
  profile.categories.assign(profile.strings.size(), Category::kUnset);
  std::vector<bool> seen(profile.strings.size());
  const auto visit = [&](Kind kind, StringId name) {
    if (!seen[name]) profile.categories[name] = names.Of(kind, name).category;
    seen[name] = true;
  };
  const Events& events = profile.events;
  for (EventId id = 0; id < events.size(); ++id) {
    const Kind kind = events.kind[id];
    if (kind == Kind::kOp || kind == Kind::kKernel) visit(kind, events.name[id]);
  }
  for (const Node& node : profile.nodes) visit(Kind::kOp, node.op);
  for (DetailsId id = 0; id < profile.details.size(); ++id) {
    visit(Kind::kOp, profile.details.Text(id, Detail::kOp));
  }
  FillFloatOps(profile);
  FillPrecision(names, profile);
  DescribeCollectives(names, profile);
  NameKernels(names, profile);
}

}  // namespace proflint
