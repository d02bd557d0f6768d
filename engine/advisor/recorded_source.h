#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/advisor/python_outline.h"
#include "engine/io/source_file.h"
#include "engine/model/finding.h"
#include "engine/model/table.h"

namespace proflint {

// A file in the working folder, held against the functions that a profile recorded under its name.
class RecordedSource {
 public:
  // A function as the profile recorded it, and its line or 0.
  using Landmark = std::pair<std::string, int>;

  enum class Fit : uint8_t {
    kPossible,  // Nothing speaks for it or against it.
    kThere,
    kDefined,  // It has no recorded line.
    kMoved,
    kMissing,
  };

  RecordedSource(SourceFile file, const std::set<Landmark>& landmarks);

  const SourceFile& file() const { return file_; }
  std::vector<PythonOutline::Definition> DefinitionsOf(std::string_view function) const;
  Fit FitOf(const Landmark& landmark) const;
  int Count(Fit fit) const { return fits_.contains(fit) ? fits_.at(fit) : 0; }
  // Something besides its name speaks for the file. Many projects have a train.py with a `main`.
  bool IsPlausible() const;
  // Little speaks against the file, and nothing against this place in it.
  bool MayHold(const Location& at) const;

 private:
  int Found() const { return Count(Fit::kThere) + Count(Fit::kDefined) + Count(Fit::kMoved); }

  SourceFile file_;
  PythonOutline outline_;
  std::map<Fit, int> fits_;
};

// The sources of these places, by their recorded files. Each is the file that fits best, and there
// is none if another fits as well. If none is plausible, it is the one that the path leads to.
std::map<std::string, RecordedSource> FindSources(const std::vector<Location>& places,
                                                  const TableSource& tables);

}  // namespace proflint
