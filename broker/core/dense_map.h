// A map for keys that mostly come in runs, as task numbers and lease tokens do. Neighbours share a
// block, so a run costs one hash look-up and few cache misses.
#ifndef TENURE_BROKER_CORE_DENSE_MAP_H_
#define TENURE_BROKER_CORE_DENSE_MAP_H_

#include <absl/container/flat_hash_map.h>

#include <array>
#include <memory>
#include <optional>
#include <utility>

#include "broker/core/types.h"

namespace tenure::broker {

// A value stays at one address until it is erased. Not even its reads are thread-safe.
template <typename Key, typename Value>
class DenseMap {
 public:
  // Null if the key is absent.
  Value* Find(Key key) const {
    Block* block = BlockOf(key);
    if (block == nullptr) return nullptr;
    std::optional<Value>& value = block->values[Raw(key) % kBlockSize];
    return value ? &*value : nullptr;
  }

  // The key must be absent.
  void Add(Key key, Value value) {
    Block* block = BlockOf(key);
    if (block == nullptr) block = last_ = (blocks_[last_number_] = std::make_unique<Block>()).get();
    block->values[Raw(key) % kBlockSize] = std::move(value);
    ++block->size;
    ++size_;
  }

  // The key must be present.
  void Erase(Key key) {
    Block& block = *BlockOf(key);
    block.values[Raw(key) % kBlockSize].reset();
    --size_;
    if (--block.size > 0) return;
    last_ = nullptr;
    blocks_.erase(last_number_);
  }

  // Calls `visit(key, value)`, in no fixed order.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (const auto& [number, block] : blocks_) {
      for (uint64_t i = 0; i < kBlockSize; ++i) {
        if (block->values[i]) visit(Key{number * kBlockSize + i}, *block->values[i]);
      }
    }
  }

  size_t size() const { return size_; }

 private:
  // A block stays near half a KiB, so that scattered keys waste little.
  static constexpr uint64_t kBlockSize = sizeof(Value) <= 8 ? 32 : 8;

  struct Block {
    uint32_t size = 0;
    std::array<std::optional<Value>, kBlockSize> values;
  };

  Block* BlockOf(Key key) const {
    const uint64_t number = Raw(key) / kBlockSize;
    if (last_ != nullptr && number == last_number_) return last_;
    const auto block = blocks_.find(number);
    last_number_ = number;
    return last_ = block == blocks_.end() ? nullptr : block->second.get();
  }

  absl::flat_hash_map<uint64_t, std::unique_ptr<Block>> blocks_;
  size_t size_ = 0;
  mutable uint64_t last_number_ = 0;
  mutable Block* last_ = nullptr;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_DENSE_MAP_H_
