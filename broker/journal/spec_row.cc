#include "broker/journal/spec_row.h"

#include <algorithm>

#include "broker/journal/rows.h"
#include "proto/status_macros.h"

namespace tenure::broker {
namespace {

constexpr size_t kParsedFormBytes = 160;

uint32_t InlineBytes(uint32_t payload_bytes) {
  return LiesInline(payload_bytes) ? payload_bytes : 0;
}

}  // namespace

absl::StatusOr<std::shared_ptr<const SpecRow>> SpecRow::Parse(std::string_view key,
                                                              std::string_view value) {
  auto row = std::make_shared<SpecRow>(PageOf(TaskNumber{NumberInKey(key, 0)}));
  stored::Specs& specs = *row->specs_;
  TENURE_RETURN_IF_ERROR(ParseRow(Table::kSpecs, value, specs));
  size_t start = 0;
  row->payload_starts_.reserve(specs.payload_bytes_size());
  for (const uint32_t bytes : specs.payload_bytes()) {
    row->payload_starts_.push_back(start);
    start += InlineBytes(bytes);
  }
  const int size = row->size();
  const auto is_form = [&](uint32_t form) { return form < uint32_t{0} + specs.forms_size(); };
  if (size == 0 || specs.payload_bytes_size() != size || specs.form_size() != size ||
      specs.submitted_after_size() != size || start != specs.payloads().size() ||
      !std::all_of(specs.form().begin(), specs.form().end(), is_form)) {
    return absl::DataLossError("a row of specs doesn't fit together");
  }
  row->form_bytes_ = value.size() - start + specs.forms_size() * kParsedFormBytes;
  return row;
}

bool SpecRow::RepeatsLastForm(const v1::NewTask& form) {
  // The queue's tag and length take two or three bytes, and any other field two more.
  const bool is_plain = form.ByteSizeLong() <= form.queue().size() + 3;
  scratch_.clear();
  if (!is_plain) form.SerializeToString(&scratch_);
  if (size() > 0 && scratch_ == last_form_ && form.queue() == specs_->forms().rbegin()->queue()) {
    return true;
  }
  last_form_.swap(scratch_);
  return false;
}

void SpecRow::Add(const Spec& spec) {
  if (size() == 0) specs_->set_base_time(ToStored(spec.submitted_at));
  if (!RepeatsLastForm(*spec.form)) {
    *specs_->add_forms() = *spec.form;
    form_bytes_ += last_form_.size() + kParsedFormBytes;
  }
  specs_->add_slots(SlotOf(spec.task));
  specs_->add_payload_bytes(spec.payload_bytes);
  specs_->add_form(specs_->forms_size() - 1);
  specs_->add_submitted_after(ToStored(spec.submitted_at) - specs_->base_time());
  payload_starts_.push_back(specs_->payloads().size());
  specs_->mutable_payloads()->append(spec.inline_payload);
}

Spec SpecRow::operator[](int place) const {
  const uint32_t bytes = specs_->payload_bytes(place);
  const std::string_view payloads = specs_->payloads();
  return {.task = TaskAt(page_, specs_->slots(place)),
          .submitted_at = FromStored(specs_->base_time() + specs_->submitted_after(place)),
          .form = &specs_->forms(static_cast<int>(specs_->form(place))),
          .payload_bytes = bytes,
          .inline_payload = payloads.substr(payload_starts_[place], InlineBytes(bytes))};
}

std::optional<Spec> SpecRow::Find(TaskNumber task) const {
  if (PageOf(task) != page_) return std::nullopt;
  const auto& slots = specs_->slots();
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
  constexpr size_t kEmptyBytes = 1536;
  constexpr size_t kTaskBytes = 48;
  return kEmptyBytes + size() * kTaskBytes + form_bytes_ + specs_->payloads().capacity();
}

}  // namespace tenure::broker
