// ChangeTasks: cancel, purge and redrive by filter.
#include <absl/strings/str_cat.h>

#include "broker/journal/removal.h"
#include "broker/journal/task_search.h"
#include "broker/runtime/operations.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kTasksPerSlice = 1024;

// Works through the matching tasks in rising order, a slice to a commit.
class BulkChange : public std::enable_shared_from_this<BulkChange> {
 public:
  BulkChange(Loop& loop, TaskFilter filter, v1::TaskAction action,
             Reply<v1::ChangeTasksResponse> reply)
      : loop_(loop),
        context_(loop.context()),
        filter_(std::move(filter)),
        action_(action),
        reply_(std::move(reply)),
        next_(filter_.begin) {
    if (action == v1::TASK_ACTION_REDRIVE) filter_.states &= 1 << v1::TASK_STATE_FAILED;
  }

  void Step() {
    if (*reply_.dropped) return;
    if (!status_.ok()) {
      return reply_.send(absl::Status(
          status_.code(), absl::StrCat("stopped after ", count_, " tasks: ", status_.message())));
    }
    if (next_ >= filter_.end) {
      v1::ChangeTasksResponse response;
      response.set_count(count_);
      return reply_.send(response);
    }
    const auto self = shared_from_this();
    if (action_ == v1::TASK_ACTION_CANCEL) return CancelSlice();
    loop_.turnstile().Enter([self] {
      self->action_ == v1::TASK_ACTION_PURGE ? self->PurgeSlice() : self->RedriveSlice();
    });
  }

 private:
  MemoryMatches Search() const {
    return SearchMemory(context_.state, filter_, next_, kTasksPerSlice);
  }

  // Cancels the tasks and the matching ones that depend on them, the latest first, or those would
  // fail and stay as dead letters. Returns them all, with whether each was unfinished.
  absl::btree_map<TaskNumber, bool> CancelAll(std::vector<TaskNumber> open) const {
    State& state = context_.state;
    absl::btree_map<TaskNumber, bool> all;
    while (!open.empty()) {
      const TaskNumber task = open.back();
      open.pop_back();
      if (!all.try_emplace(task).second) continue;
      for (const TaskNumber dependent : context_.engine.dependencies().DependentsOf(task)) {
        if (MatchesInMemory(state, filter_, state.tasks.Find(dependent))) open.push_back(dependent);
      }
    }
    for (auto each = all.rbegin(); each != all.rend(); ++each) {
      each->second = context_.engine.Cancel(state.tasks.IdOf(each->first));
    }
    return all;
  }

  void CancelSlice() {
    const MemoryMatches matches = Search();
    for (const auto& [task, cancelled] : CancelAll(matches.tasks)) count_ += cancelled ? 1 : 0;
    next_ = matches.end;
    context_.ResumeAfterCommit([self = shared_from_this()] { self->Step(); });
  }

  void LeaveTurnstile(const absl::Status& status) {
    status_.Update(status);
    loop_.turnstile().Leave([self = shared_from_this()] { self->Step(); });
  }

  // Only what a checkpoint has stored can be removed, so the slice's pages are saved first.
  void PurgeSlice() {
    const MemoryMatches matches = Search();
    absl::btree_map<PageNumber, Slots> chosen;
    for (const auto& [task, cancelled] : CancelAll(matches.tasks))
      chosen[PageOf(task)].set(SlotOf(task));
    for (const auto& [page, slots] : chosen) context_.journal.SaveNow(page);
    for (const PageNumber page : matches.unsaved_pages) context_.journal.SaveNow(page);
    const auto self = shared_from_this();
    context_.ReadAfterCommit(
        [self, end = matches.end, chosen = std::move(chosen)]() mutable {
          return self->PlanPurge(end, chosen);
        },
        [self](absl::StatusOr<Removal> removal) {
          if (!removal.ok()) return self->LeaveTurnstile(removal.status());
          self->count_ += removal->tasks.size();
          for (const TaskId task : removal->tasks) self->context_.engine.Purged(task);
          self->context_.journal.Include(*std::move(removal));
          self->LeaveTurnstile(absl::OkStatus());
        });
  }

