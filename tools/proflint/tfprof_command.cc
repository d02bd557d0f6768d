// `proflint tfprof`: tfprof's own command line and prompt, on the installed library's interface.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <span>

#include "engine/base/status.h"
#include "engine/base/text.h"
#include "engine/print/layout.h"
#include "engine/readers/common/strings.h"
#include "engine/tfprof/options.h"
#include "engine/tfprof/output_files.h"
#include "engine/tfprof/outputs.h"
#include "proflint/tfprof.h"
#include "tools/proflint/commands.h"
#include "tools/proflint/outputs.h"
#include "tools/proflint/terminal.h"
#include "tools/proflint/tfprof_prompt.h"

namespace proflint::cli {
namespace {

using tfprof::Options;
using tfprof::Source;
using Words = std::span<const std::string>;

constexpr std::string_view kHelp = R"(usage: proflint tfprof [COMMAND] --FLAG=VALUE...

tfprof's views and advice, with tfprof's numbers. With no COMMAND it opens a prompt, which takes
COMMAND -OPTION VALUE..., `set` to change the defaults, and an empty line to print them.

Commands:
  scope   nodes by name scope          code     nodes by the Python line that made them
  graph   nodes above their inputs     op       nodes summed by type
  advise  tfprof's advisor             help     this text

Inputs, in binary or text:
  --graph_path=FILE          a GraphDef, MetaGraphDef or SavedModel
  --run_meta_path=FILE,...   a RunMetadata for each of the steps 0, 1, ...
  --op_log_path=FILE         custom types, float ops and Python stacks
  --derive_op_log            without one: take float ops and trainable variables from the graph
  --checkpoint_path=PREFIX   for --select=tensor_value
  --profile_path=FILE        tfprof's own file, in place of the first three
  --write_profile=FILE       save the inputs as such a file

Options:
  --max_depth=10
  --min_bytes=0  --min_peak_bytes=0  --min_residual_bytes=0  --min_output_bytes=0
  --min_micros=0  --min_accelerator_micros=0  --min_cpu_micros=0
  --min_params=0  --min_float_ops=0  --min_occurrence=0
  --step=-1                  one step, or -1 for the mean
  --order_by=name            or occurrence, or a NUMBER
  --select=micros            a list of NUMBERs, device, op_types, occurrence, input_shapes
                             and tensor_value
  --account_type_regexes=.*  count nodes that have such an op, device or custom type
  --start_name_regexes=.*    --trim_name_regexes=    where the display starts and stops
  --show_name_regexes=.*     --hide_name_regexes=
  --account_displayed_op_only=false
  --output=stdout            or json, none, file:outfile=F, timeline:outfile=F, pprof:outfile=F
  --advisor_options=FILE     an AdvisorOptionsProto: the checkers to run, and their options

A NUMBER is bytes, peak_bytes, residual_bytes, output_bytes, micros, accelerator_micros, cpu_micros,
params or float_ops.

Example:
  proflint tfprof op --graph_path=graph.pbtxt --run_meta_path=run_meta --order_by=micros
)";

constexpr char kAdvisorOptions[] = "advisor_options";
constexpr char kDeriveOpLog[] = "derive_op_log";

// One command, from the command line or the prompt.
struct Request {
  std::string command;
  Options options;
  std::map<std::string, std::string> flags;  // Those that are not options.
};

absl::Status Unknown(std::string_view what, const std::string& word, Words known) {
  const std::string nearest = NearestName(word, known);
  return absl::InvalidArgumentError(fmt::format(
      "there is no {} \"{}\"; {}", what, Printable(word),
      nearest.empty() ? "`help` lists them" : fmt::format("did you mean \"{}\"?", nearest)));
}

std::vector<std::string> Commands() {
  return {"scope", "graph", "code", "op", "advise", "set", "help"};
}

bool IsCommand(const std::string& word) { return std::ranges::count(Commands(), word) > 0; }

// Takes -name value, --name value and --name=value. `request` holds the defaults, and a key for
// each flag that may be given.
absl::Status Parse(Words words, Request& request) {
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (word == "--help" || word == "-h") {
      request.command = "help";
      break;
    }
    if (!word.starts_with('-')) {
      if (!request.command.empty()) {
        return absl::InvalidArgumentError(
            fmt::format("\"{}\" is not a flag; files are given as --graph_path=FILE and so on",
                        Printable(word)));
      }
      if (!IsCommand(word)) return Unknown("command", word, Commands());
      request.command = word;
      continue;
    }
    const size_t start = word.starts_with("--") ? 2 : 1, equals = word.find('=');
    const std::string name = word.substr(start, equals - start);
    std::vector<std::string> known = tfprof::OptionNames();
    for (const auto& [flag, value] : request.flags) known.push_back(flag);
    if (std::ranges::count(known, name) == 0) return Unknown("option", name, known);

    const bool has_next = at + 1 < words.size();
    std::string value = "true";
    if (equals != std::string::npos) {
      value = word.substr(equals + 1);
    } else if (name != kDeriveOpLog && !tfprof::IsSwitch(name)) {
      if (!has_next) return absl::InvalidArgumentError(fmt::format("{} needs a value", word));
      value = words[++at];
    } else if (has_next && !words[at + 1].starts_with('-') && !IsCommand(words[at + 1])) {
      value = words[++at];
    }
    if (request.flags.contains(name)) {
      request.flags[name] = value;
    } else {
      RETURN_IF_ERROR(tfprof::SetOption(request.options, name, value));
    }
  }
  return tfprof::Validate(request.options);
}

