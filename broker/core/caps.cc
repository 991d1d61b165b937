#include "broker/core/caps.h"

#include <absl/container/btree_map.h>
#include <absl/strings/str_cat.h>

#include "proto/text.h"

namespace tenure::broker {

std::vector<Caps::Need> Caps::NeedsOf(const NewTasks& batch, const Prereads& prereads) const {
  std::vector<Need> needs;
  if (queues_.configured() == 0) return needs;
  absl::btree_map<std::pair<std::string_view, std::string_view>, uint64_t> counts;
  for (const v1::NewTask& task : batch) {
    const Queue* queue = queues_.Find(task.queue());
    if (queue == nullptr) continue;
    const bool capped = queue->settings.cap() != 0;
    const bool key_capped = queue->settings.cap_per_key() != 0 && !task.fairness_key().empty();
    if ((!capped && !key_capped) || maker_.KeyHolderOf(task, prereads)) continue;
    if (capped) ++counts[{task.queue(), ""}];
    if (key_capped) ++counts[{task.queue(), task.fairness_key()}];
  }
  needs.reserve(counts.size());
  for (const auto& [names, tasks] : counts) {
    needs.push_back({std::string(names.first), std::string(names.second), tasks});
  }
  return needs;
}

uint64_t Caps::CapOn(const Need& need) const {
  const Queue* queue = queues_.Find(need.queue);
  if (queue == nullptr) return 0;
  return need.key.empty() ? queue->settings.cap() : queue->settings.cap_per_key();
}

bool Caps::Fits(const Need& need) const {
  const uint64_t cap = CapOn(need);
  if (cap == 0) return true;
  const Queue& queue = *queues_.Find(need.queue);
  return (need.key.empty() ? queue.unfinished() : queue.flows.UnfinishedOf(need.key)) +
             need.tasks <=
         cap;
}

absl::Status Caps::WhyNot(const Need& need) const {
  const std::string cap = absl::StrCat(
      "the cap of ", CapOn(need), " unfinished tasks on ",
      need.key.empty() ? "" : absl::StrCat("key ", Quoted(need.key), " of "), "queue ", need.queue);
  if (need.tasks > CapOn(need)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a batch of ", need.tasks, " can never fit ", cap));
  }
  return absl::ResourceExhaustedError(absl::StrCat("there is no room under ", cap));
}

}  // namespace tenure::broker
