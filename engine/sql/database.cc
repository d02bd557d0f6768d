#include "engine/sql/database.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "absl/strings/ascii.h"
#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/sql/budget.h"
#include "engine/sql/extensions.h"
#include "engine/sql/handles.h"
#include "engine/sql/mistakes.h"

namespace proflint {
namespace {

constexpr int kLongestValue = 16 << 20;  // Bounds the time of one instruction.
constexpr int kInstructionsBetweenChecks = 256;

void ReadCell(sqlite3_stmt* statement, int place, Value& cell) {
  const int type = sqlite3_column_type(statement, place);
  if (type == SQLITE_NULL) {
    cell = std::monostate();
  } else if (type == SQLITE_INTEGER) {
    cell = int64_t{sqlite3_column_int64(statement, place)};
  } else if (type == SQLITE_FLOAT) {
    cell = sqlite3_column_double(statement, place);
  } else {
    const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, place));
    cell = ToValidUtf8({text, static_cast<size_t>(sqlite3_column_bytes(statement, place))});
  }
}

std::vector<std::string> ColumnNames(sqlite3_stmt* statement) {
  std::vector<std::string> names(sqlite3_column_count(statement));
  for (size_t place = 0; place < names.size(); ++place) {
    const char* name = sqlite3_column_name(statement, static_cast<int>(place));
    if (name != nullptr) names[place] = ToValidUtf8(name);
  }
  return names;
}

// By place. Each is empty if the parameter is a bare `?`.
std::vector<std::string> ParameterNames(sqlite3_stmt* statement) {
  std::vector<std::string> names(sqlite3_bind_parameter_count(statement));
  for (size_t place = 0; place < names.size(); ++place) {
    const char* name = sqlite3_bind_parameter_name(statement, static_cast<int>(place) + 1);
    if (name != nullptr) names[place] = name + 1;
  }
  return names;
}

int64_t BytesOf(std::span<const Value> cells) {
  size_t bytes = sizeof(std::vector<Value>) + cells.size_bytes();
  for (const Value& cell : cells) {
    if (const auto* text = std::get_if<std::string>(&cell)) bytes += text->size();
  }
  return static_cast<int64_t>(bytes);
}

}  // namespace

