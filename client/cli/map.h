// tenure map: a task for each line of standard input, and the results in the same order.
#ifndef TENURE_CLIENT_CLI_MAP_H_
#define TENURE_CLIENT_CLI_MAP_H_

#include <cstddef>
#include <string>

#include "client/cli/invocation.h"

namespace tenure::cli {

struct MapArguments {
  std::string queue;
  TaskOptions options;
  // Tasks that are submitted and not yet printed. Too few leave slots idle behind a slow task; too
  // many hold more results in memory.
  size_t in_flight = 1000;
  // Don't follow a result that lacks a newline with one.
  bool raw = false;
};

// Goes on past lines that fail, reports each, and then returns ABORTED. If it must stop early, as
// on Ctrl-C, it cancels its unfinished tasks, unless they are in a group: see map_group.h.
absl::Status Map(const Invocation& invocation, const MapArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_MAP_H_
