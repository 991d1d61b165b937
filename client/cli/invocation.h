// What every command is given.
//
// A command is a struct of its arguments, and a function that takes both and returns a status. It
// knows nothing of flags, and the status's code chooses the exit status, in main.cc.
#ifndef TENURE_CLIENT_CLI_INVOCATION_H_
#define TENURE_CLIENT_CLI_INVOCATION_H_

#include <string>

#include "tenure/admin.h"
#include "tenure/client.h"

namespace tenure::cli {

struct Invocation {
  Client& client;
  // Print JSON, one object a line.
  bool json = false;

  Admin admin() const { return Admin(client); }
};

struct NoArguments {};

struct NameArgument {
  std::string name;
};

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_INVOCATION_H_
