#include "engine/analysis/activity.h"
#include "engine/analysis/exposure.h"
#include "engine/analysis/owners.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"
#include "engine/views/replay_views.h"
#include "engine/views/user_code_columns.h"

namespace proflint {
namespace {

using enum ColumnType;

Column Operators(const Events& events) {
  std::vector<EventId> operators(events.size(), kNone);
  for (const bool on_device : {false, true}) {
    for (EventId id = 0; id < events.size(); ++id) {
      if (IsDeviceWork(events.kind[id]) != on_device) continue;
      const EventId from = on_device ? events.launcher[id] : events.parent[id];
      operators[id] = events.kind[id] == Kind::kOp ? id : from == kNone ? kNone : operators[from];
    }
  }
  return Column::OwnedIds(std::move(operators));
}

Column Categories(const Profile& profile) {
  std::vector<Category> by_name = profile.categories;
  by_name.resize(profile.strings.size());
  return Column::OwnedEnums(std::move(by_name), CategoryNames()).Through(profile.events.name);
}

Column ShortNames(const Profile& profile) {
  std::vector<StringId> by_name(profile.strings.size());
  for (StringId name = 0; name < by_name.size(); ++name) by_name[name] = ShortNameOf(profile, name);
  return Column::OwnedTexts(std::move(by_name), profile.strings).Through(profile.events.name);
}

}  // namespace

Table BuildEventsView(const Views& views) {
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  Table table(events.size());
  table.Add({"id", kId, "Row number within the rank. An event's descendants follow it."},
            Column::RowNumbers());
  table.Add({"parent", kId, "The event around it on its track. Python calls nest apart."},
            Column::Ids(events.parent));
  table.AddLazy({"step", kId, "Its step. Launched work is in the step of its launcher."},
                [&views] { return Column::Ids(views.steps().step_of_event); });
  table.Add(
      {"kind", kText,
       "`op`, `kernel`, `memcpy`, `memset`, `runtime`, `python`, `annotation` or `overhead`."},
      Column::Enums(events.kind.data(), KindNames()));
  table.Add({"role", kText,
             "What it does for the step, such as `input`, `compile`, `collective`, `launch`, "
             "`sync`, `backward`, `optimizer`, `checkpoint` or `host_to_device`."},
            Column::Enums(events.role.data(), RoleNames()));
  table.AddLazy({"purpose", kText,
                 "[What it is a part of](analysis.md#purpose): `loading`, `forward`, `backward`, "
                 "`optimizer`, `logging`, "
                 "`saving`, `sampling`, `compiling`, `loss`, `metrics`, `evaluation` or `setup`. "
                 "Launched work has its launcher's."},
                [&views] {
                  return Column::Enums(views.activities().of_event.data(), NamesOfAll<Activity>());
                });
  table.AddLazy({"category", kText,
                 "What it computes, such as `matmul`, `convolution`, `elementwise` or `layout`."},
                [&profile] { return Categories(profile); });
  table.Add({"name", kText, "The framework's own name; for an operator, its type."},
            Column::Texts(events.name, profile.strings));
  table.Add({"start_ns", kInt, "Start, from the start of the rank's profile."},
            Column::Ints(events.start_ns));
  table.Add({"dur_ns", kInt, "Length."}, Column::Ints(events.dur_ns));
  table.Add({"self_ns", kInt, "Length less that of its children."}, Column::Ints(events.self_ns));
  table.Add({"launcher", kId, "The host event that launched it or handed it to this thread."},
            Column::Ids(events.launcher));
  table.AddLazy({"op", kId, "The operator event that it belongs to; an operator's own id."},
                [&events] { return Operators(events); });
  table.Add({"track", kId, "Row of `tracks`."}, Column::Ids(events.track));
  table.Add({"scope", kId, "Row of `scope`."}, Column::Ids(events.scope));
  table.Add({"frame", kId, "Row of `code`."}, Column::Ids(events.frame));
  table.Add({"sequence", kId, "Autograd's number, shared by a forward operator and its backward."},
            Column::Ids(events.sequence));
  table.AddLazy(
      {"owner", kId,
       "The event that it was done for: the innermost event or Python call around it, or "
       "else what launched it or what its thread works for."},
      [&views, &events] { return Column::OwnedIds(FindOwners(events, views.handovers())); });
  table.AddLazy({"exposed_ns", kInt,
                 "The part of its length that [no device work hides](analysis.md#exposed-time)."},
                [&profile] { return Column::OwnedInts(ExposedLengths(profile)); });
  table.AddLazy({"critical_ns", kInt,
                 "The part of `self_ns` that lies on [the critical "
                 "path](analysis.md#the-critical-path) of a step."},
                [&views] { return Column::OwnedInts(CriticalLengthsOf(views)); });
  AddUserCodeColumns(profile, table);
  AddDetailColumns(profile, events.details, table);
  table.AddLazy(
      {"tags", kText, "The [tags](configuration.md#tags) of its name, with spaces between."},
      [&profile] { return TagsColumn(profile, profile.events.name); });
  table.AddLazy({"short_name", kText,
                 "A kernel's [readable name](configuration.md#short-names); otherwise `name`."},
                [&profile] { return ShortNames(profile); });
  return table;
}

}  // namespace proflint
