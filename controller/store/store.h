// All that a controller remembers, but for the blobs' contents.
#pragma once

#include "controller/store/blob_records.h"
#include "controller/store/campaign_records.h"
#include "controller/store/database.h"
#include "controller/store/fleet_records.h"
#include "controller/store/series_records.h"
#include "controller/store/user_records.h"

namespace qaas {

struct Store {
  Database database;
  CampaignRecords campaigns{database};
  FleetRecords fleet{database};
  UserRecords users{database};
  BlobRecords blobs{database};
  SeriesRecords series{database};
};

}  // namespace qaas
