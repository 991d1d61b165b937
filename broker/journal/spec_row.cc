#include "broker/journal/spec_row.h"

#include <algorithm>

#include "broker/journal/rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

uint32_t InlineBytes(uint32_t payload_bytes) {
  return LiesInline(payload_bytes) ? payload_bytes : 0;
}

}  // namespace

absl::StatusOr<const v1::NewTask*> FormReader::Read(const Spec& spec) {
  if (spec.form != bytes_) {
    bytes_.clear();
    TENURE_RETURN_IF_ERROR(ParseRow(Table::kSpecs, spec.form, form_));
    bytes_ = spec.form;
  }
  return &form_;
}

absl::StatusOr<std::shared_ptr<const SpecRow>> SpecRow::Parse(std::string_view key,
                                                              std::string_view value) {
  auto row = std::make_shared<SpecRow>(PageOf(TaskNumber{NumberInKey(key, 0)}));
  const stored::Specs& specs = row->specs_;
  TENURE_RETURN_IF_ERROR(ParseRow(Table::kSpecs, value, row->specs_));
  const int size = row->size();
  if (size > 0 && specs.payload_bytes_size() == size && specs.form_bytes_size() == size &&
      specs.submitted_after_size() == size && specs.form_bytes(0) != 0) {
    uint64_t end = 0;
    row->places_.reserve(size);
    for (int i = 0; i < size; ++i) end = row->PlaceNext(end);
    if (end == specs.data().size()) return row;
  }
  return absl::DataLossError("a row of specs doesn't fit together");
}

uint64_t SpecRow::PlaceNext(uint64_t start) {
  const int task = static_cast<int>(places_.size());
  const uint32_t own_form_bytes = specs_.form_bytes(task);
  Place place =
      own_form_bytes == 0 ? places_.back() : Place{static_cast<uint32_t>(start), own_form_bytes};
  place.payload = start + own_form_bytes;
  places_.push_back(place);
  return start + own_form_bytes + InlineBytes(specs_.payload_bytes(task));
}

void SpecRow::Add(const Spec& spec) {
  std::string& data = *specs_.mutable_data();
  if (places_.empty()) specs_.set_base_time(ToStored(spec.submitted_at));
  const bool repeats =
      !places_.empty() &&
      std::string_view(data).substr(places_.back().form, places_.back().form_bytes) == spec.form;
  specs_.add_slots(SlotOf(spec.task));
  specs_.add_payload_bytes(spec.payload_bytes);
  specs_.add_form_bytes(repeats ? 0 : spec.form.size());
  specs_.add_submitted_after(ToStored(spec.submitted_at) - specs_.base_time());
  PlaceNext(data.size());
  if (!repeats) data.append(spec.form);
  data.append(spec.inline_payload);
}

Spec SpecRow::operator[](int place) const {
  const uint32_t bytes = specs_.payload_bytes(place);
  const std::string_view data = specs_.data();
  return {.task = TaskAt(page_, specs_.slots(place)),
          .submitted_at = FromStored(specs_.base_time() + specs_.submitted_after(place)),
          .form = data.substr(places_[place].form, places_[place].form_bytes),
          .payload_bytes = bytes,
          .inline_payload = data.substr(places_[place].payload, InlineBytes(bytes))};
}

std::optional<Spec> SpecRow::Find(TaskNumber task) const {
  if (PageOf(task) != page_) return std::nullopt;
  const auto& slots = specs_.slots();
  const uint32_t slot = SlotOf(task);
  // Only the sweeper leaves gaps.
  auto place = static_cast<int>(slot - slots[0]);
  if (place < 0) return std::nullopt;
  if (place >= size() || slots[place] != slot) {
    place = static_cast<int>(std::lower_bound(slots.begin(), slots.end(), slot) - slots.begin());
    if (place == size() || slots[place] != slot) return std::nullopt;
  }
  return (*this)[place];
}

size_t SpecRow::bytes() const {
  constexpr size_t kEmptyBytes = 512;
  constexpr size_t kTaskBytes = 40;
  return kEmptyBytes + size() * kTaskBytes + specs_.data().capacity();
}

}  // namespace tenure::broker