class Session {
 public:
  // The library reports failure by throwing. Its warnings may say what led there.
  absl::Status Attempt(absl::Status (Session::*work)(const Request&), const Request& request) {
    try {
      return (this->*work)(request);
    } catch (const tfprof::Error& error) {
      RETURN_IF_ERROR(Print(""));
      return absl::InvalidArgumentError(error.what());
    }
  }

  absl::Status Load(const Request& request) {
    const std::string &graph = request.flags.at("graph_path"),
                      &steps = request.flags.at("run_meta_path");
    const std::string& profile = request.flags.at("profile_path");
    if (profile.empty() == (graph.empty() && steps.empty())) {
      return absl::InvalidArgumentError(
          "give either --profile_path, or --graph_path and/or --run_meta_path; see --help");
    }
    for (const std::string_view path : SplitOn(steps, ",")) inputs_.emplace_back(path);
    for (const char* flag : {"graph_path", "op_log_path", "profile_path", kAdvisorOptions}) {
      inputs_.push_back(request.flags.at(flag));
    }
    inputs_ = InputsOf(inputs_, {});
    RETURN_IF_ERROR(CheckIsNoInput(request.flags.at("write_profile"), inputs_));
    ASSIGN_OR_RETURN(const std::optional<OutputFile> file, Claim(request));
    if (file) RETURN_IF_ERROR(file->CheckApartFrom(request.flags.at("write_profile")));
    ASSIGN_OR_RETURN(const bool derives,
                     tfprof::ParseSwitch(kDeriveOpLog, request.flags.at(kDeriveOpLog)));
    if (!profile.empty()) stats_.AddProfile(Source::File(profile));
    if (!graph.empty()) stats_.AddGraph(Source::File(graph));
    if (const std::string& path = request.flags.at("op_log_path"); !path.empty()) {
      stats_.AddOpLog(Source::File(path));
    }
    if (const std::string& path = request.flags.at("checkpoint_path"); !path.empty()) {
      stats_.SetCheckpoint(path);
    }
    int64_t step = 0;
    for (const std::string_view path : SplitOn(steps, ",")) {
      stats_.AddRunMetadata(step++, Source::File(std::string(path)));
    }
    if (derives) stats_.DeriveOpLog();
    if (const std::string& path = request.flags.at("write_profile"); !path.empty()) {
      stats_.WriteProfile(path);
    }
    return absl::OkStatus();
  }

