#include "broker/runtime/worker_links.h"

namespace tenure::broker {

void WorkerLinks::Receive(const std::shared_ptr<WorkerLink>& link, v1::WorkRequest& request) {
  if (request.has_hello()) {
    last_session_ = Next(last_session_);
    links_[last_session_] = link;
    sessions_[link.get()] = last_session_;
  }
  const auto session = sessions_.find(link.get());
  if (session == sessions_.end()) return;
  // Renewal isn't stored, so its echo needn't wait for a commit.
  const bool renewed = context_.engine.workers().Receive(session->second, request);
  if (renewed && request.heartbeat() != 0) link->EchoHeartbeat(request.heartbeat());
}

void WorkerLinks::Disconnect(const WorkerLink& link) {
  const auto session = sessions_.find(&link);
  if (session != sessions_.end()) context_.engine.workers().Disconnect(session->second);
}

void WorkerLinks::ReleaseNotices() {
  for (auto& [session, notice] : context_.engine.TakeNotices()) {
    std::shared_ptr<WorkerLink> link = links_.at(session);
    if (notice.close) {
      links_.erase(session);
      sessions_.erase(link.get());
    }
    context_.pipeline.AfterCommit([link = std::move(link), notice = std::move(notice)]() mutable {
      link->Deliver(std::move(notice));
    });
  }
}

}  // namespace tenure::broker
