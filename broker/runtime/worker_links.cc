#include "broker/runtime/worker_links.h"

namespace tenure::broker {

void WorkerLinks::Receive(const std::shared_ptr<WorkerLink>& link,
                          std::shared_ptr<v1::WorkRequest> request) {
  if (request != nullptr && request->has_hello()) {
    last_session_ = Next(last_session_);
    Peer& peer = peers_[last_session_];
    peer.session = last_session_;
    peer.link = link;
    by_link_[link.get()] = &peer;
  }
  const auto found = by_link_.find(link.get());
  if (found == by_link_.end()) return;
  Peer& peer = *found->second;
  if (request != nullptr) Renew(peer, *request);
  peer.requests.push_back(std::move(request));
  Advance(peer);
}

// Renewal isn't stored, so its echo needn't wait for a commit.
void WorkerLinks::Renew(Peer& peer, v1::WorkRequest& request) {
  if (!context_.engine.workers().Renew(peer.session) || request.heartbeat() == 0) return;
  peer.link->EchoHeartbeat(request.heartbeat());
  request.clear_heartbeat();
}

void WorkerLinks::Advance(Peer& peer) {
  for (; !peer.requests.empty(); peer.requests.pop_front()) {
    const std::shared_ptr<v1::WorkRequest>& request = peer.requests.front();
    if (request == nullptr) {
      context_.engine.workers().Disconnect(peer.session);
      continue;
    }
    if (!HasReadsFor(peer, *request)) return;
    // If a read failed, the stream ends, and the worker sends its reports again on the next.
    const absl::Status& read = peer.reading->status();
    if (!read.ok()) {
      request->clear_reports();
      request->clear_goodbye();
    }
    context_.engine.workers().Receive(peer.session, request, peer.reading->results());
    if (!read.ok()) context_.engine.workers().Disconnect(peer.session, read);
    if (request->has_hello()) Renew(peer, *request);
    peer.reading.reset();
  }
}

bool WorkerLinks::HasReadsFor(Peer& peer, const v1::WorkRequest& request) {
  const auto resume = [this, &peer] { Advance(peer); };
  if (!peer.reading) {
    peer.reading.emplace(prereader_);
    std::vector<std::string> keys;
    for (const v1::Report& report : request.reports()) AddScopedKeys(report.follow_ups(), keys);
    if (!keys.empty()) peer.reading->ReadKeys(std::move(keys), resume);
  }
  if (!peer.reading->busy() && peer.reading->status().ok()) {
    auto missing = context_.engine.completion().FindMissingInputs(request, peer.reading->results());
    if (!missing.empty()) peer.reading->ReadInputs(std::move(missing), resume);
  }
  return !peer.reading->busy();
}

void WorkerLinks::Release(WorkerNotices&& notices) {
  for (auto& [session, notice] : notices) {
    std::shared_ptr<WorkerLink> link = peers_.at(session).link;
    if (notice.close) {
      by_link_.erase(link.get());
      peers_.erase(session);
    }
    context_.pipeline.AfterCommit([link = std::move(link), notice = std::move(notice)]() mutable {
      link->Deliver(std::move(notice));
    });
  }
}

}  // namespace tenure::broker