  absl::StatusOr<Removal> PlanPurge(TaskNumber end, absl::btree_map<PageNumber, Slots>& chosen) {
    const auto choose = [&](const FinishedTask& task) {
      chosen[PageOf(task.id.number)].set(SlotOf(task.id.number));
      return absl::OkStatus();
    };
    TENURE_ASSIGN_OR_RETURN(
        next_, SearchStore(context_.archive, {filter_, next_, end, {}, kTasksPerSlice}, choose));
    Removal removal;
    for (auto& [page, slots] : chosen) {
      TENURE_ASSIGN_OR_RETURN(const PageHistory history, context_.archive.ReadHistory(page, {}));
      for (uint32_t slot = 0; slot < kTasksPerPage; ++slot) {
        if (history.EndAt(slot) == nullptr) slots.reset(slot);
      }
      TENURE_RETURN_IF_ERROR(removal.AddTasks(context_.archive.store(), history, slots));
    }
    return removal;
  }

  void RedriveSlice() {
    const absl::Status room = context_.environment.headroom.CheckRoomToSubmit();
    if (!room.ok()) return LeaveTurnstile(room);
    const MemoryMatches matches = Search();
    Camera camera(context_.state);
    absl::btree_map<PageNumber, HistorySnapshot> unsaved;
    for (const PageNumber page : matches.unsaved_pages) unsaved[page] = camera.TakeHistory(page);
    const auto self = shared_from_this();
    context_.ReadAfterCommit(
        [self, end = matches.end, unsaved = std::move(unsaved)] {
          return self->FindDeadLetters(end, unsaved);
        },
        [self](const absl::Status& status) {
          if (!status.ok()) return self->LeaveTurnstile(status);
          self->Redrive();
        });
  }

  absl::Status FindDeadLetters(TaskNumber end,
                               const absl::btree_map<PageNumber, HistorySnapshot>& unsaved) {
    letters_.clear();
    const auto add = [&](const FinishedTask& task) {
      letters_.push_back({task.id,
                          task.form,
                          task.payload_bytes,
                          task.history.AttemptsAt(SlotOf(task.id.number)),
                          {GroupNumber{task.end.scope()}, GroupNumber{task.end.group()}}});
      return absl::OkStatus();
    };
    TENURE_ASSIGN_OR_RETURN(
        next_, SearchStore(context_.archive, {filter_, next_, end, unsaved, kTasksPerSlice}, add));
    return absl::OkStatus();
  }

  void Redrive() {
    Prereading& reading = loop_.turnstile().reading();
    if (!reading.status().ok()) return LeaveTurnstile(reading.status());
    const TaskMaker& maker = context_.engine.maker();
    std::vector<TaskId> missing;
    for (const TaskMaker::DeadLetter& letter : letters_) {
      if (letter.form.after().empty()) continue;
      NewTasks one;
      *one.Add() = letter.form;
      maker.FindMissingInputs(one, reading.results(), missing);
    }
    if (!missing.empty()) {
      return reading.ReadInputs(std::move(missing),
                                [self = shared_from_this()] { self->Redrive(); });
    }
    context_.engine.Redrive(letters_, reading.results());
    count_ += letters_.size();
    LeaveTurnstile(absl::OkStatus());
  }

  Loop& loop_;
  const LoopContext& context_;
  TaskFilter filter_;
  const v1::TaskAction action_;
  const Reply<v1::ChangeTasksResponse> reply_;
  TaskNumber next_;
  uint64_t count_ = 0;
  absl::Status status_;
  std::vector<TaskMaker::DeadLetter> letters_;
};

}  // namespace

void Perform(Loop& loop, const v1::ChangeTasksRequest& request,
             const Reply<v1::ChangeTasksResponse>& reply) {
  const LoopContext& context = loop.context();
  auto filter = TaskFilter::From(request.filter(), context.state, context.engine.groups());
  if (!filter.ok()) return reply.AfterCommit(context, filter.status());
  std::make_shared<BulkChange>(loop, *std::move(filter), request.action(), reply)->Step();
}

}  // namespace tenure::broker
