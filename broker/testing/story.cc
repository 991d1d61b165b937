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
  v1::NewTask& task = *request.add_batches()->add_tasks() = FromText<v1::NewTask>(text);
  task.set_payload(name);
  if (task.queue().empty()) task.set_queue("q");
  const v1::SubmitBatchesResponse response = Request(std::move(request))->value().value();
  if (!response.refusals().empty()) throw std::runtime_error(response.refusals(0).message());
  return response.existing().empty();
}

Story::Answer Story::Request(const std::string& text, bool tethered) {
  return Request(FromText<v1::SubmitBatchesRequest>(text), tethered);
}

Story::Answer Story::Request(v1::SubmitBatchesRequest request, bool tethered) {
  Answer answer = std::make_shared<Answer::element_type>();
  SubmitCommand command = PrepareSubmit(std::make_shared<v1::SubmitBatchesRequest>(request), 0);
  command.submission.tethered = tethered;
  command.done = [this, answer,
                  request = std::move(request)](const absl::StatusOr<stored::Receipt>& receipt) {
    if (!receipt.ok()) {
      *answer = receipt.status();
      return;
    }
    *answer = *BatchesResponse(request, *receipt);
    auto id = (**answer)->task_ids().begin();
    for (const v1::Batch& batch : request.batches()) {
      for (const v1::NewTask& task : batch.tasks()) ids_[task.payload()] = *id++;
    }
  };
  broker_.Post([command = std::move(command)](Loop& loop) mutable {
    loop.admission().Add(std::move(command));
  });
  broker_.Settle();
  return answer;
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
