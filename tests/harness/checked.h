// Turns a failed system call into the harness's kind of error.
#ifndef TENURE_TESTS_HARNESS_CHECKED_H_
#define TENURE_TESTS_HARNESS_CHECKED_H_

#include <cerrno>
#include <system_error>

namespace tenure::harness {

// Returns `result`, or throws errno's cause if it is negative.
template <typename Result>
Result Checked(Result result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

}  // namespace tenure::harness

#endif  // TENURE_TESTS_HARNESS_CHECKED_H_
