#include "tests/harness/wait.h"

#include <algorithm>
#include <stdexcept>
#include <string>
#include <thread>

namespace tenure::harness {

void WaitUntil(std::string_view what, const std::function<bool()>& condition,
               std::chrono::nanoseconds bound) {
  constexpr std::chrono::milliseconds kLongestPause{16};
  const auto give_up = std::chrono::steady_clock::now() + bound;
  for (std::chrono::milliseconds pause{1}; !condition();
       pause = std::min(2 * pause, kLongestPause)) {
    if (std::chrono::steady_clock::now() > give_up) {
      throw std::runtime_error("gave up waiting until " + std::string(what));
    }
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace tenure::harness
