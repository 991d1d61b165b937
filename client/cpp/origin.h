// The state behind a Scope.
#ifndef TENURE_CLIENT_CPP_ORIGIN_H_
#define TENURE_CLIENT_CPP_ORIGIN_H_

#include <memory>
#include <string>
#include <utility>

#include "client/cpp/failure_ledger.h"
#include "client/cpp/link.h"
#include "client/cpp/parent.h"
#include "client/cpp/submit_trail.h"
#include "client/cpp/submitter.h"
#include "tenure/client.h"

namespace tenure::sdk {

// What all the scopes of one client share. It is closed when the Client is destroyed.
struct ClientCore {
  explicit ClientCore(const ClientOptions& options)
      : link(std::make_shared<Link>(options)), log(options.log), submitter(link, failures) {}

  const std::shared_ptr<Link> link;
  const LogFunction log;
  FailureLedger failures;
  Submitter submitter;
};

struct Origin {
  explicit Origin(const ClientOptions& options) : core(std::make_shared<ClientCore>(options)) {}
  Origin(std::shared_ptr<Origin> around, std::string group_name, std::shared_ptr<Parent> attempt)
      : core(around->core),
        outer(std::move(around)),
        group(std::move(group_name)),
        parent(std::move(attempt)) {}

  Caller& caller() const { return core->link->caller; }

  const std::shared_ptr<ClientCore> core;
  // Null for the client's own.
  const std::shared_ptr<Origin> outer;
  // The group that tasks join, or empty.
  const std::string group;
  // The attempt whose children they are, or null.
  const std::shared_ptr<Parent> parent;
  // Of this scope and those in it. The client's own has the ledger in its place.
  SubmitTrail trail;
};

}  // namespace tenure::sdk

#endif  // TENURE_CLIENT_CPP_ORIGIN_H_
