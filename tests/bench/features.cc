#include "tests/bench/features.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <span>

#include "tests/bench/comparison.h"

namespace tenure::bench {
namespace {

struct Feature {
  const char* name;
  const char* description;
  Workload (*workload)(const Effort&);
  // The target is Redis's rate, in place of half the plain one.
  bool beside_redis = false;
};

// Reuses the string's memory, so that the producer measures the submit and not the key.
void SetKey(std::string& key, const char* prefix, uint64_t number) {
  key.assign(prefix);
  absl::StrAppend(&key, number);
}

Workload Priorities(const Effort&) {
  return {.vary = [](uint64_t n, TaskOptions& task) { task.priority = n % 10; }};
}

Workload Fairness(const Effort&) {
  return {.vary = [](uint64_t n, TaskOptions& task) {
    SetKey(task.fairness_key, "tenant-", n % 1000);
  }};
}

Workload KeyedLimit(const Effort&) {
  return {
      .options = {.limits = {{"host"}}},
      .vary = [](uint64_t n, TaskOptions& task) { SetKey(task.limits[0].key, "host-", n % 1000); },
      .prepare =
          [](TenureSystem& tenure) {
            Require(Admin(tenure.client()).SetLimit({"host"}, {.concurrency = 10}));
          }};
}

Workload Mailboxes(const Effort&) {
  return {
      .vary = [](uint64_t n, TaskOptions& task) { SetKey(task.mailbox, "actor-", n % 10'000); }};
}

Workload OneGroup(const Effort&) {
  return {.options = {.group = "all"},
          .prepare = [](TenureSystem& tenure) { Require(tenure.client().CreateGroup({"all"})); }};
}

Workload Deadlines(const Effort&) { return {.options = {.deadline = std::chrono::hours(1)}}; }

Workload Delays(const Effort&) {
  return {.vary = [](uint64_t n, TaskOptions& task) {
    task.delay = std::chrono::milliseconds(1 + n % 100);
  }};
}

Workload Dependencies(const Effort&) { return {.chains = 10'000}; }

Workload Watched(const Effort&) { return {.watched = true}; }

Workload IdempotencyKeys(const Effort&) {
  // Scattered, as keys made of hashes or UUIDs are.
  return {.vary = [](uint64_t n, TaskOptions& task) {
    SetKey(task.idempotency_key, "order-", n * 0x9E3779B97F4A7C15);
  }};
}

Workload ManyStreams(const Effort&) { return {.queues = 1000}; }

Workload BehindMany(const Effort& effort) {
  return {.prepare = [tasks = effort.many_tasks](TenureSystem& tenure) {
    tenure.SubmitUnmeasured(tasks, kBenchQueue, {.delay = std::chrono::hours(24)});
  }};
}

constexpr std::array kFeatures = {
    Feature{"priorities", "with 10 priorities", Priorities},
    Feature{"fairness", "with 1,000 fairness keys", Fairness},
    Feature{"limit", "with a limit of 10 at once on each of 1,000 keys", KeyedLimit},
    Feature{"mailboxes", "with 10,000 mailboxes", Mailboxes},
    Feature{"group", "with every task in one group", OneGroup},
    Feature{"deadlines", "with a deadline on each task", Deadlines},
    Feature{"delays", "with delays of 1 to 100 ms", Delays},
    Feature{"dependencies", "with each task after another, in 10,000 chains", Dependencies},
    Feature{"watcher", "with a watcher of every event", Watched},
    Feature{"idempotency", "with an idempotency key each, beside Redis", IdempotencyKeys, true},
    Feature{"streams", "with 1,000 worker streams over 1,000 queues", ManyStreams},
    Feature{"behind", "with many delayed tasks waiting in the same queue", BehindMany},
};

void CompareFeatures(const Effort& effort, std::span<const Feature> features) {
  std::vector<Contender> contenders = {Tenure(effort, "plain")};
  for (const Feature& feature : features) {
    contenders.push_back(Tenure(effort, feature.name, feature.workload(effort)));
  }
  if (std::any_of(features.begin(), features.end(), std::mem_fn(&Feature::beside_redis))) {
    contenders.push_back(Redis());
  }
  const std::vector<double> rates = MedianRates(effort, contenders);
  absl::PrintF("  %-12s %9.0f tasks/s\n", "plain", rates.front());
  for (size_t i = 0; i < features.size(); ++i) {
    const bool redis = features[i].beside_redis;
    const double ratio = rates[i + 1] / (redis ? rates.back() : rates.front());
    const double target = redis ? 1 : 0.5;
    absl::PrintF("  %-12s %9.0f tasks/s   %.2f of %s, target %.2f%s\n", features[i].name,
                 rates[i + 1], ratio, redis ? "Redis" : "plain", target, Verdict(ratio >= target));
  }
}

}  // namespace

std::vector<Benchmark> FeatureBenchmarks() {
  std::vector<Benchmark> rows = {
      {"features", "the standard flow, plain and with each of these:", [](const Effort& effort) {
         CompareFeatures(effort, kFeatures);
       }}};
  for (const Feature& feature : kFeatures) {
    rows.push_back({feature.name, feature.description,
                    [&feature](const Effort& effort) {
                      CompareFeatures(effort, {&feature, 1});
                    },
                    /*part_of_another=*/true});
  }
  return rows;
}

}  // namespace tenure::bench
