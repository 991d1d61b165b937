#include "broker/core/limit_table.h"

#include <absl/strings/str_cat.h>

#include <algorithm>

#include "proto/text.h"

namespace tenure::broker {
namespace {

std::string LimitSettingKey(const LimitKey& key) { return "l" + key.first + ':' + key.second; }

absl::Status NoSuchLimit(const std::string& name) {
  return absl::FailedPreconditionError(
      absl::StrCat("there is no limit ", Quoted(name), "; create it with `tenure limit set`"));
}

void OverlayLimitSettings(const v1::LimitSettings& changes, v1::LimitSettings& settings) {
  if (changes.has_rate()) settings.clear_rate();
  settings.MergeFrom(changes);
}

// Whether a change to the settings of `changed` bears on `key`.
bool IsCoveredBy(const LimitKey& key, const LimitKey& changed) {
  return key.first == changed.first && (changed.second.empty() || key.second == changed.second);
}

}  // namespace

LimitTable::LimitTable(State& state) : state_(state) {
  for (const stored::Setting& setting : state.loaded_settings) {
    if (!setting.has_limit()) continue;
    const stored::LimitSetting& row = setting.limit();
    Definition& definition = definitions_[{row.name().name(), row.name().key()}];
    definition.settings = row.settings();
    definition.fresh_bucket.SetRate(row.settings().rate(), state.now.up,
                                    TokenBucket::Start::kEmpty);
  }
}

const LimitTable::Definition* LimitTable::FindDefinition(const LimitKey& key) const {
  const auto definition = definitions_.find(key);
  return definition == definitions_.end() ? nullptr : &definition->second;
}

v1::LimitSettings LimitTable::SettingsInForce(const LimitKey& key) const {
  const Definition* whole = FindDefinition({key.first, ""});
  if (whole == nullptr) return {};
  v1::LimitSettings settings = whole->settings;
  if (const Definition* own = FindDefinition(key)) OverlayLimitSettings(own->settings, settings);
  if (whole->settings.paused()) settings.set_paused(true);
  return settings;
}

Limit& LimitTable::Acquire(const LimitKey& key) {
  std::unique_ptr<Limit>& limit = limits_[key];
  if (limit == nullptr) {
    const v1::LimitSettings settings = SettingsInForce(key);
    limit = std::make_unique<Limit>(Limit{.key = key,
                                          .serial = ++serials_,
                                          .paused = settings.paused(),
                                          .concurrency = settings.concurrency()});
    for (Gate& gate : limit->gates) gate.limit = limit.get();
    limit->bucket_gate().is_bucket = true;
    if (settings.has_rate()) {
      const Definition* own = FindDefinition(key);
      const bool has_own_rate = own != nullptr && own->settings.has_rate();
      limit->bucket = (has_own_rate ? own : FindDefinition({key.first, ""}))->fresh_bucket;
    }
  }
  ++limit->users;
  return *limit;
}

void LimitTable::Release(Limit& limit) {
  --limit.users;
  DropIfIdle(limit);
}

// A bucket must fill before it is forgotten, or its next task would find a full one too soon.
void LimitTable::DropIfIdle(Limit& limit) {
  if (limit.users > 0) return;
  const Uptime full_at = limit.bucket.TimeOfLevel(limit.bucket.burst());
  SetTimer(limit, full_at > state_.now.up ? full_at : Uptime::max());
  if (full_at <= state_.now.up) limits_.erase(limits_.find(limit.key));
}

absl::Status LimitTable::CheckUse(const v1::LimitUse& use) const {
  if (!HasSettings({use.name(), ""})) return NoSuchLimit(use.name());
  if (use.weight() <= 1) return absl::OkStatus();
  const uint32_t concurrency = SettingsInForce({use.name(), use.key()}).concurrency();
  if (concurrency == 0 || use.weight() <= concurrency) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("a weight of ", use.weight(),
                                                 " can never fit limit ", use.name(),
                                                 ", whose concurrency is ", concurrency));
}

