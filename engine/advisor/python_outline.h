#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace proflint {

// Where the statements, functions and classes of a Python file lie. Lines count from 1.
class PythonOutline {
 public:
  struct Definition {
    std::string name;
    int first = 0;  // Of its first decorator, which is the line that Python gives a function.
    int head = 0;   // Of `def` or `class`.
    int last = 0;
  };

  // Takes any text.
  explicit PythonOutline(std::span<const std::string> lines);

  std::vector<Definition> Named(std::string_view name) const;
  bool IsInDefinition(int line) const;
  // The code of the statement that covers this line, without strings and comments; or empty.
  std::string_view StatementAt(int line) const;

 private:
  struct Statement {
    int first = 0, last = 0;
    size_t indent = 0;
    std::string code;
  };

  void FindStatements(std::span<const std::string> lines);
  void FindDefinitions();

  std::vector<Statement> statements_;
  std::vector<Definition> definitions_;
};

}  // namespace proflint
