#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/model/report.h"
#include "engine/print/destination.h"

namespace proflint {

// Takes an output piece by piece.
using Sink = std::function<absl::Status(std::string_view text)>;

class ReportFormat {
 public:
  using Renderer = absl::StatusOr<std::string> (*)(const Report&, const Destination&);
  constexpr ReportFormat(std::string_view name, Renderer renderer)
      : name(name), renderer_(renderer) {}
  // For an output that is too large to hold.
  using Streamer = absl::Status (*)(const Report&, const Sink&);
  constexpr ReportFormat(std::string_view name, Streamer streamer)
      : name(name), streamer_(streamer) {}

  // The result names no home folder.
  absl::Status Write(const Report& report, const Destination& destination, const Sink& sink) const;
  absl::StatusOr<std::string> Render(const Report& report, const Destination& destination) const;

  std::string_view name;

 private:
  Renderer renderer_ = nullptr;
  Streamer streamer_ = nullptr;
};

std::span<const ReportFormat> ReportFormats();

}  // namespace proflint
