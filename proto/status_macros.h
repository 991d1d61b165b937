// Early return on an error, which Abseil's open-source release has no macro for.
#ifndef TENURE_PROTO_STATUS_MACROS_H_
#define TENURE_PROTO_STATUS_MACROS_H_

#include <absl/status/status.h>

#include <utility>

#define TENURE_RETURN_IF_ERROR(expression)                                                    \
  do {                                                                                        \
    if (absl::Status tenure_status = (expression); !tenure_status.ok()) return tenure_status; \
  } while (false)

// `target` may declare a variable. `expression` is an absl::StatusOr.
#define TENURE_ASSIGN_OR_RETURN(target, expression) \
  TENURE_ASSIGN_THROUGH(TENURE_JOIN(tenure_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration can't stand in parentheses.
#define TENURE_ASSIGN_THROUGH(result, target, expression) \
  auto result = (expression);                             \
  if (!result.ok()) return result.status();               \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)
#define TENURE_JOIN(a, b) TENURE_JOIN_EXPANDED(a, b)
#define TENURE_JOIN_EXPANDED(a, b) a##b

#endif  // TENURE_PROTO_STATUS_MACROS_H_
