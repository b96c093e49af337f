#include "cli/campaign/queueing.h"

#include "cli/campaign/fields.h"
#include "cli/campaign/layout.h"
#include "common/names.h"
#include "common/yaml/labels.h"

namespace qaas {

void ReadQueueing(const YamlMap& top, pb::Campaign& campaign) {
  const YamlMap nodes(top.OrNothing("nodes"), {"count", "labels"}, {"pool", "account"});
  if (const auto count = nodes.Find("count"); count && ReadCount(*count) != 1)
    count->Fail("this version of qaas runs a program on one node; write 1");
  Fill(campaign.mutable_node_labels(), ReadLabels(nodes.OrNothing("labels")));
  if (const auto priority = top.Find("priority"))
    campaign.set_priority(int(priority->Integer(-kHighestPriority, kHighestPriority)));
}

}  // namespace qaas
