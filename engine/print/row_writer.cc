#include "engine/print/row_writer.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "absl/strings/str_replace.h"
#include "engine/base/text.h"

namespace proflint {
namespace {

constexpr size_t kRowsInBatch = 4096;

// A spreadsheet may trim spaces and control characters, and reads full-width signs as plain ones.
bool LooksLikeFormula(std::string_view text) {
  static const RE2 formula(R"([\pZ\pC]*[-=+@－＝＋＠])");
  return text.find_first_of("-=+@\xef") != std::string_view::npos &&
         formula.Match({text.data(), text.size()}, 0, text.size(), RE2::ANCHOR_START, nullptr, 0);
}

std::string CsvCell(const Value& value) {
  const auto* text = std::get_if<std::string>(&value);
  if (text == nullptr) return ExactText(value);
  std::string cell;
  // Where the decimal mark is a comma, a spreadsheet starts a cell after each semicolon.
  for (std::string_view rest = *text; !rest.empty();) {
    const std::string_view piece = rest.substr(0, std::min(rest.find(';'), rest.size() - 1) + 1);
    cell.append(LooksLikeFormula(piece) ? "'" : "").append(Printable(piece));
    rest.remove_prefix(piece.size());
  }
  if (!cell.empty() && cell.find_first_of(",\";") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

// A join can give two columns one name, and a JSON reader would then keep only the last.
std::vector<std::string> Distinct(std::vector<std::string> names) {
  std::set<std::string> seen;
  for (std::string& name : names) {
    const std::string given = name;
    for (int copy = 2; !seen.insert(name).second; ++copy) name = fmt::format("{}:{}", given, copy);
  }
  return names;
}

}  // namespace

std::vector<std::string> RowWriter::FormatNames() { return {"table", "csv", "json"}; }

RowWriter::RowWriter(std::string_view format, std::vector<std::string> columns, Output output,
                     std::optional<size_t> width, size_t lines_in_a_cell)
    : format_(format == "csv"    ? Format::kCsv
              : format == "json" ? Format::kJson
                                 : Format::kTable),
      columns_(Distinct(std::move(columns))),
      output_(std::move(output)),
      width_(width),
      lines_in_a_cell_(lines_in_a_cell) {
  if (format_ == Format::kJson) {
    json_.Array();
  } else if (format_ == Format::kCsv) {
    AddCsvLine(std::vector<Value>(columns_.begin(), columns_.end()));
  } else {
    std::vector<std::string> heads;
    heads.reserve(columns_.size());
    for (const std::string& name : columns_) heads.push_back(Printable(name));
    grid_.AddRow(std::move(heads));
  }
}

void RowWriter::AddCsvLine(std::span<const Value> cells) {
  for (size_t place = 0; place < cells.size(); ++place) {
    csv_.append(place == 0 ? "" : ",").append(CsvCell(cells[place]));
  }
  csv_ += '\n';
}

absl::Status RowWriter::Add(std::span<const Value> cells) {
  if (format_ == Format::kJson) {
    json_.Object();
    for (size_t place = 0; place < cells.size(); ++place) json_.Set(columns_[place], cells[place]);
    json_.End();
  } else if (format_ == Format::kCsv) {
    AddCsvLine(cells);
  } else {
    std::vector<std::string> texts;
    for (const Value& cell : cells) {
      if (AsNumber(cell)) grid_.AlignRight(texts.size());
      texts.push_back(std::holds_alternative<std::monostate>(cell) ? "NULL"
                                                                   : Printable(ExactText(cell)));
    }
    grid_.AddRow(std::move(texts));
  }
  return ++rows_ % kRowsInBatch == 0 ? Flush() : absl::OkStatus();
}

absl::Status RowWriter::Finish() {
  if (format_ == Format::kJson) json_.End();
  return Flush();
}

absl::Status RowWriter::Flush() {
  if (format_ == Format::kJson) return output_(json_.Take());
  std::string text;
  text.swap(csv_);
  if (width_) grid_.FitTo(*width_, lines_in_a_cell_);
  for (const std::string& line : grid_.TakeLines()) text.append(line).append("\n");
  return output_(DefuseCiCommands(text));
}

}  // namespace proflint
