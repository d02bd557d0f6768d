#pragma once

#include <string>
#include <string_view>

// Text that renders as itself in HTML, XML and Markdown. It must already be Printable, but for
// line breaks.
namespace proflint {

// For an element's content or a quoted attribute, in HTML too.
std::string EscapeXml(const std::string& text);

// No emphasis, link, tag or table cell can start in the result.
std::string EscapeMarkdown(std::string_view text);
// For escaped text at the start of a line, where more characters have a meaning.
std::string AtLineStart(std::string escaped);
// A fenced block that no backquote in `code` can end, and a blank line.
std::string MarkdownFence(std::string_view code, std::string_view language);
// Paragraphs, each line of which `escape` is applied to, and a fenced block for each run of
// indented lines. Each ends with a blank line. `text` need not be Printable.
std::string MarkdownBlocks(std::string_view text, std::string (*escape)(std::string_view));

}  // namespace proflint
