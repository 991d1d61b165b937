// A Database in memory, for tests and for data that is always empty. Its rows outlive each Store,
// so it can stand through a restart.
#ifndef TENURE_BROKER_STORE_MEMORY_DATABASE_H_
#define TENURE_BROKER_STORE_MEMORY_DATABASE_H_

#include <memory>

#include "broker/store/store.h"

namespace tenure::broker {

std::unique_ptr<Database> NewMemoryDatabase();

}  // namespace tenure::broker

#endif  // TENURE_BROKER_STORE_MEMORY_DATABASE_H_
