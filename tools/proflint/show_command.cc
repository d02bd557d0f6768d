#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "engine/base/status.h"
#include "engine/model/hide_home.h"
#include "engine/print/page.h"
#include "engine/report/memory.h"
#include "engine/report/overview_text.h"
#include "engine/show/printing.h"
#include "engine/views/views.h"
#include "tools/proflint/analysis.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/exploring.h"
#include "tools/proflint/input_options.h"
#include "tools/proflint/terminal.h"

namespace proflint::cli {
namespace {

constexpr size_t kRowsOnAScreen = 30;

struct ShowOptions {
  ShowFlags flags;
  std::vector<std::string> paths;
  std::string format = "table";
  std::string config;
  InputOptions input;
};

absl::Status CheckStep(const Filters& filters, const TableSource& tables) {
  if (!filters.focus.step) return absl::OkStatus();
  const Table& ranks = *tables.Find("profile");
  int64_t steps = 0;
  for (size_t row = 0; row < ranks.rows(); ++row) steps = std::max(steps, ranks["steps"].Int(row));
  if (*filters.focus.step < steps) return absl::OkStatus();
  return absl::InvalidArgumentError(fmt::format(
      "--step {}: steps count from 0, and the profile has {}", *filters.focus.step, steps));
}

// The overview is no table: its verdicts come from rules, so it goes the way of `check`.
absl::StatusOr<Exit> ShowOverview(const ShowOptions& options) {
  if (options.format != "table" || options.flags != ShowFlags{.view = options.flags.view}) {
    return absl::InvalidArgumentError(
        "the overview takes no filters or formats\n"
        "  help: for its data, run: proflint check PATH --output overview=FILE.json");
  }
  ASSIGN_OR_RETURN(const Analyst analyst,
                   Analyst::Load({.config_path = options.config, .config_may_load_plugins = false},
                                 options.input));
  ASSIGN_OR_RETURN(const Report report, analyst.Analyse(options.paths));
  PrintDiagnostics(report.advice.diagnostics);
  RETURN_IF_ERROR(WriteStdout(OverviewText(WithHomeHidden(report), Stdout())));
  return ExitOf(report.advice.diagnostics);
}

// People come for what fills the peak. Any filter asks for the view's own rows.
bool WantsPeakOfMemory(const ShowOptions& options) {
  return options.format == "table" &&
         options.flags == ShowFlags{.view = "memory", .top = options.flags.top};
}

std::string PeakOfMemoryText(const TableSource& tables, size_t top) {
  constexpr size_t kLongestBar = 30, kBesideBar = 39;
  Page page(Stdout());
  page.Paragraph("", PeakText(tables) + ".", Ink::kBold);
  page.Gap();
  page.Tables({{KindTable(tables, page.colour() ? "█" : "#",
                          std::min(kLongestBar, page.width() - kBesideBar))}},
              0, true);
  page.Tables({{OwnerTable(tables, top > 0 ? top : SIZE_MAX)}}, 0, true);
  page.Gap();
  page.Paragraph("", "All devices: show memory_owners. Each allocation: show memory --order time.",
                 Ink::kDim);
  return std::move(page).Finish();
}

absl::StatusOr<Exit> RunShow(const ShowOptions& options) {
  const std::string& view = options.flags.view;
  if (view == "overview") return ShowOverview(options);
  const bool for_people = options.format == "table";
  std::vector<std::string> views = EmptyViews().Names();
  views.emplace_back("overview");
  RETURN_IF_ERROR(CheckViewName(view, views));
  ASSIGN_OR_RETURN(const Filters filters, ParseFilters(options.flags, *EmptyViews().Find(view),
                                                       for_people ? kRowsOnAScreen : 0));
  ASSIGN_OR_RETURN(const LoadedRun run,
                   LoadAndWarn(options.paths, options.input, options.config, filters.focus));
  RETURN_IF_ERROR(CheckStep(filters, *run.tables));
  if (WantsPeakOfMemory(options) && run.tables->Find("memory_owners")->rows() > 0) {
    RETURN_IF_ERROR(WriteStdout(PeakOfMemoryText(*run.tables, filters.top)));
    return ExitOf(run.diagnostics);
  }
  ASSIGN_OR_RETURN(const Outline outline, MakeOutline(*run.tables->Find(view), filters));
  RETURN_IF_ERROR(for_people ? WriteStdout(OutlineText(outline, filters, *run.tables, Stdout()))
                             : WriteOutlineRows(outline, filters, options.format, WriteStdout));
  return ExitOf(run.diagnostics);
}

}  // namespace

void AddShowCommand(const Command& root) {
  const auto options = std::make_shared<ShowOptions>();
  ShowFlags& flags = options->flags;
  const Command command = root.Add("show", "Print a view of a profile as a tree or table");
  command.Required(
      "VIEW", flags.view,
      "overview, op, scope, code, graph, kernels, critical, steps, memory; all: query --tables");
  command.Required("PATH", options->paths, "The profile: files, folders, archives or -");
  command.Option("--top", flags.top, "Keep this many rows; 0 keeps all. Default: 30 in a table");
  command.Option("--depth", flags.depth, "Keep this many levels of a tree");
  command.Option("--order", flags.order, "Sort by this column");
  command.Option("--min", flags.minimums, "COLUMN=AMOUNT: hide rows below it, as in time=1%");
  command.Option("--select", flags.select, "The columns to print, with commas between");
  command.Option("--rank", flags.rank, "Only this rank");
  command.Option("--step", flags.step, "Only this step, counted from 0");
  command.Option("--account", flags.account, "Count only operators whose type or device matches");
  command.Option("--start", flags.start, "Start the tree at names that match");
  command.Option("--trim", flags.trim, "Go no deeper than names that match");
  command.Option("--show", flags.show, "Show only names that match");
  command.Option("--hide", flags.hide, "Hide names that match");
  command.Flag("--account-displayed-only", flags.account_displayed_only,
               "Totals count only the rows that pass the filters");
  command.Flag("--libraries", flags.libraries, "In code, also show the frames of libraries");
  command.Choice("--format", options->format, RowWriter::FormatNames(), "Default: table");
  AddConfigOption(command, options->config);
  options->input.AddTo(command);
  command.Footer(
      "A pattern is a regular expression that matches any part of a name.\n\n"
      "Examples:\n"
      "  proflint show op trace.json --order device --top 10\n"
      "  proflint show scope trace.json --account 'conv|mm' --depth 3\n"
      "  proflint show code trace.json --step 2 --min time=1%");
  command.Runs([options] { return RunShow(*options); });
}

}  // namespace proflint::cli
