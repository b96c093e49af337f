#include "cli/commands/private_hold.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "common/account.h"
#include "common/installation.h"
#include "common/pipe.h"
#include "common/rpc/home.h"
#include "common/subprocess.h"
#include "proto/service.grpc.pb.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto kPatience = 90s;

// Nothing if another command's controller was quicker.
std::optional<Subprocess> StartController(const Home& home) {
  Pipe greeting;
  const Descriptor nothing = Open("/dev/null", O_RDWR);
  Subprocess controller(
      {.arguments = {MainProgram("qaas-controller"), "--private", "--home", home.folder()},
       .descriptors = {{0, nothing.get()}, {1, greeting.write_end.get()}, {2, nothing.get()}},
       .own_session = true});
  greeting.write_end.Close();
  const std::string said = ReadSome(greeting.read_end);
  if (said == kReadyLine) return controller;
  if (controller.Wait() == kHomeIsTaken) return std::nullopt;
  throw std::runtime_error(said.empty() ? "the controller failed to start"
                                        : std::string(Trim(said)));
}

}  // namespace

class PrivateHold::Attachment {
 public:
  Attachment() {
    const auto deadline = steady_clock::now() + kPatience;
    // A controller may be starting, or exiting.
    while (!TryToAttach()) {
      if (steady_clock::now() > deadline)
        throw std::runtime_error("the controller does not answer; see " + home_.LogFile().string());
      std::this_thread::sleep_for(20ms);
    }
  }

  ~Attachment() {
    pb::Farewell farewell;
    bool answered = false;
    if (const auto call = peer_->NewCall()) {
      call->set_deadline(std::chrono::system_clock::now() + 10s);
      answered = pb::Campaigns::Stub(peer_->channel()).Detach(call.get(), welcome_, &farewell).ok();
    }
    call_->TryCancel();
    hold_->Finish();
    hold_.reset();
    call_.reset();
    peer_.reset();
    if (started_ && (farewell.exiting() || !answered)) {
      started_->WaitFor(kPatience);
    } else if (farewell.exiting()) {
      // Briefly, since the next holder may be another command's controller.
      const auto deadline = steady_clock::now() + 10s;
      while (fs::exists(home_.Socket()) && steady_clock::now() < deadline)
        std::this_thread::sleep_for(5ms);
    }
  }

  const Peer& peer() const { return *peer_; }

 private:
  bool TryToAttach() {
    const std::optional<std::string> holder = home_.Holder();
    if (!holder) {
      started_ = StartController(home_);
    } else if (!holder->empty() && holder != HostName()) {
      throw UserError(fmt::format(
          "{} is in use on the host {}. Run this command there, or set QAAS_HOME to another folder",
          home_.folder().string(), Printable(*holder)));
    }
    hold_.reset();
    peer_.emplace(Access{home_.Address()});
    call_ = peer_->NewCall();
    hold_ = pb::Campaigns::Stub(peer_->channel()).Attach(call_.get(), {});
    if (hold_->Read(&welcome_)) return true;
    const grpc::StatusCode code = hold_->Finish().error_code();
    if (code == grpc::StatusCode::UNAUTHENTICATED) {
      throw UserError(fmt::format("a shared controller has the home {}; give --access {}",
                                  home_.folder().string(), home_.AdminAccess().string()));
    }
    if (code == grpc::StatusCode::FAILED_PRECONDITION) {
      throw UserError("another version of qaas is using " + home_.folder().string() +
                      "; wait for it, or set QAAS_HOME to another folder");
    }
    return false;
  }

  const Home home_ = Home::OfUser();
  std::optional<Subprocess> started_;
  std::optional<Peer> peer_;
  std::unique_ptr<grpc::ClientContext> call_;
  std::unique_ptr<grpc::ClientReader<pb::Welcome>> hold_;
  pb::Welcome welcome_;
};

PrivateHold::PrivateHold() : attachment_(std::make_unique<Attachment>()) {}

PrivateHold::~PrivateHold() = default;

const Peer& PrivateHold::controller() const { return attachment_->peer(); }

}  // namespace qaas
