#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "engine/analysis/step_plan.h"
#include "engine/views/event_facts.h"

namespace proflint {

Table BuildArithmeticView(const Views& views) {
  using Key = std::tuple<StringId, Category, StringId, int64_t>;
  struct Total {
    Key key;
    int64_t calls = 0, device_ns = 0, steady_device_ns = 0;
  };
  const Profile& profile = views.profile();
  const Events& events = profile.events;
  const std::span<const EventId> operators = OperatorsOf(views);
  const std::vector<int64_t> tensor_cores = DetailValues(profile, Detail::kTensorCores);
  absl::flat_hash_map<Key, size_t> places;
  std::vector<Total> totals;
  for (EventId id = 0; id < events.size(); ++id) {
    if (events.kind[id] != Kind::kKernel || events.role[id] == Role::kCollective) continue;
    const StringId op = OperatorType(profile, operators, id);
    Category category = CategoryOf(profile, op);
    if (category == Category::kUnset) category = CategoryOf(profile, events.name[id]);
    const DetailsId details = events.details[id];
    const Key key(op, category, profile.details.Text(details, Detail::kPrecision),
                  tensor_cores[details]);
    const auto [place, added] = places.try_emplace(key, totals.size());
    if (added) totals.push_back({key});
    Total& total = totals[place->second];
    ++total.calls;
    total.device_ns += events.self_ns[id];
    if (views.steps().InSteadyStep(id)) total.steady_device_ns += events.self_ns[id];
  }
  std::ranges::stable_sort(totals, std::greater(), &Total::device_ns);

  using enum ColumnType;
  TableBuilder table({
      {"op", kText, "Operator type that launched the kernels."},
      {"category", kText, "That of the operator, or else of the kernels."},
      {"precision", kText, "As in `events`."},
      {"tensor_cores", kInt, "As in `events`."},
      {"calls", kInt, "Kernels. Collectives are left out."},
      {"device_ns", kInt, "Their time."},
      {"steady_device_ns", kInt, "Their time in steady steps."},
  });
  for (const Total& total : totals) {
    const auto& [op, category, precision, cores] = total.key;
    table.AddRow({profile.strings[op], NameOf(category), profile.strings[precision], cores,
                  total.calls, total.device_ns, total.steady_device_ns});
  }
  return std::move(table).Finish();
}

}  // namespace proflint
