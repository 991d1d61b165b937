#include "broker/core/worker_protocol.h"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>
#include <absl/time/time.h>

#include "proto/limits.h"

namespace tenure::broker {
namespace {

AttemptEnd NotStarted() { return {v1::ATTEMPT_OUTCOME_NOT_STARTED}; }

}  // namespace

void WorkerProtocol::Receive(SessionId id, const std::shared_ptr<v1::WorkRequest>& request,
                             const Prereads& prereads) {
  Session* session = request->has_hello() ? Greet(id, request->hello()) : sessions_.Find(id);
  if (session == nullptr) return;
  Worker& worker = *session->worker;
  worker.heard_at = state_.now.up;
  if (request->has_credit()) sessions_.SetCredit(*session, request->credit());
  if (!request->reports().empty()) TakeReports(*session, request, prereads);
  for (const v1::ProgressReport& report : request->progress()) {
    const TaskNumber* task = worker.leases.Find(LeaseToken{report.lease()});
    if (task != nullptr) completion_.NoteProgress(*task, report.progress());
  }
  if (request->goodbye()) Dismiss(worker, NotStarted(), absl::OkStatus());
}

bool WorkerProtocol::Renew(SessionId id) {
  const Session* session = sessions_.Find(id);
  if (session != nullptr) session->worker->heard_at = state_.now.up;
  return session != nullptr;
}

Session* WorkerProtocol::Greet(SessionId id, const v1::Hello& hello) {
  const absl::Status displaced = absl::AbortedError("the worker has opened a later stream");
  Worker& worker = state_.leases.WorkerNamed(hello.worker_id());
  if (hello.connection() < worker.connection) {
    sessions_.NoticeFor(id).close = displaced;
    return nullptr;
  }
  sessions_.Close(worker, displaced);
  worker.connection = hello.connection();
  worker.lease_period =
      hello.has_lease_period() ? ToDuration(hello.lease_period()) : kDefaultLeasePeriod;
  Session& session = sessions_.Open(id, worker, hello);
  Resume(session, hello);
  return &session;
}

void WorkerProtocol::Resume(Session& session, const v1::Hello& hello) {
  const Worker& worker = *session.worker;
  const absl::flat_hash_set<uint64_t> held(hello.held_leases().begin(), hello.held_leases().end());
  // Even an empty notice tells the stream that the worker has heard of all that it lost.
  sessions_.NoticeFor(session.id);
  for (const uint64_t token : hello.held_leases()) {
    if (worker.leases.Find(LeaseToken{token}) != nullptr) continue;
    sessions_.NoticeFor(session.id)
        .stops.push_back({LeaseToken{token}, v1::STOP_REASON_LEASE_LOST});
  }
  for (const TaskNumber number : worker.HeldTasks()) {
    const TaskRef task = state_.tasks.Find(number);
    const Lease& lease = *state_.leases.Find(number);
    if (!held.contains(Raw(lease.token))) {
      lifecycle_.EndLease(task, NotStarted());
    } else if (const auto reason = ReasonToStop(*task, lease)) {
      sessions_.Stop(lease, *reason);
    }
  }
}

void WorkerProtocol::TakeReports(Session& session, const std::shared_ptr<v1::WorkRequest>& request,
                                 const Prereads& prereads) {
  const TaskNumber next_task = state_.next_task;
  const auto& leases = session.worker->leases;
  for (v1::Report& report : *request->mutable_reports()) {
    const LeaseToken token{report.lease()};
    if (const TaskNumber* task = leases.Find(token)) {
      completion_.Finish(*task, report, prereads);
    } else {
      sessions_.NoticeFor(session.id).refused.push_back(token);
    }
  }
  if (state_.next_task != next_task) state_.changes().messages.push_back(request);
  session.reports += request->reports_size();
  sessions_.NoticeFor(session.id).confirmed_reports = session.reports;
}

void WorkerProtocol::Disconnect(SessionId id, absl::Status status) {
  if (Session* session = sessions_.Find(id)) sessions_.Close(*session->worker, std::move(status));
}

void WorkerProtocol::ReturnUnsent(std::span<const Grant> grants) {
  for (const Grant& grant : grants) {
    const Lease* lease = state_.leases.Find(grant.task.number);
    if (lease == nullptr || lease->token != grant.token) continue;
    lifecycle_.EndLease(state_.tasks.Find(grant.task.number), NotStarted());
  }
}

void WorkerProtocol::ExpireSilentWorkers() {
  if (state_.now.up < next_expiry_check_) return;
  next_expiry_check_ = state_.now.up + kMinLeasePeriod / 4;
  std::vector<Worker*> silent;
  for (const auto& [id, worker] : state_.leases.workers()) {
    if (state_.now.up - worker->heard_at >= worker->lease_period) silent.push_back(worker.get());
  }
  for (Worker* worker : silent) {
    const std::string cause =
        absl::StrCat("the worker was silent for its lease period of ",
                     absl::FormatDuration(absl::FromChrono(worker->lease_period)));
    Dismiss(*worker, {v1::ATTEMPT_OUTCOME_LOST, cause}, absl::AbortedError(cause));
  }
}

void WorkerProtocol::Dismiss(Worker& worker, const AttemptEnd& end, absl::Status status) {
  sessions_.Close(worker, std::move(status));
  for (const TaskNumber task : worker.HeldTasks()) {
    lifecycle_.EndLease(state_.tasks.Find(task), end);
  }
  state_.leases.RemoveWorker(worker);
}

}  // namespace tenure::broker
