// The broker's side of work.proto: hellos, reports, and workers that leave or fall silent.
#ifndef TENURE_BROKER_CORE_WORKER_PROTOCOL_H_
#define TENURE_BROKER_CORE_WORKER_PROTOCOL_H_

#include <span>

#include "broker/core/completion.h"
#include "broker/core/lifecycle.h"
#include "broker/core/session_table.h"
#include "broker/core/state.h"
#include "tenure/v1/work.pb.h"

namespace tenure::broker {

class WorkerProtocol {
 public:
  WorkerProtocol(State& state, SessionTable& sessions, Lifecycle& lifecycle, Completion& completion)
      : state_(state), sessions_(sessions), lifecycle_(lifecycle), completion_(completion) {}

  // Takes a valid request, and may take the results out of it. A session begins with a Hello and a
  // new ID, and ends with a notice that closes it. No input of its follow-ups may be missing.
  void Receive(SessionId id, const std::shared_ptr<v1::WorkRequest>& request,
               const Prereads& prereads);

  // Renews the worker's leases, and says whether it still had them.
  bool Renew(SessionId id);

  // The stream has ended. The worker keeps its leases until it returns or they expire.
  void Disconnect(SessionId id, absl::Status status = absl::OkStatus());

  // Requeues, at no charge, those of the grants that are still current. They never left the broker.
  void ReturnUnsent(std::span<const Grant> grants);

  void ExpireSilentWorkers();

 private:
  Session* Greet(SessionId id, const v1::Hello& hello);
  void Resume(Session& session, const v1::Hello& hello);
  void TakeReports(Session& session, const std::shared_ptr<v1::WorkRequest>& request,
                   const Prereads& prereads);
  void Dismiss(Worker& worker, const AttemptEnd& end, absl::Status status);

  State& state_;
  SessionTable& sessions_;
  Lifecycle& lifecycle_;
  Completion& completion_;
  Uptime next_expiry_check_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_WORKER_PROTOCOL_H_
