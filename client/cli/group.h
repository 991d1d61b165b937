// tenure group.
#ifndef TENURE_CLIENT_CLI_GROUP_H_
#define TENURE_CLIENT_CLI_GROUP_H_

#include <optional>
#include <string>

#include "client/cli/invocation.h"
#include "client/cli/record.h"

namespace tenure::cli {

// "open", "sealed", "cancelled" or "complete". A group that is cancelled ends as complete.
std::string GroupState(const GroupInfo& group);
Record GroupRecord(const GroupInfo& group);

struct CreateGroupArguments {
  GroupOptions options;
  std::string parent;
};

// Prints the name, which is random if none was given.
absl::Status CreateGroup(const Invocation& invocation, const CreateGroupArguments& arguments);

// Each prints the group.
absl::Status SealGroup(const Invocation& invocation, const NameArgument& group);
absl::Status ShowGroup(const Invocation& invocation, const NameArgument& group);
absl::Status CancelGroup(const Invocation& invocation, const NameArgument& group);

absl::Status ListGroups(const Invocation& invocation, const NoArguments& arguments);

struct WaitGroupArguments {
  std::string name;
  Duration limit = kForever;
  // Print the members' results in place of the group.
  bool results = false;
  bool submit_order = false;
};

// Returns GroupInfo::ToStatus.
absl::Status WaitForGroup(const Invocation& invocation, const WaitGroupArguments& arguments);

}  // namespace tenure::cli

#endif  // TENURE_CLIENT_CLI_GROUP_H_
