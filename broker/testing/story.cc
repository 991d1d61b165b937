#include "broker/testing/story.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "broker/service/submitting.h"

namespace tenure::broker {
namespace {

// "TASK_STATE_READY" gives "ready".
std::string Word(const std::string& name) {
  return absl::AsciiStrToLower(name.substr(name.find('_', name.find('_') + 1) + 1));
}

}  // namespace

bool Story::Submit(const std::string& name, const std::string& text) {
  v1::SubmitBatchesRequest request;
  v1::NewTask& task = *request.add_batches()->add_tasks() = FromText<v1::NewTask>(WithIds(text));
  task.set_payload(name);
  if (task.queue().empty()) task.set_queue("q");
  const v1::SubmitBatchesResponse response = Request(std::move(request))->value().value();
  if (!response.refusals().empty()) throw std::runtime_error(response.refusals(0).message());
  return response.existing().empty();
}

Story::Answer Story::Request(const std::string& text, bool tethered) {
  return Request(FromText<v1::SubmitBatchesRequest>(WithIds(text)), tethered);
}

Story::Answer Story::Request(v1::SubmitBatchesRequest request, bool tethered) {
  Answer answer = std::make_shared<Answer::element_type>();
  SubmitCommand command =
      PrepareSubmit(std::make_shared<v1::SubmitBatchesRequest>(request), 0, this);
  command.submission.tethered = tethered;
  command.dropped = callers_gone_;
  command.done = [this, answer,
                  request = std::move(request)](const absl::StatusOr<stored::Receipt>& receipt) {
    if (!receipt.ok()) {
      *answer = receipt.status();
      return;
    }
    *answer = *BatchesResponse(request, *receipt);
    auto id = (**answer)->task_ids().begin();
    for (const v1::Batch& batch : request.batches()) {
      for (const v1::NewTask& task : batch.tasks()) Name(task.payload(), *id++);
    }
  };
  broker_.Post([command = std::move(command)](Loop& loop) mutable {
    loop.admission().Add(std::move(command));
  });
  broker_.Settle();
  return answer;
}

std::string Story::Refusal(const std::string& text) {
  try {
    Submit("refused", text);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "";
}

void Story::SubmitMany(const std::string& prefix, int count, const std::string& text) {
  v1::SubmitBatchesRequest request;
  auto task = FromText<v1::NewTask>(WithIds(text));
  if (task.queue().empty()) task.set_queue("q");
  for (int i = 1; i <= count; ++i) {
    task.set_payload(absl::StrCat(prefix, i));
    *request.add_batches()->add_tasks() = task;
  }
  ASSERT_THAT(Request(std::move(request))->value()->refusals(), IsEmpty());
}

void Story::Name(const std::string& name, const std::string& id) {
  ids_[name] = id;
  names_[id] = name;
}

std::string Story::WithIds(const std::string& text) const {
  const size_t open = text.find('<');
  if (open == std::string::npos) return text;
  const size_t close = text.find('>', open);
  return absl::StrCat(text.substr(0, open), "'", ids_.at(text.substr(open + 1, close - open - 1)),
                      "'", WithIds(text.substr(close + 1)));
}

std::string Story::ParentText(ScriptedWorker& worker, const std::string& task) {
  const v1::Lease& lease = worker.lease(task);
  return absl::StrCat("parent { task_id: '", lease.task_id(), "' lease: ", lease.token(), " }");
}

uint64_t Story::Change(const std::string& action, const std::string& filter) {
  return Call<v1::ChangeTasksRequest, v1::ChangeTasksResponse>(
             absl::StrCat("action: TASK_ACTION_", action, " filter { ", filter, " }"))
      .value()
      .count();
}

void Story::Cancel(const std::string& name) {
  broker_.Post([id = IdOf(name)](Loop& loop) { loop.context().engine.Cancel(id); });
  broker_.Settle();
}

absl::StatusOr<v1::Task> Story::Get(const std::string& name) {
  std::optional<absl::StatusOr<v1::Task>> answer;
  broker_.Post([&](Loop& loop) {
    loop.lookups().Add(&answer, {.task = IdOf(name),
                                 .parts = {.payload = true},
                                 .done = [&](auto task) { answer = std::move(task); }});
  });
  broker_.Settle();
  return std::move(answer).value();
}

std::string Story::Status(const std::string& name) {
  const absl::StatusOr<v1::Task> task = Get(name);
  if (!task.ok()) return absl::IsNotFound(task.status()) ? "gone" : task.status().ToString();
  std::string text = Word(v1::TaskState_Name(task->state()));
  if (task->reason() != 0) absl::StrAppend(&text, ": ", Word(v1::EndReason_Name(task->reason())));
  if (task->attempts().empty()) return text;
  const auto outcome = [](std::string* out, const v1::Attempt& attempt) {
    out->append(attempt.has_end_time() ? Word(v1::AttemptOutcome_Name(attempt.outcome()))
                                       : "running");
  };
  return absl::StrCat(text, " [", absl::StrJoin(task->attempts(), ", ", outcome), "]");
}

ScriptedWorker& Story::Connect(const std::string& id, ScriptedWorker::Options options) {
  return workers_.emplace_back(broker_, id, std::move(options));
}

void Story::Sleep(Duration time) {
  while (time > Duration::zero()) {
    const Duration step = std::min<Duration>(time, kDefaultLeasePeriod / 3);
    broker_.Sleep(step);
    time -= step;
    for (ScriptedWorker& worker : workers_) worker.Heartbeat();
  }
}

void Story::Restart() {
  broker_.Restart();
  for (ScriptedWorker& worker : workers_) {
    if (!worker.frozen) worker.Connect();
  }
}

size_t Story::CountRows(Table table) {
  size_t rows = 0;
  const auto count = [&](std::string_view, std::string_view) { return ++rows != 0; };
  EXPECT_TRUE(broker_.OpenStore()->Scan(table, "", "", count).ok());
  return rows;
}

}  // namespace tenure::broker
