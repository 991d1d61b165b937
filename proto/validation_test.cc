#include "proto/validation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/testing/text_proto.h"
#include "proto/limits.h"
#include "proto/text.h"

namespace tenure {
namespace {

TEST(Validation, NamesWhatIsWrongWithATask) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"", "queue name is empty"},
           {R"(queue: 'a\033[2J')", R"(queue name "a\x1b[2J" may hold only)"},
           {"queue: 'q' options { delay { seconds: -1 } }", "delay is negative"},
           {"queue: 'q' options { deadline { seconds: 9223372036854775807 } }", "100 years"},
           {"queue: 'q' options { timeout {} }", "timeout must be above zero"},
           {"queue: 'q' options { retry { max_attempts: 1001 } }", "over the limit of 1000"},
           {"queue: 'q' options { retry { backoff: 9 } }", "backoff 9 is not a known kind"},
           {"queue: 'q' options { at_most_once: true retry { max_attempts: 2 } }", "at-most-once"},
           {"queue: 'q' headers { name: 'a' } headers { name: 'a' }", "given twice"},
           {R"(queue: 'q' idempotency_key: '\377')", "not valid UTF-8"},
       }) {
    EXPECT_THAT(Validate(FromText<v1::NewTask>(text)).ToString(), ::testing::HasSubstr(error));
  }
}

TEST(Validation, TakesAPayloadAtTheLimitAndNoMore) {
  auto task = FromText<v1::NewTask>("queue: 'my.app:jobs/resize_2-x'");
  task.mutable_payload()->resize(kMaxPayloadBytes);
  EXPECT_TRUE(Validate(task).ok());
  task.mutable_payload()->push_back(0);
  EXPECT_EQ(Validate(task).message(),
            "payload of 16777217 bytes is over the limit of 16777216 bytes");
}

TEST(ErrorTexts, BecomeValidUtf8) {
  EXPECT_EQ(ErrorText("caf\xc3\xa9"), "caf\xc3\xa9");
  EXPECT_EQ(ErrorText("a\xff-b"), "a?-b");
  EXPECT_EQ(ErrorText("cut short \xf0\x9f"), "cut short ?");
}

TEST(ErrorTexts, KeepTheirEndsWhenOverTheLimit) {
  std::string text = "first ";
  while (text.size() <= kMaxErrorBytes) text += "\xe2\x82\xac";
  text += " last";
  const std::string cut = ErrorText(text);
  EXPECT_LE(cut.size(), kMaxErrorBytes);
  EXPECT_TRUE(IsUtf8(cut) && cut.starts_with("first ") && cut.ends_with(" last"));
  EXPECT_THAT(
      cut, ::testing::HasSubstr(std::to_string(text.size()) + " bytes cut to the limit of 16384"));
  EXPECT_EQ(ErrorText(cut), cut);
}

}  // namespace
}  // namespace tenure
