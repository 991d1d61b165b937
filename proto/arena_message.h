// A message on an arena of its own, which makes one with thousands of parts cheap to build and
// free.
#ifndef TENURE_PROTO_ARENA_MESSAGE_H_
#define TENURE_PROTO_ARENA_MESSAGE_H_

#include <google/protobuf/arena.h>

#include <memory>

#include "proto/limits.h"

namespace tenure {

// The arena lasts as long as the pointer and its copies.
template <typename Message>
std::shared_ptr<Message> NewArenaMessage(const Message& prototype = Message::default_instance()) {
  google::protobuf::ArenaOptions options;
  options.start_block_size = 1 * kKiB;
  options.max_block_size = 128 * kKiB;
  auto arena = std::make_shared<google::protobuf::Arena>(options);
  Message* message = prototype.New(arena.get());
  return {std::move(arena), message};
}

}  // namespace tenure

#endif  // TENURE_PROTO_ARENA_MESSAGE_H_
