#include "broker/runtime/commit_pipeline.h"

#include <utility>

namespace tenure::broker {

void CommitPipeline::Release(std::optional<SealedCommit> commit) {
  if (!commit && effects_.empty()) return;
  syncing_ = commit.has_value();
  committer_.Post(
      [this, commit = std::move(commit), effects = std::exchange(effects_, {})]() mutable {
        if (commit && !Sync(*commit)) return;
        for (Job& effect : effects) effect();
      });
}

bool CommitPipeline::Sync(SealedCommit& commit) {
  if (const absl::Status status = store_.Commit(commit.writes); !status.ok()) {
    loop_.Post([this] { failed_ = true; });
    environment_.on_failure(status);
    return false;
  }
  loop_.Post([this, number = commit.logged.number] {
    durable_ = number;
    syncing_ = false;
  });
  for (auto& [mailbox, state] : commit.mailbox_states) {
    archive_.CacheMailboxState(mailbox, std::move(state));
  }
  return true;
}

}  // namespace tenure::broker
