// Waiting for an event. Like the rest of the harness this reports failure by throwing, which fails
// a test or ends a benchmark, and unwinds the processes that it started.
#ifndef TENURE_TESTS_HARNESS_WAIT_H_
#define TENURE_TESTS_HARNESS_WAIT_H_

#include <chrono>
#include <functional>
#include <string_view>

namespace tenure::harness {

// Far longer than anything should take on a loaded machine. Only a failing test waits it out.
inline constexpr std::chrono::seconds kPatience{60};

// Polls `condition` until it holds. After `bound`, throws an error that names `what`.
void WaitUntil(std::string_view what, const std::function<bool()>& condition,
               std::chrono::nanoseconds bound = kPatience);

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_WAIT_H_
