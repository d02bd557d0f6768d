#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/job/loaded_run.h"
#include "engine/print/row_writer.h"
#include "engine/sql/database.h"
#include "engine/sql/export.h"
#include "engine/views/views.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/exploring.h"
#include "tools/proflint/input_options.h"
#include "tools/proflint/outputs.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

// The user's own query may take as long as they care to wait.
constexpr SqlLimits kQueryLimits = {.time_ns = std::numeric_limits<int64_t>::max(),
                                    .memory_bytes = int64_t{4} << 30};

constexpr size_t kLinesOfDoc = 100;

struct QueryOptions {
  std::vector<std::string> arguments;
  std::string format = "table";
  bool tables = false;
  std::string columns;
  std::string export_path;
  std::string config;
  InputOptions input;
};

std::string UnitOf(std::string_view column) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kUnits = {{
      {"_ns", "nanoseconds"},
      {"bytes", "bytes"},
      {"bytes_per_second", "bytes a second"},
      {"flops", "FLOP/s"},
      {"float_ops", "FLOPs"},
      {"share", "fraction"},
      {"percent", "percent"},
  }};
  for (const auto& [suffix, unit] : kUnits) {
    if (column.ends_with(suffix)) return std::string(unit);
  }
  return "";
}

absl::Status ListTables(const QueryOptions& options) {
  RowWriter writer(options.format, {"table", "summary", "formats", "doc"}, WriteStdout,
                   TerminalWidth(), kLinesOfDoc);
  for (const ViewDefinition& view : ViewDefinitions()) {
    RETURN_IF_ERROR(
        writer.Add(std::vector<Value>{std::string(view.name), int64_t{view.summary},
                                      std::string(view.formats), std::string(view.doc)}));
  }
  return writer.Finish();
}

absl::Status ListColumns(const QueryOptions& options) {
  RETURN_IF_ERROR(CheckViewName(options.columns, EmptyViews().Names()));
  RowWriter writer(options.format, {"column", "type", "unit", "doc"}, WriteStdout, TerminalWidth(),
                   kLinesOfDoc);
  for (const ColumnSpec& spec : EmptyViews().Find(options.columns)->specs()) {
    const char* type = spec.type == ColumnType::kText   ? "text"
                       : spec.type == ColumnType::kReal ? "real"
                                                        : "integer";
    RETURN_IF_ERROR(writer.Add(std::vector<Value>{spec.name, type, UnitOf(spec.name), spec.doc}));
  }
  return writer.Finish();
}

// The failure, with the line of the query and a mark under the place.
absl::Status Pointed(const absl::Status& status, std::string_view sql) {
  const std::optional<size_t> offset = SqlErrorOffset(status);
  if (!offset || *offset >= sql.size()) return status;
  const size_t start = sql.substr(0, *offset).rfind('\n') + 1;
  const std::string_view line = sql.substr(start, sql.find('\n', *offset) - start);
  const std::string margin(WidthOf(Printable(line.substr(0, *offset - start))), ' ');
  return absl::InvalidArgumentError(
      fmt::format("{}\n  {}\n  {}^", std::string(status.message()), Printable(line), margin));
}

absl::StatusOr<Exit> RunQuery(const QueryOptions& options) {
  if (options.arguments.size() < 2) {
    return absl::InvalidArgumentError(
        "query takes SQL and a PATH\n  help: proflint query 'SELECT * FROM op' trace.json");
  }
  const std::string& sql = options.arguments[0];
  // A mistake is told before a long load, not after it.
  const absl::StatusOr<QueryShape> shape = Database(EmptyViews()).Describe(sql);
  if (!shape.ok()) return Pointed(shape.status(), sql);
  ASSIGN_OR_RETURN(const LoadedRun run, LoadAndWarn(std::span(options.arguments).subspan(1),
                                                    options.input, options.config));
  RowWriter writer(options.format, shape->columns, WriteStdout, TerminalWidth());
  RETURN_IF_ERROR(Database(*run.tables, kQueryLimits).ForEachRow(sql, {}, [&](auto cells) {
    return writer.Add(cells);
  }));
  RETURN_IF_ERROR(writer.Finish());
  return ExitOf(run.diagnostics);
}

absl::StatusOr<Exit> Export(const QueryOptions& options) {
  if (options.arguments.empty()) {
    return absl::InvalidArgumentError(
        "--export takes a file to write and a PATH\n"
        "  help: proflint query --export views.db trace.json");
  }
  ASSIGN_OR_RETURN(const OutputFile file,
                   ClaimExport(options.export_path, InputsOf(options.arguments, {})));
  ASSIGN_OR_RETURN(const LoadedRun run,
                   LoadAndWarn(options.arguments, options.input, options.config));
  RETURN_IF_ERROR(
      file.WriteWith([&](int descriptor) { return ExportTables(*run.tables, descriptor); }));
  return ExitOf(run.diagnostics);
}

absl::StatusOr<Exit> RunQueryCommand(const QueryOptions& options) {
  if (!options.export_path.empty()) return Export(options);
  if (!options.tables && options.columns.empty()) return RunQuery(options);
  RETURN_IF_ERROR(options.columns.empty() ? ListTables(options) : ListColumns(options));
  return Exit::kPassed;
}

}  // namespace

void AddQueryCommand(const Command& root) {
  const auto options = std::make_shared<QueryOptions>();
  const Command command = root.Add("query", "Run SQL over a profile's views");
  command.Option("SQL_AND_PATHS", options->arguments, "One SQLite SELECT, then the profile");
  command.Choice("--format", options->format, RowWriter::FormatNames(), "Default: table");
  command.Flag("--tables", options->tables, "List the tables");
  command.Option("--columns", options->columns, "List the columns of this table");
  command.Option("--export", options->export_path, "Write all tables to this SQLite file");
  AddConfigOption(command, options->config);
  options->input.AddTo(command);
  command.Footer(
      "Examples:\n"
      "  proflint query 'SELECT name, calls FROM op ORDER BY host_ns DESC LIMIT 5' trace.json\n"
      "  proflint query --columns events\n"
      "  proflint query --export views.db trace.json");
  command.Runs([options] { return RunQueryCommand(*options); });
}

}  // namespace proflint::cli
