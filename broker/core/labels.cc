#include "broker/core/labels.h"

namespace tenure::broker {

uint32_t Labels::PlaceOf(Incarnation incarnation, const Queue* queue, const Group* group) {
  stored::Records& log = *state_.changes().log;
  if (log.labels().empty()) {
    places_.clear();
    last_.reset();
  }
  if (group != nullptr) group = group->NearestNamed();
  const Key key(incarnation, queue == nullptr ? 0 : queue->serial,
                group == nullptr ? GroupNumber{} : group->number);
  if (last_ && last_->first == key) return last_->second;
  const auto [place, is_new] = places_.try_emplace(key, log.labels_size());
  if (is_new) Fill(incarnation, queue, group, *log.add_labels());
  last_ = *place;
  return place->second;
}

void Labels::Fill(Incarnation incarnation, const Queue* queue, const Group* group,
                  stored::Label& label) {
  label.set_incarnation(Raw(incarnation));
  if (queue != nullptr) label.set_queue(queue->name);
  for (; group != nullptr; group = group->parent) {
    if (!group->named()) continue;
    if (label.groups().empty()) label.set_group_name(group->row.name());
    label.add_groups(Raw(group->number));
  }
}

}  // namespace tenure::broker
