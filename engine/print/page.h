#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "engine/print/destination.h"
#include "engine/print/layout.h"

namespace proflint {

// Paragraphs and tables for a terminal or a log, in lines of one width, with or without colour.
class Page {
 public:
  explicit Page(const Destination& destination);

  size_t width() const { return width_; }
  bool colour() const { return colour_; }
  std::string In(Ink ink, std::string_view text) const { return Paint(text, ink, colour_); }

  // `line` must already be Printable. The others make their text so.
  void Line(std::string_view line);
  // One blank line, however often it is asked for.
  void Gap();
  // Wraps `text`, with `lead` before its first line and the others hanging under that.
  void Paragraph(const std::string& lead, std::string_view text, Ink ink = Ink::kPlain);
  void Heading(std::string_view text);
  // In the same columns. Heads are dim, and the widest cells wrap or are abridged.
  void Tables(std::span<const TextTable> tables, size_t indent, bool gaps);

  std::string Finish() &&;

 private:
  bool colour_;
  size_t width_;
  std::string text_;
};

}  // namespace proflint
