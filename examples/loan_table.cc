// The monthly payment on a loan of 100,000 at 5%, for each term from 5 to 30 years. The rows are
// worked out in parallel, and printed in order.
#include <cmath>
#include <optional>

#include "examples/scaffold.h"

namespace {

Result Row(tenure::Context& ctx) {
  const double rate = 0.05 / 12;
  const int months = 12 * std::stoi(ctx.payload());
  const double payment = 100'000 * rate / (1 - std::pow(1 + rate, -months));
  return ctx.payload() + " years: " + std::to_string(std::lround(payment));
}

}  // namespace

int main() {
  const BackgroundWorker worker({{"loan.row", Row}});
  tenure::Client client;

  int years = 0;
  const auto next = [&]() -> std::optional<std::string> {
    if (years == 30) return std::nullopt;
    return std::to_string(years += 5);
  };
  const auto print = [](const tenure::Outcome& row) {
    if (row.succeeded()) std::cout << row.result << '\n';
    return row.ToStatus();
  };
  Must(client.Map("loan.row", next, print, {.in_flight = 4}));
  return 0;
}
