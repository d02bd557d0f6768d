#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/model/report.h"

namespace proflint {

// Where a report goes.
struct Destination {
  std::string path;  // Empty for stdout. Its suffix picks a message's encoding.
  bool colour = false;
  int columns = 100;
};

class ReportFormat {
 public:
  using Renderer = absl::StatusOr<std::string> (*)(const Report&, const Destination&);
  constexpr ReportFormat(std::string_view name, Renderer renderer)
      : name(name), renderer_(renderer) {}

  // The result names no home folder.
  absl::StatusOr<std::string> Render(const Report& report, const Destination& destination) const;

  std::string_view name;

 private:
  Renderer renderer_;
};

std::span<const ReportFormat> ReportFormats();

}  // namespace proflint