  absl::Status Run(const Request& request) {
    if (request.command == "help") return WriteStdout(kHelp);
    if (request.command == "advise") return Advise(request);
    const std::optional<tfprof::View> view = tfprof::ParseView(request.command);
    // The library knows only the inputs that it has read.
    if (view) RETURN_IF_ERROR(Claim(request).status());
    return Print(view ? stats_.Render(*view, request.options)
                      : tfprof::DescribeOptions(request.options));
  }

  // A mistake at a terminal only needs another try; one in a script fails it.
  Exit Converse(Request defaults) {
    std::erase_if(defaults.flags, [](const auto& flag) { return flag.first != kAdvisorOptions; });
    const Prompt prompt;
    Exit exit = Exit::kPassed;
    while (const std::optional<std::vector<std::string>> words = prompt.Next()) {
      if (words->size() == 1 && (words->front() == "exit" || words->front() == "quit")) break;
      Request request = defaults;
      absl::Status status = Parse(*words, request);
      if (status.ok()) status = Attempt(&Session::Run, request);
      if (status.ok() && request.command == "set") defaults = {"", request.options, request.flags};
      if (status.ok()) continue;
      PrintError(std::string(status.message()));
      if (!prompt.interactive()) exit = Exit::kFailed;
    }
    return exit;
  }

  // Warnings go to standard error, unless the text itself has them.
  absl::Status Print(std::string_view text) {
    for (std::string& warning : stats_.TakeWarnings()) {
      if (!text.starts_with("warning: " + warning)) {
        PrintDiagnostics({{{Severity::kWarning, std::move(warning)}}});
      }
    }
    return WriteStdout(DefuseCiCommands(text));
  }

 private:
  absl::StatusOr<std::optional<OutputFile>> Claim(const Request& request) const {
    ASSIGN_OR_RETURN(const tfprof::Output output, tfprof::ParseOutput(request.options.output));
    return tfprof::ClaimOutput(output, inputs_);
  }

  absl::Status Advise(const Request& request) {
    using Kind = tfprof::Output::Kind;
    ASSIGN_OR_RETURN(const tfprof::Output output, tfprof::ParseOutput(request.options.output));
    if (output.kind == Kind::kTimeline || output.kind == Kind::kPprof) {
      return absl::InvalidArgumentError("advise has no timeline or pprof output");
    }
    ASSIGN_OR_RETURN(const std::optional<OutputFile> file, Claim(request));
    const std::string& path = request.flags.at(kAdvisorOptions);
    const tfprof::Reports reports =
        stats_.Advise(path.empty() ? tfprof::AdviceOptions()
                                   : tfprof::Stats::ReadAdviceOptions(Source::File(path)));
    if (output.kind == Kind::kJson) return Print(tfprof::JsonOutput(reports));
    const std::string text = tfprof::TextOutput(reports);
    if (file) RETURN_IF_ERROR(file->Write(text));
    return Print(output.kind == Kind::kStdout ? text : "");
  }

  tfprof::Stats stats_;
  std::vector<std::string> inputs_;
};

absl::StatusOr<Exit> RunTfprof(const std::vector<std::string>& arguments) {
  Request request;
  for (const char* flag : {"graph_path", "run_meta_path", "op_log_path", "checkpoint_path",
                           "profile_path", "write_profile", kAdvisorOptions, "dump_to_file"}) {
    request.flags[flag];
  }
  request.flags[kDeriveOpLog] = "false";
  RETURN_IF_ERROR(Parse(arguments, request));
  // tfprof's older name for file output.
  if (const std::string& path = request.flags["dump_to_file"]; !path.empty()) {
    request.options.output = "file:outfile=" + path;
  }
  Session session;
  if (request.command != "help") RETURN_IF_ERROR(session.Attempt(&Session::Load, request));
  if (!request.command.empty()) {
    RETURN_IF_ERROR(session.Attempt(&Session::Run, request));
    return Exit::kPassed;
  }
  RETURN_IF_ERROR(session.Print(""));
  return request.flags["write_profile"].empty() ? session.Converse(request) : Exit::kPassed;
}

}  // namespace

void AddTfprofCommand(const Command& root) {
  root.Add("tfprof", "tfprof's own command line and prompt, with its numbers").RunsRaw(RunTfprof);
}

}  // namespace proflint::cli
