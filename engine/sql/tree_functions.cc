#include <array>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "engine/sql/extensions.h"

namespace proflint {
namespace {

constexpr char kSchema[] =
    "CREATE TABLE x(id INTEGER, distance INTEGER, "
    "tree_table HIDDEN, tree_rank HIDDEN, tree_start HIDDEN)";
constexpr int kResults = 2;
constexpr int kArguments = 3;

struct Relative {
  int64_t id;
  int64_t distance;
};

struct Walk : sqlite3_vtab {
  Catalog* catalog = nullptr;
  std::string name;
};

struct TreeCursor : sqlite3_vtab_cursor {
  std::vector<Relative> found;  // The first is the start, which is not given out.
  size_t place = 0;

  const Relative& current() const { return found[place]; }
};

int ConnectTree(sqlite3* db, void* catalog, int, const char* const* names, sqlite3_vtab** out,
                char**) {
  const int code = sqlite3_declare_vtab(db, kSchema);
  if (code == SQLITE_OK) *out = new Walk{{}, static_cast<Catalog*>(catalog), names[0]};
  return code;
}

int Refuse(Walk& walk, const char* cause) {
  sqlite3_free(walk.zErrMsg);
  walk.zErrMsg = sqlite3_mprintf("%s(table, rank, id) %s", walk.name.c_str(), cause);
  return SQLITE_ERROR;
}

int PlanWalk(sqlite3_vtab* base, sqlite3_index_info* info) {
  std::array<bool, kArguments> given{}, usable{};
  for (int place = 0; place < info->nConstraint; ++place) {
    const auto& constraint = info->aConstraint[place];
    const int argument = constraint.iColumn - kResults;
    if (argument < 0 || constraint.op != SQLITE_INDEX_CONSTRAINT_EQ) continue;
    given[argument] = true;
    if (constraint.usable == 0 || usable[argument]) continue;
    usable[argument] = true;
    info->aConstraintUsage[place] = {.argvIndex = argument + 1, .omit = 1};
  }
  if (given != std::array{true, true, true}) {
    return Refuse(*static_cast<Walk*>(base), "takes three arguments");
  }
  info->estimatedCost = 10;
  info->estimatedRows = 10;
  return usable == given ? SQLITE_OK : SQLITE_CONSTRAINT;
}

int PlaceOf(const Table& table, std::string_view name) {
  for (size_t place = 0; place < table.specs().size(); ++place) {
    const ColumnSpec& spec = table.specs()[place];
    const bool integer = spec.type == ColumnType::kInt || spec.type == ColumnType::kId;
    if (spec.name == name && integer) return static_cast<int>(place);
  }
  return kNone;
}

// Breadth first: from each id to the `to` cells of the rank's rows that hold it in `from`.
void Follow(Catalog& catalog, const Table& table, int from, int to, int64_t rank,
            std::vector<Relative>& found) {
  const int rank_place = PlaceOf(table, "rank");
  const Column* ranks = rank_place == kNone ? nullptr : &table.column(rank_place);
  const RowIndex& index =
      catalog.IndexOn(table, ranks != nullptr ? std::vector{from, rank_place} : std::vector{from});
  const Column& sources = table.column(from);
  const Column& targets = table.column(to);
  absl::flat_hash_set<int64_t> seen = {found[0].id};  // A hand-written table may have a cycle.
  for (size_t place = 0; place < found.size(); ++place) {
    const Relative at = found[place];
    uint64_t key = RowIndex::Add(0, at.id);
    if (ranks != nullptr) key = RowIndex::Add(key, rank);
    for (uint32_t row = index.First(key); row != RowIndex::kEnd; row = index.Next(row)) {
      const bool matches = sources.Raw(row) == at.id && (!ranks || ranks->Raw(row) == rank);
      if (matches && !targets.IsNull(row) && seen.insert(targets.Raw(row)).second) {
        found.push_back({targets.Raw(row), at.distance + 1});
      }
    }
  }
}

int StartWalk(sqlite3_vtab_cursor* base, int, const char*, int, sqlite3_value** arguments) {
  auto& cursor = *static_cast<TreeCursor*>(base);
  auto& walk = *static_cast<Walk*>(base->pVtab);
  const auto* name = reinterpret_cast<const char*>(sqlite3_value_text(arguments[0]));
  const Table* table = name != nullptr ? walk.catalog->source().Find(name) : nullptr;
  int from = table != nullptr ? PlaceOf(*table, "id") : kNone;
  int to = table != nullptr ? PlaceOf(*table, "parent") : kNone;
  if (from == kNone || to == kNone) {
    return Refuse(walk, "needs the name of a table with id and parent, such as 'events'");
  }
  if (walk.name == "descendants") std::swap(from, to);
  cursor.found.assign(1, {sqlite3_value_int64(arguments[2]), 0});
  cursor.place = 1;
  if (sqlite3_value_type(arguments[2]) != SQLITE_NULL) {
    Follow(*walk.catalog, *table, from, to, sqlite3_value_int64(arguments[1]), cursor.found);
  }
  return SQLITE_OK;
}

int ReadRelative(sqlite3_vtab_cursor* base, sqlite3_context* context, int column) {
  const Relative& at = static_cast<TreeCursor*>(base)->current();
  if (column < kResults) sqlite3_result_int64(context, column == 0 ? at.id : at.distance);
  return SQLITE_OK;
}

int OpenWalk(sqlite3_vtab*, sqlite3_vtab_cursor** out) {
  *out = new TreeCursor{};
  return SQLITE_OK;
}

int NextRelative(sqlite3_vtab_cursor* base) {
  ++static_cast<TreeCursor*>(base)->place;
  return SQLITE_OK;
}

int WalkEnded(sqlite3_vtab_cursor* base) {
  const auto& cursor = *static_cast<TreeCursor*>(base);
  return cursor.place >= cursor.found.size() ? 1 : 0;
}

int RelativeId(sqlite3_vtab_cursor* base, sqlite3_int64* out) {
  *out = static_cast<TreeCursor*>(base)->current().id;
  return SQLITE_OK;
}

constexpr sqlite3_module kTreeModule = {
    .xConnect = ConnectTree,
    .xBestIndex = PlanWalk,
    .xDisconnect = DeleteAs<Walk>,
    .xOpen = OpenWalk,
    .xClose = DeleteAs<TreeCursor>,
    .xFilter = StartWalk,
    .xNext = NextRelative,
    .xEof = WalkEnded,
    .xColumn = ReadRelative,
    .xRowid = RelativeId,
};

}  // namespace

void AddTreeFunctions(sqlite3* db, Catalog& catalog) {
  for (const char* name : {"ancestors", "descendants"}) {
    sqlite3_create_module(db, name, &kTreeModule, &catalog);
  }
}

}  // namespace proflint
