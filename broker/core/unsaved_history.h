// What has happened to one page's tasks since its last checkpoint, which moves it to disk.
#ifndef TENURE_BROKER_CORE_UNSAVED_HISTORY_H_
#define TENURE_BROKER_CORE_UNSAVED_HISTORY_H_

#include <string>

#include "broker/core/types.h"

namespace tenure::broker {

struct UnsavedHistory {
  // A serialized stored::History, which takes a third of the memory of a parsed one.
  std::string bytes;
  // The worker that an entry means when it names none.
  std::string last_worker;
  // Of the tasks here that retention will remove: their size, and when the last of them ended.
  uint64_t retained_bytes = 0;
  WallTime last_end;
};

}  // namespace tenure::broker

#endif  // TENURE_BROKER_CORE_UNSAVED_HISTORY_H_
