#pragma once

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

// A status message is shown to the user as it is: it names the file, the cause and the next move.

#define RETURN_IF_ERROR(expression)                           \
  do {                                                        \
    if (absl::Status status_ = (expression); !status_.ok()) { \
      return status_;                                         \
    }                                                         \
  } while (false)

#define PROFLINT_JOIN_TOKENS(a, b) a##b
#define PROFLINT_JOIN(a, b) PROFLINT_JOIN_TOKENS(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define PROFLINT_ASSIGN_OR_RETURN(result, target, ...) \
  auto result = (__VA_ARGS__);                         \
  if (!result.ok()) return std::move(result).status(); \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define ASSIGN_OR_RETURN(target, ...) \
  PROFLINT_ASSIGN_OR_RETURN(PROFLINT_JOIN(result_, __LINE__), target, __VA_ARGS__)
