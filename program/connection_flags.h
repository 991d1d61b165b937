// The flags by which tenure and tenure-worker find their broker.
#ifndef TENURE_PROGRAM_CONNECTION_FLAGS_H_
#define TENURE_PROGRAM_CONNECTION_FLAGS_H_

#include <CLI/CLI.hpp>

#include "tenure/connection.h"

namespace tenure {

// The SDK reads the variables, and supplies the defaults.
inline void AddConnectionFlags(CLI::App& app, Connection* connection) {
  app.add_option("--broker", connection->brokers, "Default: $TENURE_BROKER, or 127.0.0.1:7470")
      ->type_name("ADDR[,ADDR]")
      ->group("Connection");
  app.add_option("--namespace", connection->namespace_name,
                 "Default: $TENURE_NAMESPACE, or \"default\"")
      ->type_name("NAME")
      ->group("Connection");
}

}  // namespace tenure

#endif  // TENURE_PROGRAM_CONNECTION_FLAGS_H_
