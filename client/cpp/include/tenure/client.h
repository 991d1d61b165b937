// Submits tasks, and fetches their results.
//
//   tenure::Client client;
//   tenure::Task task = client.Submit("resize", image, {.timeout = 30s});  // Returns at once.
//   absl::StatusOr<std::string> thumb = task.Result();
#ifndef TENURE_CLIENT_H_
#define TENURE_CLIENT_H_

#include <absl/status/status.h>
#include <absl/status/statusor.h>

#include <chrono>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

#include "tenure/connection.h"
#include "tenure/group.h"
#include "tenure/options.h"
#include "tenure/scope.h"
#include "tenure/task.h"
#include "tenure/task_info.h"
#include "tenure/watch.h"

namespace tenure {

struct ClientOptions {
  Connection connection;
  // How long a submit, lookup or cancel keeps trying. At most 5 minutes. Too short, and a restart
  // of the broker fails calls that would have been ridden out.
  Duration give_up_after = std::chrono::seconds(10);
  // Until a broker has been reached once, calls give up after this instead, since the address is
  // probably wrong. Raise it if the broker may start after the client.
  Duration connect_timeout = std::chrono::seconds(2);
  // How long a submit may wait for room, under a cap or in a broker that is short of memory or
  // disk, before it is refused. The time starts again whenever one of this client's submits gets
  // in, and later ones wait behind it. 0 means not at all, and unset a little under
  // `give_up_after`. At most 5 minutes; if it is longer than `give_up_after`, submits keep trying
  // that long in an outage too.
  std::optional<Duration> wait_for_room;
  // Hears of failed submits that nobody looked at.
  LogFunction log;
};

struct LookupOptions {
  // How long to wait for the task to end. After that it is returned as it is.
  Duration wait{0};
  bool include_payload = false;
  bool omit_result = false;
};

// Safe on any thread; share one, as its submits then share messages. It connects on first use, and
// reconnects by itself. Errors are those listed at Task; bad options make every call fail with
// INVALID_ARGUMENT. Submit, SubmitBatch, CreateGroup and Map are in Scope.
class Client final : public Scope {
 public:
  explicit Client(const ClientOptions& options = {});
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // Flushes, logs any failed submit that nobody saw, and fails the waits that remain.
  ~Client();

  // Waits until every earlier submit is durable or has failed. If any has failed since the last
  // Flush, returns the first error, with their number.
  absl::Status Flush();

  // The future of a task that was submitted earlier, by any process. Asks the broker nothing yet.
  Task Attach(std::string_view task_id);

  // The handle of a group that was created earlier, by any process. Asks the broker nothing yet.
  Group AttachGroup(std::string_view name);

  // Returns once the watch has begun, so it sees whatever happens afterwards. From then on it
  // reconnects by itself, however long that takes, and ends with an error if the client is
  // destroyed.
  //   NOT_FOUND     There is no such task or group.
  //   OUT_OF_RANGE  The cursor is older than the events that the broker keeps.
  absl::StatusOr<Subscription> Watch(const WatchOptions& options, Observer observer);

  // The task's state and history.
  absl::StatusOr<TaskInfo> Lookup(std::string_view task_id, const LookupOptions& options = {});

  // Ends the task as cancelled and signals its handler, unless it has ended already. Returns the
  // task in its final state, without its result.
  absl::StatusOr<TaskInfo> Cancel(std::string_view task_id);

  // Submits a task that lives only while this call waits, and returns it once it has ended. A
  // request on `stop` cancels the task, and so does this process's death, after 10 s.
  // `options.deadline` bounds the call too: DEADLINE_EXCEEDED means that it passed with no broker
  // in reach to say how the task ended.
  absl::StatusOr<TaskInfo> Run(std::string_view queue, std::string_view payload,
                               const TaskOptions& options = {}, const std::stop_token& stop = {});

  // OK if a broker answers that it is serving, and otherwise UNAVAILABLE.
  absl::Status Health();

  const std::shared_ptr<sdk::Origin>& origin() const override { return origin_; }

 private:
  const std::shared_ptr<sdk::Origin> origin_;
};

}  // namespace tenure

#endif  // TENURE_CLIENT_H_
