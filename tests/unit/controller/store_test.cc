#include "controller/store/store.h"

#include <SQLiteCpp/Database.h>

#include "common/blobs/digest.h"
#include "controller/store/schema.h"
#include "tests/support/testing.h"

namespace qaas {
namespace {

class Storing : public testing::Test {
 protected:
  static void Add(Store& store, const std::string& id, const std::string& owner = "ann") {
    pb::Campaign campaign;
    campaign.set_id(id);
    campaign.set_owner(owner);
    store.campaigns.Add(campaign, id, pb::CampaignStatus::QUEUED);
  }

  static pb::CompletedTask Done(const std::string& key) {
    pb::CompletedTask completed;
    completed.mutable_task()->set_key(key);
    completed.mutable_task()->set_title(std::string(1000, 'x'));
    return completed;
  }

  std::string RefusalThatChangesNothing() const {
    const std::string before = ReadFile(file_);
    std::string message = MessageOf<StoreFailure>([&] { Database(file_).CheckQuickly(); });
    EXPECT_TRUE(ReadFile(file_) == before);
    EXPECT_THAT(message, HasSubstr(file_.string()));
    return message;
  }

  TemporaryFolder folder_;
  fs::path file_ = folder_.path() / "store";
};

TEST_F(Storing, OnlyWhatIsCommittedStaysAndATaskHasOneResult) {
  {
    Store store{Database(file_)};
    Add(store, "c");
    EXPECT_TRUE(store.campaigns.AddResult("c", Done("a"), 0));
    EXPECT_FALSE(store.campaigns.AddResult("c", Done("a"), 0));
    store.database.Commit();
    store.campaigns.AddResult("c", Done("b"), 0);
  }
  EXPECT_EQ(Store{Database(file_)}.campaigns.Results("c").size(), 1);
}

TEST_F(Storing, NoAttemptNumberComesAgainNotEvenFromABackup) {
  Store store{Database(file_)};
  const std::uint32_t first = store.fleet.AddLease({});
  EXPECT_TRUE(store.fleet.EndLease(first));
  EXPECT_FALSE(store.fleet.EndLease(first));
  store.database.Commit();
  EXPECT_TRUE(store.database.StartCopy(folder_.path() / "copy")());
  const std::uint32_t second = store.fleet.AddLease({});
  EXPECT_GT(second, first);
  EXPECT_GT(Store{Database(folder_.path() / "copy")}.fleet.AddLease({}), second);
}

TEST_F(Storing, NorFromABackupThatIsOlderThanAnyLease) {
  Store store{Database(file_)};
  EXPECT_TRUE(store.database.StartCopy(folder_.path() / "copy")());
  EXPECT_GT(Store{Database(folder_.path() / "copy")}.fleet.AddLease({}), store.fleet.AddLease({}));
}

TEST_F(Storing, ADeletedCampaignIsInNoFileOfTheOpenStore) {
  Store store{Database(file_)};
  const auto files = [&] { return ReadFile(file_) + ReadFile(file_.string() + "-wal"); };
  Add(store, "hunter2");
  store.database.Commit();
  ASSERT_TRUE(files().find("hunter2") != std::string::npos);
  store.campaigns.Delete("hunter2");
  store.database.Commit();
  EXPECT_TRUE(files().find("hunter2") == std::string::npos);
}

TEST_F(Storing, AfterAFailureNothingCanBeCommitted) {
  Store store{Database(file_)};
  Add(store, "a");
  EXPECT_THROW(Add(store, "a"), StoreFailure);
  EXPECT_THROW(store.database.Commit(), StoreFailure);
  store.database.Rollback();
  EXPECT_FALSE(store.campaigns.Find("a"));
}

TEST_F(Storing, ABlobIsHeldWhileACampaignOfItsOwnerUsesItAndCountsAgainstThem) {
  Store store{Database(file_)};
  for (const char* id : {"a", "b"}) {
    Add(store, id);
    store.blobs.Hold("ann", "blob", 5000, 1);
    store.blobs.Use(id, "ann", "blob");
    store.campaigns.AddResult(id, Done("task"), 0);
  }
  store.blobs.Hold("ann", "never submitted", 70, 1);
  EXPECT_FALSE(store.blobs.Holds("bob", "blob"));
  EXPECT_THAT(store.blobs.BytesOf("ann"), AllOf(testing::Gt(7070), testing::Lt(7200)));
  for (const char* id : {"a", "b"}) {
    EXPECT_TRUE(store.blobs.IsHeld("blob"));
    store.blobs.StopUsing(id, "ann", "blob");
    store.campaigns.Delete(id);
  }
  EXPECT_EQ(store.blobs.BytesOf("ann"), 70);
  store.blobs.DropUploadsBefore(2);
  EXPECT_EQ(store.blobs.BytesOf("ann"), 0);
}

TEST_F(Storing, ATokenIsKeptOnlyAsItsDigest) {
  std::string token;
  {
    Store store{Database(file_)};
    token = store.users.NewToken({Caller::Role::kUser, "ann"});
    store.database.Commit();
  }
  EXPECT_EQ(ReadFile(file_).find(token.substr(5)), std::string::npos);
  EXPECT_EQ(Store{Database(file_)}.users.Tokens().at(DigestOf(token)).user, "ann");
}

TEST_F(Storing, AStoreOfTheFirstFormatKeepsItsDataAndGainsSeries) {
  const fs::path source = folder_.path() / "source";
  std::uint64_t bytes = 0;
  std::uint32_t attempt = 0;
  {
    Store store{Database(source)};
    store.users.Add("ann", "account");
    Add(store, "c");
    store.campaigns.AddResult("c", Done("a"), 0);
    store.blobs.Hold("ann", "blob", 5000, 1);
    store.blobs.Use("c", "ann", "blob");
    attempt = store.fleet.AddLease({});
    bytes = store.blobs.BytesOf("ann");
    store.database.Commit();
  }
  {
    SQLite::Database old(file_.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
    old.exec(kMigrations[0]);
    old.exec("PRAGMA user_version = 1; ATTACH '" + source.string() + "' AS source");
    for (const std::string table :
         {"users", "campaigns", "documents", "results", "holdings", "blob_uses", "leases"})
      old.exec("INSERT INTO main." + table + " SELECT * FROM source." + table);
  }
  {
    Store store{Database(file_)};
    EXPECT_EQ(store.users.AccountOf("ann"), "account");
    EXPECT_EQ(store.campaigns.Campaign("c").owner(), "ann");
    EXPECT_EQ(store.campaigns.Results("c").at(0).DebugString(), Done("a").DebugString());
    EXPECT_TRUE(store.blobs.Holds("ann", "blob"));
    EXPECT_EQ(store.blobs.BytesOf("ann"), bytes);
    EXPECT_TRUE(store.fleet.EndLease(attempt));
    store.series.FindOrAdd("ann", "heat");
    store.database.Commit();
  }
  EXPECT_TRUE(Store{Database(file_)}.series.Find("ann", "heat"));
}

TEST_F(Storing, ANewerOrDamagedStoreIsRefusedAndLeftAsItIs) {
  {
    Store store{Database(file_)};
    Add(store, "c");
    for (int key = 0; key < 500; ++key)
      store.campaigns.AddResult("c", Done(std::to_string(key)), 0);
    store.database.Commit();
  }
  const std::string sound = ReadFile(file_);
  SQLite::Database(file_.string(), SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 99");
  EXPECT_THAT(RefusalThatChangesNothing(), HasSubstr("newer qaas"));
  for (const std::string& damaged :
       {std::string(), std::string(4096, 'x'), sound.substr(0, sound.size() / 2),
        std::string(sound).replace(sound.size() / 2, 8192, 8192, 'x')}) {
    Put(file_, damaged);
    EXPECT_THAT(RefusalThatChangesNothing(), HasSubstr("is damaged"));
  }
}

}  // namespace
}  // namespace qaas