absl::Status LimitTable::Update(const LimitKey& key, const v1::LimitSettings& changes) {
  if (!key.second.empty() && !HasSettings({key.first, ""})) return NoSuchLimit(key.first);
  Definition& definition = definitions_[key];
  OverlayLimitSettings(changes, definition.settings);
  definition.fresh_bucket.SetRate(definition.settings.rate(), state_.now.up,
                                  TokenBucket::Start::kFull);
  stored::Setting row;
  row.mutable_limit()->mutable_name()->set_name(key.first);
  row.mutable_limit()->mutable_name()->set_key(key.second);
  *row.mutable_limit()->mutable_settings() = definition.settings;
  state_.SaveSetting(LimitSettingKey(key), &row);
  Reconfigure(key);
  return absl::OkStatus();
}

bool LimitTable::Delete(const LimitKey& key) {
  if (!HasSettings(key)) return false;
  auto definition = definitions_.find(key);
  while (definition != definitions_.end() && IsCoveredBy(definition->first, key)) {
    state_.SaveSetting(LimitSettingKey(definition->first), nullptr);
    definition = definitions_.erase(definition);
  }
  Reconfigure(key);
  return true;
}

void LimitTable::Reconfigure(const LimitKey& changed) {
  for (auto entry = limits_.lower_bound(changed);
       entry != limits_.end() && IsCoveredBy(entry->first, changed); ++entry) {
    Limit& limit = *entry->second;
    const v1::LimitSettings settings = SettingsInForce(limit.key);
    limit.paused = settings.paused();
    limit.concurrency = settings.concurrency();
    limit.bucket.SetRate(settings.rate(), state_.now.up, TokenBucket::Start::kFull);
    Stir(limit.semaphore_gate());
    SetTimer(limit, state_.now.up);
  }
}

v1::Limit LimitTable::Describe(const LimitKey& key) const {
  v1::Limit shown;
  shown.mutable_name()->set_name(key.first);
  shown.mutable_name()->set_key(key.second);
  *shown.mutable_settings() = SettingsInForce(key);
  const auto entry = limits_.find(key);
  if (entry == limits_.end()) return shown;
  Limit& limit = *entry->second;
  shown.set_in_use(limit.in_use);
  shown.set_reserved(limit.semaphore_gate().reserved);
  for (const Gate& gate : limit.gates) {
    for (const auto& [queue, line] : gate.lines)
      shown.set_waiting(shown.waiting() + line.tasks.size());
  }
  return shown;
}

std::vector<LimitKey> LimitTable::KeysAfter(const LimitKey& key, size_t most) const {
  absl::btree_set<LimitKey> keys;
  const auto gather = [&](const auto& map) {
    size_t taken = 0;
    for (auto entry = map.upper_bound(key); entry != map.end() && taken < most; ++entry) {
      if (!HasSettings({entry->first.first, ""})) continue;
      keys.insert(entry->first);
      ++taken;
    }
  };
  gather(definitions_);
  gather(limits_);
  return {keys.begin(), std::next(keys.begin(), static_cast<int>(std::min(most, keys.size())))};
}

// A stirred gate counts as a user of its limit.
void LimitTable::Stir(Gate& gate) {
  if (gate.lines.empty() || std::exchange(gate.stirred, true)) return;
  ++gate.limit->users;
  stirred_.push_back(&gate);
}

void LimitTable::ReviewStirred(absl::FunctionRef<bool(Gate&)> review) {
  while (!stirred_.empty()) {
    Gate& gate = *stirred_.front();
    stirred_.pop_front();
    if (!review(gate)) {
      stirred_.push_back(&gate);
      return;
    }
    gate.stirred = false;
    Release(*gate.limit);
  }
}

void LimitTable::SetTimer(Limit& limit, Uptime time) {
  timers_.Remove(std::exchange(limit.timer, time), {limit.serial, &limit});
  timers_.Add(time, {limit.serial, &limit});
}

bool LimitTable::FireTimer() {
  const auto due = timers_.PopDue(state_.now.up);
  if (!due) return false;
  Stir(due->second->bucket_gate());
  DropIfIdle(*due->second);
  return true;
}

}  // namespace tenure::broker
