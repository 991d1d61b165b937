// Takes tasks through the gates of their limits.
//
// A task meets its gates only when a worker could take it. If one is shut it waits there, keeping a
// reservation at each that it has passed, and goes back to its queue when it is let through, for
// the next dispatch to lease. Gates are always taken in the same order, so nothing deadlocks, and
// each lets only its first task through, so a heavy one is never starved. No step looks at a task
// or key that stays blocked.
#ifndef TENURE_BROKER_CORE_GATEKEEPER_H_
#define TENURE_BROKER_CORE_GATEKEEPER_H_

#include <vector>

#include "broker/core/agenda.h"
#include "broker/core/bindings.h"

namespace tenure::broker {

class Gatekeeper {
 public:
  Gatekeeper(State& state, const Bindings& bindings, Agenda& agenda, QueueTable& queues,
             LimitTable& limits)
      : state_(state), bindings_(bindings), agenda_(agenda), queues_(queues), limits_(limits) {}

  // For a ready task that is withdrawn. Either takes its rate tokens and says that it may have a
  // lease, or marks it to be placed at a gate.
  bool Pass(TaskRef task);
  // For a withdrawn task: gives up its reservations and its place at a gate.
  void Forfeit(TaskRef task);

  // Count a lease against its queue and semaphores.
  void LeaseBegan(const Binding& binding);
  void LeaseEnded(const Binding& binding);

  // Lets through a bounded number of the tasks that now fit.
  void Advance();
  // Call after each dispatch. What a queue can't use now must not keep other queues waiting.
  void TakeBackUnused();
  // Whether Advance has something to do.
  bool has_work() const;

 private:
  uint16_t TakeReservations(TaskRef task, Queue& queue);
  void KeepReservations(TaskRef task, Queue& queue, uint16_t gates);
  void Unreserve(const Binding& binding, uint16_t gates);
  bool Drain(Gate& gate, size_t& budget);
  Gate::Line* FirstLine(Gate& gate);
  void Review(Queue& queue, size_t& budget);
  void ForfeitAll(Queue& queue);
  static bool WantsMore(const Queue& queue);

  State& state_;
  const Bindings& bindings_;
  Agenda& agenda_;
  QueueTable& queues_;
  LimitTable& limits_;
  uint64_t deferrals_ = 0;
  // The queues whose tasks the last Advance let through.
  std::vector<Queue*> given_;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_GATEKEEPER_H_
