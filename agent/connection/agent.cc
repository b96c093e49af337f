#include "agent/connection/agent.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <list>

#include "agent/connection/scratch.h"
#include "agent/connection/task_process.h"
#include "agent/topology/machine.h"
#include "common/file_lock.h"
#include "common/rpc/blob_transfer.h"
#include "common/rpc/channel.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

bool SameLease(const pb::Lease& a, const pb::Lease& b) {
  return a.campaign() == b.campaign() && a.key() == b.key() && a.attempt() == b.attempt();
}

class Connection {
 public:
  explicit Connection(const AgentSettings& settings)
      : home_(settings.home),
        scratch_(home_),
        machine_(DescribeMachine()),
        channel_(OpenChannel(settings.controller)),
        stream_(pb::Agents::Stub(channel_).Work(&context_)) {}

  // Returns when the stream has ended, and with it every task.
  void Serve() {
    for (const pb::Completion& kept : scratch_.Kept()) Deliver(kept);
    SayHello();
    for (pb::ControllerMessage message; stream_->Read(&message);) {
      if (message.has_assignment()) Start(message.assignment());
      if (message.has_acknowledge()) scratch_.Forget(message.acknowledge());
      if (message.has_revoke()) Revoke(message.revoke());
    }
    for (Job& job : jobs_) job.process.Revoke();
    jobs_.clear();
    const grpc::Status status = stream_->Finish();
    if (status.error_code() != grpc::StatusCode::CANCELLED) ThrowUnlessOk(status);
  }

  // From any thread.
  void HangUp() { context_.TryCancel(); }

 private:
  struct Job {
    pb::Lease lease;
    TaskProcess process;
    // Last, so that its destructor waits while the rest is still there.
    std::future<void> finished;
  };

  void Send(const pb::AgentMessage& message) {
    const std::lock_guard lock(sending_);
    stream_->Write(message);
  }

  void SayHello() {
    pb::AgentMessage message;
    pb::Hello& hello = *message.mutable_hello();
    hello.set_protocol(kProtocol);
    hello.set_node_class(machine_.node_class());
    hello.set_cpu_count(OfferedCpus().size());
    Send(message);
  }

  void Start(const pb::Assignment& assignment) {
    jobs_.remove_if([](const Job& job) {
      return job.finished.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    Job& job = jobs_.emplace_back();
    job.lease = assignment.lease();
    job.finished = std::async(std::launch::async,
                              [this, &job, assignment] { Deliver(Do(assignment, job.process)); });
  }

  void Revoke(const pb::Lease& lease) {
    for (Job& job : jobs_) {
      if (SameLease(job.lease, lease)) job.process.Revoke();
    }
  }

  pb::Completion Do(const pb::Assignment& assignment, TaskProcess& process) {
    try {
      for (const std::string& digest : assignment.task().input_digests())
        Download(channel_, scratch_.blobs(), digest);
      const fs::path cache = home_ / "ccache" / assignment.campaign().owner();
      pb::Completion completion = process.Run(assignment, scratch_, cache);
      if (completion.has_result()) {
        completion.mutable_result()->set_node(machine_.host());
        scratch_.Keep(completion);
      }
      return completion;
    } catch (const std::exception& error) {
      return Died(assignment.lease(), error);
    }
  }

  static pb::Completion Died(const pb::Lease& lease, const std::exception& error) {
    pb::Completion completion;
    *completion.mutable_lease() = lease;
    completion.set_cause_of_death(Printable(error.what()));
    return completion;
  }

  void Deliver(const pb::Completion& completion) {
    pb::AgentMessage message;
    try {
      for (const std::string& digest : completion.result().output_digests())
        Upload(channel_, scratch_.blobs(), digest);
      *message.mutable_completion() = completion;
    } catch (const std::exception& error) {
      *message.mutable_completion() = Died(completion.lease(), error);
    }
    Send(message);
  }

  const fs::path home_;
  const Scratch scratch_;
  const pb::Machine machine_;
  const std::shared_ptr<grpc::Channel> channel_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientReaderWriter<pb::AgentMessage, pb::ControllerMessage>> stream_;
  std::mutex sending_;
  std::list<Job> jobs_;
};

}  // namespace

void RunAgent(const AgentSettings& settings) {
  MakePrivateFolder(settings.home);
  // The agent of a controller that was killed may still be clearing up.
  const Descriptor lock = WaitForLock(settings.home / "lock");

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  Connection connection(settings);
  [[maybe_unused]] const std::future<void> watcher = std::async(std::launch::async, [&] {
    int signal = 0;
    sigwait(&signals, &signal);
    connection.HangUp();
  });
  const auto wake_watcher = [](void*) { kill(getpid(), SIGTERM); };
  const std::unique_ptr<void, decltype(wake_watcher)> on_exit(&connection);
  connection.Serve();
}

}  // namespace qaas
