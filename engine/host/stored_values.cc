#include "engine/host/stored_values.h"

#include <algorithm>

#include "engine/base/text.h"

namespace proflint {

stored::Severity Store(Severity severity) { return static_cast<stored::Severity>(severity); }

Severity Restore(stored::Severity severity) {
  return static_cast<Severity>(std::clamp(severity, stored::NOTE, stored::ERROR));
}

void Store(const Row& row, stored::Row& to) {
  for (const Field& field : row) {
    stored::Field& out = *to.add_fields();
    out.set_name(field.name);
    if (const auto* integer = std::get_if<int64_t>(&field.value)) out.set_integer(*integer);
    if (const auto* real = std::get_if<double>(&field.value)) out.set_real(*real);
    if (const auto* text = std::get_if<std::string>(&field.value)) out.set_text(*text);
  }
}

Row Restore(const stored::Row& from) {
  Row row;
  for (const stored::Field& field : from.fields()) {
    Value& value = row.emplace_back(Field{ToValidUtf8(field.name())}).value;
    if (field.has_integer()) value = field.integer();
    if (field.has_real()) value = field.real();
    if (field.has_text()) value = ToValidUtf8(field.text());
  }
  return row;
}

void Store(const Location& location, stored::Location& to) {
  to.set_file(location.file);
  to.set_line(location.line);
  to.set_function(location.function);
}

Location Restore(const stored::Location& from) {
  return {ToValidUtf8(from.file()), from.line(), ToValidUtf8(from.function())};
}

}  // namespace proflint
