// ListTasks.
#include <algorithm>

#include "broker/journal/task_search.h"
#include "broker/runtime/operations.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kMaxPageBytes = 4 * kMiB;

// Fills one page, a slice at a time: first from memory on the loop, then from the store on a
// reader.
class TaskListing : public std::enable_shared_from_this<TaskListing> {
 public:
  TaskListing(const LoopContext& context, TaskFilter filter, size_t limit,
              Reply<v1::ListTasksResponse> reply)
      : context_(context),
        filter_(std::move(filter)),
        limit_(limit),
        reply_(std::move(reply)),
        next_(filter_.begin) {}

  void Step() {
    if (*reply_.dropped) return;
    const MemoryMatches matches = SearchMemory(context_.state, filter_, next_, room());
    Camera camera(context_.state);
    Slice slice{.end = matches.end};
    for (const PageNumber page : matches.unsaved_pages)
      slice.unsaved[page] = camera.TakeHistory(page);
    for (const TaskNumber task : matches.tasks) {
      slice.live.push_back(camera.Take(context_.state.tasks.IdOf(task)));
    }
    const auto self = shared_from_this();
    context_.ReadAfterCommit([self, slice = std::move(slice)] { return self->Read(slice); },
                             [self](const absl::Status& status) { self->Continue(status); });
  }

 private:
  struct Slice {
    TaskNumber end;
    absl::btree_map<PageNumber, HistorySnapshot> unsaved;
    std::vector<TaskSnapshot> live;
  };

  size_t room() const { return bytes_ < kMaxPageBytes ? limit_ - response_.tasks_size() : 0; }

  // Merges the two sources in rising order. Memory knows best of a task that is in both.
  absl::Status Read(const Slice& slice) {
    constexpr TaskParts kSummary{.result = false, .details = false};
    TaskViewer viewer(context_.archive);
    auto live = slice.live.begin();
    const auto add_live_before = [&](TaskNumber end) {
      for (; live != slice.live.end() && live->id.number < end && room() > 0; ++live) {
        TENURE_RETURN_IF_ERROR(Add(live->id.number, viewer.ReadTask(*live, kSummary)));
      }
      return absl::OkStatus();
    };
    const auto add_finished = [&](const FinishedTask& task) {
      TENURE_RETURN_IF_ERROR(add_live_before(Next(task.id.number)));
      if (room() == 0 || task.id.number < next_) return absl::OkStatus();
      return Add(task.id.number, viewer.ReadTask({.id = task.id}, task.history, kSummary));
    };
    TENURE_ASSIGN_OR_RETURN(
        const TaskNumber reached,
        SearchStore(context_.archive, {filter_, next_, slice.end, slice.unsaved, room()},
                    add_finished));
    TENURE_RETURN_IF_ERROR(add_live_before(reached));
    if (room() > 0) next_ = reached;
    return absl::OkStatus();
  }

  absl::Status Add(TaskNumber number, absl::StatusOr<v1::Task> task) {
    next_ = Next(number);
    if (absl::IsNotFound(task.status())) return absl::OkStatus();
    TENURE_ASSIGN_OR_RETURN(*response_.add_tasks(), std::move(task));
    bytes_ += response_.tasks().rbegin()->ByteSizeLong();
    return absl::OkStatus();
  }

  void Continue(const absl::Status& status) {
    if (!status.ok()) return reply_.send(status);
    if (next_ < filter_.end && room() > 0) return Step();
    if (next_ < filter_.end)
      response_.set_cursor(FormatTaskId({context_.state.incarnation, next_}));
    reply_.send(std::move(response_));
  }

  const LoopContext& context_;
  const TaskFilter filter_;
  const size_t limit_;
  const Reply<v1::ListTasksResponse> reply_;
  TaskNumber next_;
  v1::ListTasksResponse response_;
  size_t bytes_ = 0;
};

}  // namespace

void Perform(Loop& loop, const v1::ListTasksRequest& request,
             const Reply<v1::ListTasksResponse>& reply) {
  const LoopContext& context = loop.context();
  auto filter = TaskFilter::From(request.filter(), context.state, context.engine.groups());
  if (!filter.ok()) return reply.AfterCommit(context, filter.status());
  if (const std::optional<TaskId> cursor = ParseTaskId(request.cursor())) {
    filter->begin = std::max(filter->begin, cursor->number);
  }
  const size_t limit = request.limit() == 0 ? kDefaultTasksListed : request.limit();
  std::make_shared<TaskListing>(context, *std::move(filter), limit, reply)->Step();
}

}  // namespace tenure::broker
