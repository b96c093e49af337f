#pragma once

#include <google/protobuf/text_format.h>

#include <string>

#include "cli/campaign/campaign_file.h"
#include "common/errors.h"
#include "tests/support/shipped_families.h"
#include "tests/support/testing.h"

namespace qaas {

template <typename Message>
void ExpectMessage(const Message& actual, const std::string& text) {
  Message expected;
  ASSERT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &expected));
  EXPECT_EQ(actual.DebugString(), expected.DebugString());
}

// A folder "heat" with a Makefile, inside a private folder that also holds the blobs.
class ProjectTest : public testing::Test {
 protected:
  // Two lines, so what a test appends starts on line 3.
  static inline const std::string kSmallest = "build: {executable: heat}\ncheck: exit-code\n";

  ProjectTest() { Put(folder / "Makefile", "heat:\n"); }

  CampaignRequest Request(const std::string& text, const Strings& overrides = {}) const {
    return {Put(folder / "qaas.yaml", text), overrides, submitter};
  }
  pb::Campaign Read(const std::string& text, const Strings& overrides = {}) const {
    return CheckCampaign(Request(text, overrides), ShippedFamilies());
  }
  pb::Campaign Pack(const std::string& text) const {
    return PackCampaign(Request(text), ShippedFamilies(), blobs);
  }
  std::string Refusal(const std::string& text, const Strings& overrides = {}) const {
    return MessageOf<UserError>([&] { Pack(text, overrides); });
  }

  const TemporaryFolder top;
  const fs::path folder = top.path() / "heat";
  const BlobStore blobs{top.path() / "blobs"};
  Environment submitter = {{"PATH", Lookup(CurrentEnvironment(), "PATH")}, {"HOME", top.path()}};

 private:
  void Pack(const std::string& text, const Strings& overrides) const {
    PackCampaign(Request(text, overrides), ShippedFamilies(), blobs);
  }
};

}  // namespace qaas
