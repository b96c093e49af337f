#include "agent/connection/job.h"

#include "agent/connection/accounts.h"
#include "agent/connection/outcomes.h"
#include "common/rpc/blob_transfer.h"

namespace qaas {
namespace {

pb::BlobId IdOf(const std::string& digest, const std::string& campaign) {
  pb::BlobId id;
  id.set_digest(digest);
  id.set_campaign(campaign);
  return id;
}

void SendUp(const Workshop& workshop, uid_t account, const pb::BlobId& id) {
  const Descriptor file = workshop.cache.Open(account, id.digest());
  if (!file) throw BlobLost("a file that the task made is gone");
  Courier::Trips trips;
  workshop.courier.Carry(trips, [&](const Peer& controller, grpc::ClientContext& call) {
    Upload(controller, call, file, id);
  });
}

}  // namespace

pb::Completion Job::Bare() const {
  pb::Completion completion;
  *completion.mutable_lease() = lease_;
  return completion;
}

pb::Completion Job::Do(const pb::Assignment& assignment) {
  if (workshop_.disk.Check()) return Bare();
  pb::Completion completion = Bare();
  try {
    completion = Work(assignment);
  } catch (const Courier::Recalled&) {
    return completion;
  } catch (const std::exception& error) {
    completion.mutable_result()->set_unfit(Printable(error.what()));
  }
  if (workshop_.slurm_job != nullptr && TellsOfFailure(completion) &&
      workshop_.slurm_job->IsEnding()) {
    Forget();
    return Bare();
  }
  if (IsDiskToBlame(completion.result())) {
    Forget();
    completion.set_cause_of_death("the disk of its work folders filled up");
  }
  return Deliver(completion);
}

// The cache or a neighbour may have taken the room. A task that was lost runs alone next, so a
// variant that fills the cleared disk again has done so itself.
bool Job::IsDiskToBlame(const pb::TaskResult& result) const {
  if (!workshop_.settings.shared) return false;
  const bool ran_out = RanOutOfDisk(result);
  const bool still_full = workshop_.disk.Check(ran_out);
  return ran_out && (workshop_.disk.IsFirstShortage(lease_) || still_full || result.has_error());
}

pb::Completion Job::Work(const pb::Assignment& assignment) {
  account_ = AccountFor(assignment.campaign().owner(), assignment.account(), workshop_.settings);
  for (const std::string& digest : assignment.task().input_digests()) {
    try {
      workshop_.cache.Provide(account_, digest, [&](const BlobStore& into) {
        workshop_.courier.Carry(fetching_, [&](const Peer& controller, grpc::ClientContext& call) {
          Download(controller, call, into, IdOf(digest, lease_.campaign()));
        });
      });
    } catch (const BlobLost&) {
      pb::Completion completion = Bare();
      completion.set_missing_digest(digest);
      return completion;
    }
  }
  if (workshop_.slurm_job != nullptr && assignment.task().node_count() > 1)
    workshop_.slurm_job->CleanUpLater(workshop_.scratch.folder());
  std::unique_lock quiet(workshop_.quiet, std::defer_lock);
  if (assignment.task().has_round() || assignment.task().has_profile()) quiet.lock();
  pb::Completion completion = process_.Run(Localised(assignment, account_, workshop_.settings),
                                           account_, workshop_.scratch, workshop_.settings);
  // A job has no next agent.
  if (completion.has_result() && !workshop_.settings.allocated)
    workshop_.scratch.Keep(completion, account_);
  return completion;
}

pb::Completion Job::Redeliver(const pb::Completion& kept, uid_t account) {
  account_ = account;
  return Deliver(kept);
}

pb::Completion Job::Deliver(const pb::Completion& completion) {
  pb::Completion failure = Bare();
  try {
    for (const std::string& digest : completion.result().output_digests())
      SendUp(workshop_, account_, IdOf(digest, lease_.campaign()));
    return completion;
  } catch (const BlobLost& error) {
    failure.set_cause_of_death(Printable(error.what()));
  } catch (const std::exception& error) {
    failure.mutable_result()->set_error(Printable(error.what()));
  }
  return failure;
}

void Job::Revoke() {
  workshop_.courier.Recall(fetching_);
  process_.Revoke();
}

void SendCopy(const Workshop& workshop, const pb::WantedBlob& wanted) {
  const std::shared_lock not_beside_a_round(workshop.quiet);
  try {
    SendUp(workshop, AccountFor(wanted.owner(), wanted.account(), workshop.settings),
           IdOf(wanted.digest(), wanted.campaign()));
    Log(Severity::kInfo, "copy_sent", {{"digest", wanted.digest()}});
  } catch (const Courier::Recalled&) {
    return;
  } catch (const std::exception& error) {
    Log(Severity::kDebug, "no_copy", {{"digest", wanted.digest()}, {"cause", error.what()}});
  }
}

}  // namespace qaas
