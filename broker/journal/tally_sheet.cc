#include "broker/journal/tally_sheet.h"

#include "broker/journal/rows.h"
#include "proto/status_macros.h"
#include "tenure/stored/v1/rows.pb.h"

namespace tenure::broker {

absl::Status TallySheet::Load(const Store& store) {
  return ScanRows(store, Table::kTallies, "", "",
                  [&](std::string_view queue, std::string_view value) {
                    stored::Tally row;
                    TENURE_RETURN_IF_ERROR(ParseRow(Table::kTallies, value, row));
                    ByFinalState<int64_t>& counts = tallies_[std::string(queue)];
                    counts[v1::TASK_STATE_SUCCEEDED] = row.succeeded();
                    counts[v1::TASK_STATE_FAILED] = row.failed();
                    counts[v1::TASK_STATE_CANCELLED] = row.cancelled();
                    return absl::OkStatus();
                  });
}

void TallySheet::Add(const Tallies& change) {
  AddTallies(change, tallies_);
  for (const auto& [queue, counts] : change) changed_.insert(queue);
}

void TallySheet::Flush(std::vector<Write>& writes) {
  for (const std::string& queue : std::exchange(changed_, {})) {
    const ByFinalState<int64_t>& counts = tallies_[queue];
    stored::Tally row;
    row.set_succeeded(counts[v1::TASK_STATE_SUCCEEDED]);
    row.set_failed(counts[v1::TASK_STATE_FAILED]);
    row.set_cancelled(counts[v1::TASK_STATE_CANCELLED]);
    if (row.ByteSizeLong() > 0) {
      writes.push_back(Write::Put(Table::kTallies, queue, row.SerializeAsString()));
    } else {
      writes.push_back(Write::Delete(Table::kTallies, queue));
      tallies_.erase(queue);
    }
  }
}

}  // namespace tenure::broker
