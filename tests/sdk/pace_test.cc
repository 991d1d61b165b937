#include "worker/pace.h"

#include <gtest/gtest.h>

namespace tenure::sdk {
namespace {

using namespace std::chrono_literals;

Pace PaceAfter(int tasks, Duration each, int slots) {
  Pace pace(slots);
  for (int i = 0; i < tasks; ++i) pace.Record(each);
  return pace;
}

TEST(PaceTest, PrefetchIsAFewMillisecondsOfWork) {
  EXPECT_EQ(Pace(8).prefetch(), 0);
  EXPECT_EQ(PaceAfter(100, 1s, 8).prefetch(), 0);
  EXPECT_EQ(PaceAfter(1000, 1ms, 8).prefetch(), 40);
  EXPECT_EQ(PaceAfter(100'000, 100ns, 1).prefetch(), 8192);
}

TEST(PaceTest, OneQuickTaskFetchesOnlyAFew) { EXPECT_EQ(PaceAfter(1, 100ns, 8).prefetch(), 4); }

TEST(PaceTest, OnePauseOnlyHalvesThePrefetchAndAHandBackEndsIt) {
  Pace pace = PaceAfter(100'000, 100ns, 1);
  ASSERT_TRUE(pace.quick());
  pace.Record(50ms);
  EXPECT_FALSE(pace.quick());
  EXPECT_EQ(pace.prefetch(), 4096);
  pace.NoteHandBack();
  EXPECT_EQ(pace.prefetch(), 0);
}

}  // namespace
}  // namespace tenure::sdk