class Database::Connection {
 public:
  Connection(SqliteHandle db, const TableSource& tables, SqlLimits limits)
      : catalog_(tables), limits_(limits), db_(std::move(db)) {
    static const char* kept_modules[] = {"json_each", "json_tree", nullptr};
    sqlite3_drop_modules(db_.get(), kept_modules);
    // Sorting stays in memory, where the limit sees it.
    sqlite3_exec(db_.get(), "PRAGMA temp_store = MEMORY", nullptr, nullptr, nullptr);
    // Otherwise a misspelt "column" is silently a string.
    sqlite3_db_config(db_.get(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_db_config(db_.get(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(db_.get(), SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
    sqlite3_limit(db_.get(), SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(db_.get(), SQLITE_LIMIT_LENGTH, kLongestValue);
    sqlite3_set_authorizer(db_.get(), Authorize, this);
    AddFunctions(db_.get());
    AddTreeFunctions(db_.get(), catalog_);
    AddInsideFunction(db_.get(), tables);
    AddTables(db_.get(), catalog_);
  }

  absl::StatusOr<Statement> Prepare(std::string_view sql) {
    const Budget budget(limits_);
    read_.clear();
    sqlite3_stmt* first = nullptr;
    const char* rest = nullptr;
    const std::string text(sql);
    const int code = sqlite3_prepare_v2(db_.get(), text.c_str(), -1, &first, &rest);
    Statement statement(first);
    if (code == SQLITE_ERROR) {
      return ExplainRefusal(sqlite3_errmsg(db_.get()), sqlite3_error_offset(db_.get()), sql,
                            catalog_.source());
    }
    if (code != SQLITE_OK) return Failure(code);
    if (!statement) return SqlMistake("the query is empty");
    if (sqlite3_stmt_readonly(first) == 0 || sqlite3_column_count(first) == 0) {
      return SqlMistake(kOnlySelect);
    }
    sqlite3_stmt* second = nullptr;
    const bool bad_rest = sqlite3_prepare_v2(db_.get(), rest, -1, &second, nullptr) != SQLITE_OK;
    if (Statement(second) || bad_rest) {
      return SqlMistake("a query is one statement, but more follows", rest - text.c_str());
    }
    return statement;
  }

  absl::Status Run(sqlite3_stmt* statement, const Row& parameters, const RowSink& sink) {
    int place = 0;
    for (const std::string& name : ParameterNames(statement)) {
      const Value* value = FindField(parameters, name);
      if (value == nullptr) return SqlMistake(fmt::format("the parameter :{} has no value", name));
      BindValue(statement, ++place, *value);
    }
    Budget budget(limits_);
    sqlite3_progress_handler(
        db_.get(), kInstructionsBetweenChecks,
        [](void* given) {
          const auto& spent = *static_cast<Budget*>(given);
          return spent.out_of_memory() || spent.OutOfTime() ? 1 : 0;
        },
        &budget);
    absl::Status status = Step(statement, sink);
    sqlite3_progress_handler(db_.get(), 0, nullptr, nullptr);
    return !status.ok() && budget.out_of_memory() ? Failure(SQLITE_NOMEM) : status;
  }

  absl::Status Failure(int code) const {
    if (code == SQLITE_INTERRUPT) {
      return absl::ResourceExhaustedError("the query ran past its time limit of " +
                                          FormatDuration(static_cast<double>(limits_.time_ns)));
    }
    if (code == SQLITE_NOMEM) {
      return absl::ResourceExhaustedError("the query ran past its memory limit of " +
                                          FormatBytes(static_cast<double>(limits_.memory_bytes)));
    }
    return SqlMistake(code == SQLITE_AUTH ? kOnlySelect : sqlite3_errmsg(db_.get()));
  }

  // Of the query last prepared.
  std::vector<std::string> TablesRead() const {
    std::vector<std::string> names = catalog_.source().Names();
    std::erase_if(names, [this](const std::string& name) { return !read_.contains(name); });
    std::sort(names.begin(), names.end());
    return names;
  }

 private:
  static int Authorize(void* self, int action, const char* first, const char* second, const char*,
                       const char*) {
    switch (action) {
      case SQLITE_READ:
        static_cast<Connection*>(self)->read_.insert(absl::AsciiStrToLower(first));
        return SQLITE_OK;
      case SQLITE_SELECT:
      case SQLITE_RECURSIVE:
        return SQLITE_OK;
      case SQLITE_UPDATE:  // Declaring a virtual table compiles one, which never runs.
        return std::string_view(first) == "sqlite_master" ? SQLITE_OK : SQLITE_DENY;
      case SQLITE_FUNCTION: {
        const std::string_view name = second;
        return name == "load_extension" || name.starts_with("fts") ? SQLITE_DENY : SQLITE_OK;
      }
      default:
        return SQLITE_DENY;
    }
  }

  absl::Status Step(sqlite3_stmt* statement, const RowSink& sink) const {
    std::vector<Value> cells(sqlite3_column_count(statement));
    int code = SQLITE_OK;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
      int place = 0;
      for (Value& cell : cells) ReadCell(statement, place++, cell);
      if (sqlite3_errcode(db_.get()) == SQLITE_NOMEM) return Failure(SQLITE_NOMEM);
      RETURN_IF_ERROR(sink(cells));
    }
    return code == SQLITE_DONE ? absl::OkStatus() : Failure(code);
  }

  Catalog catalog_;
  SqlLimits limits_;
  std::set<std::string> read_;
  SqliteHandle db_;  // Last, so that it closes while the catalog is alive.
};

Row QueryResult::RowAt(size_t row) const {
  Row fields;
  fields.reserve(columns.size());
  for (size_t place = 0; place < columns.size(); ++place) {
    fields.push_back({columns[place], rows[row][place]});
  }
  return fields;
}

Database::Database(const TableSource& tables, SqlLimits limits)
    : tables_(tables), limits_(limits) {}

Database::~Database() = default;

absl::StatusOr<Database::Connection*> Database::Open() {
  if (!connection_) {
    sqlite3* opened = nullptr;
    const int code =
        sqlite3_open_v2(":memory:", &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    SqliteHandle db(opened);
    if (code != SQLITE_OK) {
      return absl::InternalError(fmt::format("SQLite cannot start: {}", sqlite3_errstr(code)));
    }
    connection_ = std::make_unique<Connection>(std::move(db), tables_, limits_);
  }
  return connection_.get();
}

absl::StatusOr<QueryShape> Database::Describe(std::string_view sql, const Row& parameters) {
  ASSIGN_OR_RETURN(Connection * connection, Open());
  ASSIGN_OR_RETURN(const Statement statement, connection->Prepare(sql));
  RETURN_IF_ERROR(CheckPatterns(sql, parameters));
  return QueryShape{.columns = ColumnNames(statement.get()),
                    .parameters = ParameterNames(statement.get()),
                    .tables = connection->TablesRead()};
}

absl::StatusOr<QueryResult> Database::Query(std::string_view sql, const Row& parameters) {
  ASSIGN_OR_RETURN(Connection * connection, Open());
  ASSIGN_OR_RETURN(const Statement statement, connection->Prepare(sql));
  QueryResult result{.columns = ColumnNames(statement.get())};
  RETURN_IF_ERROR(connection->Run(statement.get(), parameters, [&](std::span<const Value> cells) {
    if (!Budget::Charge(BytesOf(cells))) return connection->Failure(SQLITE_NOMEM);
    result.rows.emplace_back(cells.begin(), cells.end());
    return absl::OkStatus();
  }));
  return result;
}

absl::Status Database::ForEachRow(std::string_view sql, const Row& parameters,
                                  const RowSink& sink) {
  ASSIGN_OR_RETURN(Connection * connection, Open());
  ASSIGN_OR_RETURN(const Statement statement, connection->Prepare(sql));
  return connection->Run(statement.get(), parameters, sink);
}

}  // namespace proflint
