// Every limit and default of the protocol. docs/limits.md and the comments in the protos repeat
// them for users.
#ifndef TENURE_PROTO_LIMITS_H_
#define TENURE_PROTO_LIMITS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tenure {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

inline constexpr std::string_view kDefaultAddress = "127.0.0.1:7470";
inline constexpr std::string_view kDefaultNamespace = "default";
inline constexpr size_t kMaxNamespaces = 1000;

// One task.
inline constexpr size_t kMaxPayloadBytes = 16 * kMiB;
inline constexpr size_t kMaxResultBytes = 16 * kMiB;
inline constexpr size_t kMaxErrorBytes = 16 * kKiB;
inline constexpr size_t kMaxNameBytes = 200;
inline constexpr size_t kMaxKeyBytes = 512;  // Of idempotency, fairness, a limit or a mailbox.
inline constexpr size_t kMaxHeaders = 64;
inline constexpr size_t kMaxHeaderBytes = 16 * kKiB;
inline constexpr size_t kMaxAttemptsShown = 100;
inline constexpr std::chrono::hours kMaxDuration{100 * 365 * 24};

// What ties tasks together.
inline constexpr size_t kMaxLimitsPerTask = 8;
inline constexpr size_t kMaxInputs = 10'000;
inline constexpr size_t kMaxInputBytesPerLease = 16 * kMiB;
inline constexpr size_t kMaxFollowUpBytes = 16 * kMiB;
inline constexpr size_t kMaxMailboxStateBytes = 1 * kMiB;
inline constexpr size_t kMaxGroupDepth = 64;
inline constexpr size_t kMaxCompleteGroups = 100'000;

// Progress.
inline constexpr size_t kMaxProgressMessageBytes = 1 * kKiB;
inline constexpr size_t kMaxLogTailBytes = 16 * kKiB;
inline constexpr std::chrono::milliseconds kMinProgressInterval{100};

// Settings and lists.
inline constexpr size_t kMaxSettings = 100'000;
inline constexpr size_t kMaxScheduledTaskBytes = 256 * kKiB;
inline constexpr std::chrono::milliseconds kMinScheduleInterval{100};
inline constexpr size_t kMaxListed = 1000;
inline constexpr size_t kDefaultTasksListed = 100;

// Retries.
inline constexpr uint32_t kDefaultMaxAttempts = 5;
inline constexpr uint32_t kMaxAttempts = 1000;
inline constexpr uint32_t kDefaultMaxLostLeases = 5;
inline constexpr uint32_t kMaxLostLeases = 100;
inline constexpr std::chrono::seconds kDefaultInitialWait{1};
inline constexpr std::chrono::hours kDefaultMaxWait{1};

// Messages. The largest holds a payload, a result and a history; senders aim far lower.
inline constexpr size_t kMaxMessageBytes = 40 * kMiB;
inline constexpr size_t kTargetMessageBytes = 1 * kMiB;
inline constexpr size_t kMaxBatchBytes = 32 * kMiB;
inline constexpr size_t kMaxItemsPerMessage = 100'000;
inline constexpr size_t kMaxAwaitedTasks = 1'000'000;

// Producers. One must stop resending well before the broker forgets it.
inline constexpr size_t kMaxUnansweredRequests = 64;
inline constexpr size_t kMaxUnansweredBytes = 32 * kMiB;
inline constexpr std::chrono::minutes kMaxSubmitWait{5};
inline constexpr std::chrono::minutes kProducerIdleTime{10};

// Workers.
inline constexpr std::chrono::seconds kDefaultLeasePeriod{10};
inline constexpr std::chrono::milliseconds kMinLeasePeriod{100};
inline constexpr std::chrono::hours kMaxLeasePeriod{1};
inline constexpr size_t kMaxQueuesPerWorker = 10'000;
inline constexpr uint32_t kMaxSlots = 10'000;
inline constexpr uint32_t kMaxPrefetchTasks = 50'000;

// Connections. A client pings at the first interval, and the broker allows the second.
inline constexpr std::chrono::seconds kKeepaliveInterval{10};
inline constexpr std::chrono::seconds kMinKeepaliveInterval{5};

}  // namespace tenure

#endif  // TENURE_PROTO_LIMITS_H_
