#pragma once

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "engine/model/report.h"
#include "engine/print/destination.h"

namespace proflint {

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
