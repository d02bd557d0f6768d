#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "engine/advisor/advisor.h"
#include "engine/io/output_file.h"
#include "engine/report/formats.h"
#include "tools/proflint/command.h"
#include "tools/proflint/input_options.h"

// What `check` and `run` share: their flags, their reports and their exit status.
namespace proflint::cli {

struct CheckOptions {
  void AddTo(const Command& command);

  std::vector<std::string> baseline;
  std::string format = "text";
  std::vector<std::string> outputs;
  std::string fail_on = "error";
  AdvisorOptions rules;
  InputOptions input;
};

class Reports {
 public:
  enum class Stream : uint8_t { kStdout, kStderr };

  // Call it before the work. No output may replace one of `profiles`. `--format` goes to `stream`.
  static absl::StatusOr<Reports> Claim(const CheckOptions& options,
                                       std::span<const std::string> profiles, Stream stream);

  // Writes every output that can be written, and prints the errors.
  Exit Deliver(Report report) const;

 private:
  struct Output {
    const ReportFormat* format = nullptr;
    std::optional<OutputFile> file;  // Empty for the stream.
  };

  absl::Status Write(const Report& report, const Output& output) const;
  bool HasTrace() const;

  std::vector<Output> outputs_;
  Stream stream_ = Stream::kStdout;
  std::optional<Severity> fail_on_;
};

}  // namespace proflint::cli
