#include "client/cpp/submitter.h"

#include <algorithm>
#include <utility>

#include "client/cpp/messages.h"
#include "proto/limits.h"
#include "proto/time.h"

namespace tenure::sdk {
namespace {

constexpr uint32_t kTasksPerRequest = 2048;
// One request syncs while the broker reads the next.
constexpr size_t kPartialRequestsInFlight = 2;
// A request's tasks give up together, so it gathers them for only this share of their patience.
constexpr int kGatheringShare = 32;

// Empty if `response` doesn't fit the request.
std::optional<std::vector<Receipt::Failure>> Refusals(const v1::SubmitBatchesResponse& response,
                                                      const std::vector<uint32_t>& batch_ends) {
  if (static_cast<uint32_t>(response.task_ids_size()) != batch_ends.back()) return std::nullopt;
  std::vector<Receipt::Failure> failures;
  for (const v1::Refusal& refusal : response.refusals()) {
    const size_t first = refusal.first_batch();
    const size_t end = first + refusal.batch_count();
    const absl::Status cause(static_cast<absl::StatusCode>(refusal.code()), refusal.message());
    if (end == first || end > batch_ends.size() || cause.ok()) return std::nullopt;
    failures.push_back(
        {first == 0 ? 0 : batch_ends[first - 1], batch_ends[end - 1], Refused(cause)});
  }
  return failures;
}

bool TookAnyIn(const v1::SubmitBatchesResponse& response) {
  return response.still_waiting() ||
         std::any_of(response.task_ids().begin(), response.task_ids().end(),
                     [](const std::string& id) { return !id.empty(); });
}

}  // namespace

Submitter::Submitter(std::shared_ptr<Link> link, FailureLedger& failures)
    : link_(std::move(link)),
      failures_(failures),
      last_error_(link_->brokers.NoAnswer()),
      stream_(link_->brokers, *this,
              {"/tenure.v1.BrokerService/SubmitStream",
               &v1::SubmitBatchesResponse::default_instance()}) {}

Submitter::Place Submitter::Add(const v1::SubmitBatchesRequest& one_batch) {
  const size_t bytes = one_batch.ByteSizeLong();
  const auto tasks = static_cast<uint32_t>(one_batch.batches(0).tasks_size());
  Place place{};
  bool pump = false;
  {
    MutexLock lock(mutex_);
    Request* request = nullptr;
    while (!closed_ && (request = RequestFor(bytes, tasks)) == nullptr) lock.Wait(request_settled_);
    if (request != nullptr) {
      place = {request->receipt, request->tasks()};
      std::string& body = *request->body;
      body.resize(body.size() + bytes);
      one_batch.SerializeWithCachedSizesToArray(
          reinterpret_cast<uint8_t*>(body.data() + body.size() - bytes));
      window_bytes_ += bytes;
      request->batch_ends.push_back(place.index + tasks);
      request->sealed = request->tasks() >= kTasksPerRequest || body.size() >= kTargetMessageBytes;
      // Nothing else that this call does can make a request ready to send.
      pump = (place.index == 0 || request->sealed) && CanSend();
    }
  }
  if (pump) stream_.Pump();
  return place.receipt != nullptr ? std::move(place) : Refuse(tasks, ClientDestroyed());
}

Submitter::Place Submitter::Refuse(uint32_t tasks, const absl::Status& cause) {
  auto receipt = std::make_shared<Receipt>(link_);
  const absl::Status status = Refused(cause);
  receipt->Settle(nullptr, {{0, tasks, status, failures_.Add(status, tasks)}});
  return {std::move(receipt), 0};
}

Submitter::Request* Submitter::RequestFor(size_t bytes, uint32_t tasks) {
  // A callback can't wait for room, since its own thread may be the one that makes it.
  const bool may_wait = !window_.empty() && !Stream::OnStreamThread();
  if (may_wait && window_bytes_ + bytes > kMaxUnansweredBytes) return nullptr;
  if (!window_.empty() && !window_.back().sealed) {
    Request& open = window_.back();
    if (open.tasks() + tasks <= kTasksPerRequest &&
        open.body->size() + bytes <= kTargetMessageBytes) {
      return &open;
    }
  }
  if (may_wait && window_.size() >= kMaxUnansweredRequests) return nullptr;
  auto body = std::make_shared<std::string>();
  if (!window_.empty()) {
    window_.back().sealed = true;
    body->reserve(std::min(window_.back().body->size(), kTargetMessageBytes));
  }
  return &window_.emplace_back(Request{.receipt = std::make_shared<Receipt>(link_),
                                       .sequence = ++last_created_,
                                       .created = Clock::now(),
                                       .body = std::move(body)});
}

void Submitter::Flush() {
  MutexLock lock(mutex_);
  const uint64_t last = last_created_;
  while (last_settled_ < last) lock.Wait(request_settled_);
}

void Submitter::Close() {
  Flush();
  {
    // A callback that answers each failure with a new submit would otherwise never let this end.
    const MutexLock lock(mutex_);
    closed_ = true;
  }
  Flush();
  stream_.Close();
}

bool Submitter::CanSend() const {
  return sent_ < std::min(window_.size(), kMaxUnansweredRequests) &&
         (window_[sent_].sealed || sent_ < kPartialRequestsInFlight);
}

Instant Submitter::GiveUpAt(const Request& request) const {
  const Instant planned = std::max(request.created, progress_at_) + link_->patience.submit_limit();
  // One that went out at the last moment still gets time for an answer.
  return request.sends == 0 ? planned
                            : std::max(planned, request.first_sent + link_->patience.margin());
}

Submitter::Request Submitter::PopOldest() {
  Request request = std::move(window_.front());
  window_.pop_front();
  window_bytes_ -= request.body->size();
  if (sent_ > 0) --sent_;
  return request;
}

Protocol::Plan Submitter::Tick(Instant now) {
  Plan plan;
  std::vector<Request> expired;
  {
    const MutexLock lock(mutex_);
    while (!window_.empty() && now >= GiveUpAt(window_.front())) {
      // Answers are matched by their order, so the call can't go on without this one's.
      if (sent_ > 0) plan.hang_up = "it did not answer in time";
      expired.push_back(PopOldest());
    }
    // A connection may die without a word. A resend on a new one is safe, and has time to work.
    if (sent_ > 0 && now >= silent_since_ + link_->patience.submit_limit() / 2) {
      plan.hang_up = "it did not answer in time";
    }
    if (!window_.empty()) {
      plan.wants_call = true;
      const Duration gathering = link_->patience.limit() / kGatheringShare;
      if (now >= window_.back().created + gathering) window_.back().sealed = true;
      plan.wake_at = std::min(GiveUpAt(window_.front()), now + gathering);
    }
  }
  for (const Request& request : expired) {
    Fail(request, request.sends == 0 ? Refused(last_error_) : OutcomeUnknown(last_error_));
  }
  return plan;
}

void Submitter::OnOpen() {
  last_error_ = link_->brokers.NoAnswer();
  answered_on_call_ = false;
}

std::optional<Outgoing> Submitter::NextRequest() {
  const MutexLock lock(mutex_);
  if (!CanSend()) return std::nullopt;
  if (sent_ == 0) silent_since_ = Clock::now();
  Request& request = window_[sent_++];
  request.sealed = true;
  if (request.sends++ == 0) request.first_sent = Clock::now();
  v1::SubmitBatchesRequest head;
  head.set_namespace_(link_->brokers.namespace_name());
  head.mutable_request_id()->set_producer(producer_);
  head.mutable_request_id()->set_sequence(request.sequence);
  head.mutable_request_id()->set_answered_below(window_.front().sequence);
  ToProto(link_->patience.WaitForRoom(GiveUpAt(request)), head.mutable_wait_for_room());
  return Outgoing{head.SerializeAsString(), request.body};
}

void Submitter::OnResponse(std::shared_ptr<google::protobuf::MessageLite> message) {
  auto response = std::static_pointer_cast<const v1::SubmitBatchesResponse>(std::move(message));
  answered_on_call_ = true;
  Request request;
  {
    const MutexLock lock(mutex_);
    silent_since_ = Clock::now();
    if (TookAnyIn(*response)) progress_at_ = silent_since_;
    if (sent_ == 0 || response->still_waiting()) return;
    request = PopOldest();
  }
  if (auto refusals = Refusals(*response, request.batch_ends)) {
    Settle(request, std::move(response), *std::move(refusals));
  } else {
    Fail(request, OutcomeUnknown(absl::InternalError("the broker's answer is malformed")));
  }
}

void Submitter::OnClose(const absl::Status& status) {
  if (!status.ok()) last_error_ = status;
  Request request;
  {
    const MutexLock lock(mutex_);
    sent_ = 0;
    if (IsTransient(status) || window_.empty()) return;
    request = PopOldest();
  }
  // An error may overtake answers, so it surely refers to a request only if that was the first.
  const bool refused = request.sends == 0 || (request.sends == 1 && !answered_on_call_);
  Fail(request, refused ? Refused(status) : OutcomeUnknown(status));
}

void Submitter::Fail(const Request& request, const absl::Status& status) {
  Settle(request, nullptr, {{0, request.tasks(), status}});
}

void Submitter::Settle(const Request& request,
                       std::shared_ptr<const v1::SubmitBatchesResponse> response,
                       std::vector<Receipt::Failure> failures) {
  for (Receipt::Failure& failure : failures) {
    failure.unseen = failures_.Add(failure.status, failure.end - failure.begin);
  }
  request.receipt->Settle(std::move(response), std::move(failures));
  {
    const MutexLock lock(mutex_);
    last_settled_ = request.sequence;
  }
  request_settled_.notify_all();
}

}  // namespace tenure::sdk
