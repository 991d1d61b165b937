// Durations and times, between std::chrono and Protobuf.
#ifndef TENURE_PROTO_TIME_H_
#define TENURE_PROTO_TIME_H_

#include <google/protobuf/duration.pb.h>
#include <google/protobuf/timestamp.pb.h>

#include <chrono>
#include <cstdint>

namespace tenure {

// `duration` must be within kMaxDuration, as validation makes sure.
inline std::chrono::nanoseconds FromProto(const google::protobuf::Duration& duration) {
  return std::chrono::seconds(duration.seconds()) + std::chrono::nanoseconds(duration.nanos());
}

inline std::chrono::system_clock::time_point FromProto(const google::protobuf::Timestamp& time) {
  return std::chrono::system_clock::time_point(std::chrono::seconds(time.seconds()) +
                                               std::chrono::nanoseconds(time.nanos()));
}

inline void ToProto(std::chrono::nanoseconds duration, google::protobuf::Duration* out) {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(duration);
  out->set_seconds(seconds.count());
  out->set_nanos(static_cast<int32_t>((duration - seconds).count()));
}

inline void ToProto(std::chrono::system_clock::time_point time, google::protobuf::Timestamp* out) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  out->set_seconds(seconds.time_since_epoch().count());
  out->set_nanos(static_cast<int32_t>(std::chrono::nanoseconds(time - seconds).count()));
}

}  // namespace tenure

#endif  // TENURE_PROTO_TIME_H_
