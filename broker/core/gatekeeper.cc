#include "broker/core/gatekeeper.h"

#include <algorithm>

#include "proto/limits.h"

namespace tenure::broker {

static_assert(2 * kMaxLimitsPerTask <= 16, "a task's reservations are the bits of a uint16_t");

uint16_t Gatekeeper::TakeReservations(TaskRef task, Queue& queue) {
  if (!task->has_reservation) return 0;
  task->has_reservation = false;
  return queue.reservations.extract(task.number).mapped();
}

void Gatekeeper::KeepReservations(TaskRef task, Queue& queue, uint16_t gates) {
  if (gates == 0) return;
  task->has_reservation = true;
  queue.reservations.emplace(task.number, gates);
}

void Gatekeeper::Unreserve(const Binding& binding, uint16_t gates) {
  for (size_t place = 0; gates >> place != 0; ++place) {
    if ((gates >> place & 1) == 0) continue;
    binding.GateAt(place).reserved -= binding.ClaimAt(place).weight;
    limits_.Stir(binding.GateAt(place));
  }
}

bool Gatekeeper::Pass(TaskRef task) {
  const Binding& binding = bindings_.Of(*task);
  const Uptime now = state_.now.up;
  uint16_t held = TakeReservations(task, *binding.queue);
  for (size_t place = 0; place < binding.gate_count(); ++place) {
    Gate& gate = binding.GateAt(place);
    const uint32_t weight = binding.ClaimAt(place).weight;
    const auto bit = static_cast<uint16_t>(1 << place);
    // A reservation is no good if the limit has since been lowered or paused.
    if (gate.IsOpen() || ((held & bit) != 0 && gate.TimeOfRoom(weight, 0) <= now)) continue;
    if ((held & bit) == 0 && gate.TimeOfRoom(weight, gate.reserved) <= now &&
        FirstLine(gate) == nullptr) {
      gate.reserved += weight;
      held |= bit;
      continue;
    }
    const auto earlier = static_cast<uint16_t>(bit - 1);
    Unreserve(binding, held & ~earlier);
    KeepReservations(task, *binding.queue, held & earlier);
    task->gate = place + 1;
    return false;
  }
  Unreserve(binding, held);
  for (const Binding::Claim& claim : binding.claims) claim.limit->bucket.Take(claim.weight, now);
  binding.queue->bucket.Take(1, now);
  return true;
}

void Gatekeeper::Forfeit(TaskRef task) {
  const Binding& binding = bindings_.Of(*task);
  Unreserve(binding, TakeReservations(task, *binding.queue));
  task->gate = 0;
}

void Gatekeeper::LeaseBegan(const Binding& binding) {
  ++binding.queue->leases;
  for (const Binding::Claim& claim : binding.claims) claim.limit->in_use += claim.weight;
}

void Gatekeeper::LeaseEnded(const Binding& binding) {
  --binding.queue->leases;
  if (binding.queue->settings.concurrency() != 0) queues_.Unstall(*binding.queue);
  for (const Binding::Claim& claim : binding.claims) {
    claim.limit->in_use -= claim.weight;
    limits_.Stir(claim.limit->semaphore_gate());
  }
}

bool Gatekeeper::WantsMore(const Queue& queue) {
  return queue.is_served() && !queue.stalled && queue.cleared < queue.credit;
}

Gate::Line* Gatekeeper::FirstLine(Gate& gate) {
  Gate::Line* first = nullptr;
  for (auto& [serial, line] : gate.lines) {
    if (WantsMore(*line.queue)) {
      if (first == nullptr || line.tasks.Front()->Precedes(*first->tasks.Front())) first = &line;
    } else if (line.deferral == 0) {
      line.deferral = ++deferrals_;
      line.queue->deferred_gates.emplace(line.deferral, &gate);
    }
  }
  return first;
}

// Returns false if the budget ran out first.
bool Gatekeeper::Drain(Gate& gate, size_t& budget) {
  for (; budget > 0; --budget) {
    Gate::Line* line = FirstLine(gate);
    if (line == nullptr) return true;
    const ReadyQueue::Place front = line->tasks.Front().value();
    const TaskRef task = state_.tasks.Find(front.task);
    const Binding& binding = bindings_.Of(*task);
    const size_t place = task->gate - 1;
    const uint32_t weight = binding.ClaimAt(place).weight;
    if (const Uptime room = gate.TimeOfRoom(weight, gate.reserved); room > state_.now.up) {
      if (gate.is_bucket) limits_.SetTimer(*gate.limit, room);
      return true;
    }
    line->tasks.Served(front);
    agenda_.Withdraw(task);
    gate.reserved += weight;
    KeepReservations(task, *binding.queue, TakeReservations(task, *binding.queue) | 1 << place);
    task->gate = 0;
    if (binding.queue->cleared == 0) given_.push_back(binding.queue);
    agenda_.Place(task);
  }
  return false;
}

void Gatekeeper::ForfeitAll(Queue& queue) {
  while (!queue.reservations.empty()) {
    const TaskRef task = state_.tasks.Find(queue.reservations.begin()->first);
    agenda_.Withdraw(task);
    Forfeit(task);
    agenda_.Place(task);
  }
}

void Gatekeeper::TakeBackUnused() {
  for (Queue* queue : std::exchange(given_, {})) {
    if (queue->cleared == 0) continue;
    queue->stalled = true;
    ForfeitAll(*queue);
  }
}

void Gatekeeper::Review(Queue& queue, size_t& budget) {
  if (!queue.is_served()) ForfeitAll(queue);
  // Once the budget is spent, this hands the gates to the next round.
  while (!queue.deferred_gates.empty() && WantsMore(queue)) {
    Gate& gate = *queue.deferred_gates.extract(queue.deferred_gates.begin()).mapped();
    gate.lines.at(queue.serial).deferral = 0;
    if (!Drain(gate, budget)) limits_.Stir(gate);
  }
}

void Gatekeeper::Advance() {
  size_t budget = 16'384;
  // Reviewing one queue may stir another.
  for (size_t i = 0; i < queues_.stirred().size(); ++i) Review(*queues_.stirred()[i], budget);
  limits_.ReviewStirred([&](Gate& gate) { return Drain(gate, budget); });
}

bool Gatekeeper::has_work() const {
  const auto has_news = [](const Queue* queue) {
    return !queue->deferred_gates.empty() && WantsMore(*queue);
  };
  return limits_.has_stirred() ||
         std::any_of(queues_.stirred().begin(), queues_.stirred().end(), has_news);
}

}  // namespace tenure::broker
