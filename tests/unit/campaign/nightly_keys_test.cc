#include "cli/campaign/references_folder.h"
#include "tests/unit/campaign/project.h"

namespace qaas {
namespace {

using NightlyKeys = ProjectTest;

TEST_F(NightlyKeys, AWorkloadOverridesTheRunKeyByKey) {
  Put(folder / "deck", "common");
  Put(folder / "big", "own");
  const pb::Campaign campaign = Pack(kSmallest + R"(
run: {command: "{executable} a", threads: 2, inputs: [deck]}
workloads:
  - {name: same}
  - {name: own, run: {threads: 1, inputs: [big]}, check: [{contains: done}]}
  - {name: other, run: {command: "{executable} {size}"}}
variants: [{name: v, vars: {size: 1}}]
baseline: v
)");
  Strings runs;
  for (const pb::Workload& workload : campaign.workloads()) {
    const pb::Run& run = workload.run();
    EXPECT_TRUE(blobs.Has(run.inputs().at(0).digest()));
    runs.push_back(Join(Strings{run.command(), std::to_string(run.threads()), run.inputs(0).name(),
                                std::to_string(workload.checks_size())},
                        ", "));
  }
  EXPECT_THAT(runs, ElementsAre("{executable} a, 2, deck, 0", "{executable} a, 1, big, 1",
                                "{executable} {size}, 2, deck, 0"));
}

TEST_F(NightlyKeys, TheSourceChangesWithItsContentsAndNotWithTimesOrReferences) {
  const std::string text = kSmallest + "name: heat\nregression: {references: kept}";
  const std::string first = Pack(text).source().content_digest();
  Put(folder / "kept/qaas-references.txt", "");
  fs::last_write_time(folder / "Makefile",
                      fs::file_time_type::clock::now() - std::chrono::hours(9));
  EXPECT_EQ(Pack(text).source().content_digest(), first);
  Put(folder / "Makefile", "other:\n");
  EXPECT_NE(Pack(text).source().content_digest(), first);
}

class Folder : public ProjectTest {
 protected:
  // Its one build is `bytes`, and replaces that of the night before.
  pb::Report Night(const std::string& bytes) {
    pb::Report report;
    report.mutable_campaign()->set_id(bytes);
    pb::Night::Entry& entry = *report.mutable_night()->add_series();
    entry.mutable_reference()->set_campaign_id(std::exchange(last_, bytes));
    entry.set_becomes_reference(true);
    entry.mutable_build()->mutable_origin()->set_campaign_id(bytes);
    entry.mutable_build()->mutable_bundle()->set_digest(DigestOf(bytes));
    return report;
  }
  void Record(const std::string& bytes) {
    references_.Record(Night(bytes),
                       [&](const std::string&, const BlobStore& into) { into.Put(bytes); });
  }
  fs::path Own() const {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder / "kept")) {
      if (entry.is_directory()) return entry;
    }
    return {};
  }

  ReferencesFolder references_{folder / "kept", "../a name"};
  std::string last_;
};

TEST_F(Folder, KeepsOnlyTheCurrentBuildsAndANightOnce) {
  for (const char* night : {"first", "second", "second"}) Record(night);
  EXPECT_THAT(BlobStore(Own() / "builds").List(), ElementsAre(DigestOf("second")));
  EXPECT_EQ(references_.History().value().series(0).points_size(), 2);
}

TEST_F(Folder, StaysAsItWasWhereABuildDoesNotArrive) {
  Record("first");
  EXPECT_THROW(
      references_.Record(Night("second"), [](const auto&, const auto&) { throw UserError("cut"); }),
      UserError);
  EXPECT_EQ(references_.Load(blobs).references(0).origin().campaign_id(), "first");
}

TEST_F(Folder, ADamagedOrNewerBookIsNeverTakenForNone) {
  Record("first");
  const fs::path file = Own() / "series.pb";
  const std::string whole = ReadFile(file);
  for (std::size_t length = 0; length < whole.size(); ++length) {
    WriteFile(file, whole.substr(0, length));
    EXPECT_THAT(MessageOf<std::runtime_error>([&] { references_.Load(blobs); }),
                HasSubstr("is damaged"))
        << length;
  }
  pb::SeriesBook newer;
  newer.set_format(99);
  WriteFile(file, newer.SerializeAsString());
  EXPECT_THAT(MessageOf<std::runtime_error>([&] { Record("second"); }), HasSubstr("newer qaas"));
}

}  // namespace
}  // namespace qaas
