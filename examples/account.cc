// A bank account as an actor. Each message changes its balance exactly once, with no lock and no
// database, whatever crashes.
#include "examples/scaffold.h"

namespace {

// The payload is an amount to add, and for a transfer the header "to" names who gets it.
Result Account(tenure::Context& ctx) {
  const int64_t amount = std::stoll(ctx.payload());
  const int64_t balance = (ctx.state().empty() ? 0 : std::stoll(ctx.state())) + amount;
  if (balance < 0) return tenure::NeverRetry(absl::FailedPreconditionError("not enough money"));
  ctx.set_state(std::to_string(balance));
  if (const auto to = ctx.header("to")) {
    ctx.FollowUp("account", std::to_string(-amount), {.mailbox = std::string(*to)});
  }
  return std::to_string(balance);
}

}  // namespace

int main() {
  const BackgroundWorker worker({{"account", Account}});
  tenure::Client client;

  for (int i = 0; i < 100; ++i) client.Submit("account", "1", {.mailbox = "alice"});
  const tenure::TaskOptions pay_bob = {.headers = {{"to", "bob"}}, .mailbox = "alice"};
  std::cout << "alice: " << Must(client.Submit("account", "-30", pay_bob).Result()) << '\n';
  std::cout << "overdraft: " << Must(client.Submit("account", "-99", pay_bob).Wait()).error << '\n';
  std::cout << "bob: " << Must(client.Submit("account", "0", {.mailbox = "bob"}).Result()) << '\n';
  return 0;
}
