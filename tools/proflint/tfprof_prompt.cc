#include "tools/proflint/tfprof_prompt.h"

#include <editline/readline.h>
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>
#include <utility>

namespace proflint::cli {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// Empty if there is no place for one.
std::string HistoryPath() {
  const char* state = std::getenv("XDG_STATE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_state = state != nullptr && *state != '\0';
  if (!has_state && home == nullptr) return "";
  const std::string folder =
      (has_state ? std::string(state) : home + std::string("/.local/state")) + "/proflint";
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  return error ? "" : folder + "/tfprof_history";
}

// A backslash stands for itself, since regexes are full of them.
std::vector<std::string> SplitWords(const std::string& line) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (const char c : line) {
    if (quote == '\0' && (c == ' ' || c == '\t' || c == '\r')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      words.back() += c;
    }
  }
  return words;
}

// Empty at the end of the input. Ctrl-C drops what was typed, and asks again.
std::optional<std::string> EditLine() {
  struct sigaction note = {}, before = {};
  note.sa_handler = [](int) { interrupted = 1; };
  sigaction(SIGINT, &note, &before);
  std::unique_ptr<char, decltype(&std::free)> line(nullptr, &std::free);
  do {
    interrupted = 0;
    line.reset(readline("tfprof> "));
    if (line == nullptr) std::puts("");
  } while (line == nullptr && interrupted != 0);
  sigaction(SIGINT, &before, nullptr);
  return line == nullptr ? std::nullopt : std::optional<std::string>(line.get());
}

}  // namespace

Prompt::Prompt() : interactive_(isatty(STDIN_FILENO) == 1) {
  constexpr int kLinesKept = 1000;
  if (!interactive_) return;
  std::setlocale(LC_CTYPE, "");
  history_path_ = HistoryPath();
  using_history();
  stifle_history(kLinesKept);
  if (!history_path_.empty()) read_history(history_path_.c_str());
}

std::optional<std::vector<std::string>> Prompt::Next() const {
  if (!interactive_) {
    std::string line;
    return std::getline(std::cin, line) ? std::optional(SplitWords(line)) : std::nullopt;
  }
  const std::optional<std::string> line = EditLine();
  if (!line) return std::nullopt;
  if (!line->empty()) add_history(line->c_str());
  if (!history_path_.empty()) write_history(history_path_.c_str());
  return SplitWords(*line);
}

}  // namespace proflint::cli
