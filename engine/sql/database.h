#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/base/checker_limits.h"
#include "engine/base/value.h"
#include "engine/model/table.h"

namespace proflint {

// What is known of a query before it runs.
struct QueryShape {
  std::vector<std::string> columns;
  std::vector<std::string> parameters;  // Each `:name`, without the colon.
  std::vector<std::string> tables;      // Those of the source that it reads, sorted.
};

struct QueryResult {
  std::vector<std::string> columns;
  std::vector<std::vector<Value>> rows;

  Row RowAt(size_t row) const;
};

// Runs one SELECT at a time over the tables of a source, which are neither copied nor asked for
// until a query names them. A query cannot write, attach or load anything.
//
// Making one costs nothing. Use each from one thread at a time; several may share a source. The
// source must outlive it.
class Database {
 public:
  // The cells are valid during the call. A failure stops the query, and is returned.
  using RowSink = std::function<absl::Status(std::span<const Value> cells)>;

  explicit Database(const TableSource& tables, SqlLimits limits = {});
  ~Database();

  // Checks the query without running it, with its REGEXP patterns and any that `parameters` hold.
  // See SqlErrorOffset.
  absl::StatusOr<QueryShape> Describe(std::string_view sql, const Row& parameters = {});
  // `parameters` must hold each `:name` of the query, and may hold more. The rows count towards
  // the memory limit. A query past a limit fails with kResourceExhausted.
  absl::StatusOr<QueryResult> Query(std::string_view sql, const Row& parameters = {});
  absl::Status ForEachRow(std::string_view sql, const Row& parameters, const RowSink& sink);

 private:
  class Connection;
  absl::StatusOr<Connection*> Open();

  const TableSource& tables_;
  SqlLimits limits_;
  std::unique_ptr<Connection> connection_;
};

// The byte of the query at which a failure of Database lies, if it has one place.
std::optional<size_t> SqlErrorOffset(const absl::Status& status);

}  // namespace proflint
