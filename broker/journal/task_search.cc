#include "broker/journal/task_search.h"

#include <absl/container/btree_set.h>

#include <algorithm>

#include "broker/journal/rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kMaxCandidatePages = 32;
constexpr size_t kMaxIndexRows = 16'384;

bool MayMatch(const stored::IndexEntry& entry, const TaskFilter& filter) {
  const auto has_queue = [&](const std::string& queue) { return filter.HasQueue(queue); };
  const auto has_group = [&](uint64_t group) {
    return filter.groups->contains(GroupNumber{group});
  };
  return std::any_of(entry.queues().begin(), entry.queues().end(), has_queue) &&
         (!filter.groups || std::any_of(entry.groups().begin(), entry.groups().end(), has_group));
}

// The pages to read. No other before `end` has a match.
struct Candidates {
  // Says whether there is room for more.
  bool Add(PageNumber page) {
    if (TaskAt(page) >= end) return false;
    pages.insert(page);
    if (pages.size() <= kMaxCandidatePages) return true;
    end = TaskAt(pages.extract(std::prev(pages.end())).value());
    return TaskAt(page) < end;
  }

  absl::btree_set<PageNumber> pages;
  TaskNumber end;
};

absl::Status AddIndexedPages(const Store& store, const StoreSearch& search, v1::TaskState state,
                             Candidates& candidates) {
  const PageNumber first = PageOf(search.begin);
  stored::IndexEntry entry;
  absl::Status parsed;
  size_t rows = 0;
  const auto visit = [&](std::string_view key, std::string_view value) {
    const PageNumber page{NumberInKey(key, 1)};
    if (++rows > kMaxIndexRows && page > first) {
      candidates.end = std::min(candidates.end, TaskAt(page));
      return false;
    }
    parsed = ParseRow(Table::kIndex, value, entry);
    return parsed.ok() && (!MayMatch(entry, search.filter) || candidates.Add(page));
  };
  TENURE_RETURN_IF_ERROR(store.Scan(Table::kIndex, IndexKey(state, first),
                                    IndexKey(state, Next(PageOf(candidates.end))), visit));
  return parsed;
}

absl::StatusOr<Candidates> FindCandidates(const Store& store, const StoreSearch& search) {
  const TaskFilter& filter = search.filter;
  Candidates candidates{.end = search.end};
  const auto wanted = [&](v1::TaskState state) { return filter.states[state]; };
  if (search.begin >= search.end ||
      std::none_of(kFinalStates.begin(), kFinalStates.end(), wanted)) {
    return candidates;
  }
  if (filter.ids) {
    auto id = filter.FirstIdFrom(PageOf(search.begin));
    while (id != filter.ids->end() && candidates.Add(PageOf(id->number))) ++id;
    return candidates;
  }
  for (const auto& [page, history] : search.unsaved) candidates.Add(page);
  for (const v1::TaskState state : kFinalStates) {
    if (wanted(state)) TENURE_RETURN_IF_ERROR(AddIndexedPages(store, search, state, candidates));
  }
  return candidates;
}

}  // namespace

absl::StatusOr<TaskNumber> SearchStore(Archive& archive, const StoreSearch& search,
                                       absl::FunctionRef<absl::Status(const FinishedTask&)> visit) {
  TENURE_ASSIGN_OR_RETURN(const Candidates candidates, FindCandidates(archive.store(), search));
  size_t found = 0;
  FormReader forms;
  std::shared_ptr<const SpecRow> row;
  for (const PageNumber page : candidates.pages) {
    const auto unsaved = search.unsaved.find(page);
    TENURE_ASSIGN_OR_RETURN(
        const PageHistory history,
        archive.ReadHistory(
            page, unsaved == search.unsaved.end() ? std::string_view() : *unsaved->second));
    const TaskNumber last = std::min(candidates.end, TaskAt(Next(page)));
    for (TaskNumber task = std::max(search.begin, TaskAt(page)); task < last; task = Next(task)) {
      const stored::HistoryEntry* end = history.EndAt(SlotOf(task));
      const TaskId id{history.incarnation(), task};
      if (end == nullptr || !search.filter.MatchesButQueue(
                                {id, {}, end->state(), end->reason(), GroupNumber{end->group()}})) {
        continue;
      }
      if (row == nullptr || !row->Find(task)) {
        auto read = archive.ReadSpecs(task);
        if (absl::IsNotFound(read.status())) continue;  // It has just been swept.
        TENURE_ASSIGN_OR_RETURN(row, std::move(read));
      }
      const Spec spec = row->Find(task).value();
      TENURE_ASSIGN_OR_RETURN(const v1::NewTask* const form, forms.Read(spec));
      if (!search.filter.HasQueue(form->queue())) continue;
      TENURE_RETURN_IF_ERROR(visit({id, history, *end, *form, spec.payload_bytes}));
      if (++found == search.most) return Next(task);
    }
  }
  return candidates.end;
}

}  // namespace tenure::broker
