// Loads a real controller at a tenth of the target size and at the whole, and prints what it took.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <future>
#include <thread>

#include "common/installation.h"
#include "common/rpc/blob_transfer.h"
#include "common/subprocess.h"
#include "controller/store/store.h"
#include "proto/service.grpc.pb.h"
#include "tests/bench/service_bench/crowd.h"
#include "tests/support/invented/invented_work.h"

namespace qaas {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr int kUsers = 10;
// Some are built before the last campaign has come to its variants.
constexpr int kVariants = 135;

struct Figures {
  double queued_tasks = 0;
  double results_a_second = 0;
  double cpu_microseconds_a_result = 0;
  double queue_ms_at_rest = 0;
  double queue_ms_under_load = 0;
  double peak_mib = 0;
  double seconds_to_answer = 0;
  double seconds_to_first_result = 0;
  double seconds_to_all_agents = 0;
  double seconds_to_whole_queue = 0;
  double files_a_second = 0;
  double lost_results = 0;
};

double SecondsSince(steady_clock::time_point start) {
  return std::chrono::duration<double>(steady_clock::now() - start).count();
}

class Trial {
 public:
  explicit Trial(int size) : size_(size) {}
  Trial(const Trial&) = delete;
  ~Trial() { Kill(); }

  Figures Run() {
    WriteFile(folder_.path() / "settings", "requests: {per_second: 100000}\n");
    Start("127.0.0.1:0");
    Await([&] { return fs::exists(AdminFile()); });
    admin_ = ReadAccessFile(AdminFile());
    crowd_.emplace(ReadAccessFile(folder_.path() / "home/agent.access"), size_);
    Await([&] { return crowd_->connected() == size_; });
    SubmitAll();
    crowd_->Begin(size_);
    Await([&] { return crowd_->holding(); });
    std::this_thread::sleep_for(3s);

    figures_.queued_tasks = QueuedTasks();
    figures_.queue_ms_at_rest = MedianQueueTime([&, left = 9]() mutable { return left-- > 0; });
    Restart();
    Flow();
    NotePeak();
    crowd_->Hold(true);
    SendFiles();
    Kill();
    CountLosses();
    return figures_;
  }

 private:
  fs::path AdminFile() const { return folder_.path() / "home/admin.access"; }

  void Start(const std::string& listen) {
    const Descriptor log = Open(folder_.path() / "log", O_WRONLY | O_CREAT | O_APPEND);
    controller_.emplace(
        Command{.arguments = {MainProgram("qaas-controller"), "--home", folder_.path() / "home",
                              "--listen", listen, "--config", folder_.path() / "settings"},
                .descriptors = {{STDERR_FILENO, log.get()}}});
  }

  void Kill() {
    if (!controller_) return;
    controller_->Signal(SIGKILL);
    controller_->Wait();
  }

  void Await(const std::function<bool()>& condition) {
    for (const auto start = steady_clock::now(); !condition(); std::this_thread::sleep_for(20ms)) {
      if (crowd_) crowd_->Tend();
      if (SecondsSince(start) > 300 || controller_->WaitFor({}))
        throw std::runtime_error("it is stuck:\n" + LastLines(ReadFile(folder_.path() / "log"), 9));
    }
  }

  std::optional<pb::Queue> Queue() const {
    const Peer peer(admin_);
    pb::Queue queue;
    const bool answered =
        pb::Campaigns::Stub(peer.channel()).GetQueue(peer.NewCall().get(), {}, &queue).ok();
    return answered ? std::optional(queue) : std::nullopt;
  }

  double QueuedTasks() const {
    const pb::Queue queue = Queue().value();
    double count = 0;
    for (const pb::QueueEntry& entry : queue.campaigns()) count += entry.queued_tasks();
    return count;
  }

  void SubmitAll() {
    const fs::path source = folder_.path() / "settings";
    pb::BlobId blob;
    blob.set_digest(DigestOfFile(source));
    pb::Submission submission;
    *submission.mutable_campaign() = InventedCampaign(kVariants, blob.digest());
    for (int user = 0; user < kUsers; ++user) {
      const std::string name = fmt::format("user{}", user);
      WriteFile(folder_.path() / name, Capture({.arguments = {MainProgram("qaas"), "user", "add",
                                                              name, "--access", AdminFile()}})
                                           .out);
      const Peer peer(ReadAccessFile(folder_.path() / name));
      Upload(peer, *peer.NewCall(), Open(source, O_RDONLY), blob);
      for (int number = 0; number < size_ / kUsers; ++number) {
        submission.set_request_id(RandomHex());
        submission.mutable_campaign()->set_name(fmt::format("{}-{}", name, number));
        pb::CampaignStatus status;
        ThrowUnlessOk(
            pb::Campaigns::Stub(peer.channel()).Submit(peer.NewCall().get(), submission, &status));
      }
    }
  }

  // Of the whole command, from its start to its exit.
  double MedianQueueTime(const std::function<bool()>& again) const {
    std::vector<double> times;
    do {
      const auto start = steady_clock::now();
      const Captured shown =
          Capture({.arguments = {MainProgram("qaas"), "queue", "--access", AdminFile()}});
      if (!shown.ok()) throw std::runtime_error(shown.err);
      times.push_back(1000 * SecondsSince(start));
      std::this_thread::sleep_for(1s);
    } while (again());
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

  // With the whole queue, a task on every node, and a result that is ready meanwhile.
  void Restart() {
    NotePeak();
    const auto killed = steady_clock::now();
    Kill();
    Start(admin_.address);
    const std::size_t before = crowd_->acknowledged();
    crowd_->AnswerOne();
    while (!Queue()) std::this_thread::sleep_for(20ms);
    figures_.seconds_to_answer = SecondsSince(killed);
    auto first_result = std::async(std::launch::async, [&] {
      while (crowd_->acknowledged() == before && SecondsSince(killed) < 60)
        std::this_thread::sleep_for(2ms);
      return SecondsSince(killed);
    });
    Await([&] { return crowd_->connected() == size_; });
    figures_.seconds_to_all_agents = SecondsSince(killed);
    figures_.seconds_to_first_result = first_result.get();
    Await([&] {
      std::this_thread::sleep_for(200ms);
      return QueuedTasks() >= figures_.queued_tasks - 1;
    });
    figures_.seconds_to_whole_queue = SecondsSince(killed);
  }

  // Through 50 builds a campaign.
  void Flow() {
    const std::size_t before = crowd_->acknowledged();
    const double cpu_before = CpuSeconds();
    const auto start = steady_clock::now();
    const auto flowing = [&] { return crowd_->acknowledged() - before < std::size_t(50) * size_; };
    crowd_->Hold(false);
    auto queue_time = std::async(std::launch::async, [&] { return MedianQueueTime(flowing); });
    Await([&] { return !flowing(); });
    const auto results = double(crowd_->acknowledged() - before);
    figures_.results_a_second = results / SecondsSince(start);
    figures_.cpu_microseconds_a_result = 1e6 * (CpuSeconds() - cpu_before) / results;
    figures_.queue_ms_under_load = queue_time.get();
  }

  // A real build sends three, before its result.
  void SendFiles() {
    constexpr int kSenders = 16;
    constexpr int kFilesEach = 100;
    const auto start = steady_clock::now();
    std::vector<std::jthread> senders;
    senders.reserve(kSenders);
    for (int sender = 0; sender < kSenders; ++sender) {
      senders.emplace_back([this] {
        const Peer peer(admin_);
        for (int number = 0; number < kFilesEach; ++number) {
          const std::string text = RandomHex() + std::string(16 << 10, 'x');
          const Descriptor file = MemoryFile();
          WriteAll(file, text);
          pb::BlobId id;
          id.set_digest(DigestOf(text));
          Upload(peer, *peer.NewCall(), file, id);
        }
      });
    }
    senders.clear();
    figures_.files_a_second = kSenders * kFilesEach / SecondsSince(start);
  }

  void CountLosses() {
    const Store store{Database(folder_.path() / "home/controller/store.sqlite")};
    std::size_t stored = 0;
    for (const CampaignRow& row : store.campaigns.OwnedBy(""))
      stored += store.campaigns.Results(row.status.id()).size();
    figures_.lost_results =
        double(crowd_->acknowledged() - std::min(stored, crowd_->acknowledged()));
  }

  std::string ProcessFile(const char* name) const {
    return ReadFile(fmt::format("/proc/{}/{}", controller_->pid(), name));
  }

  double CpuSeconds() const {
    const Strings fields = Split(ProcessFile("stat"), ' ');
    return (std::stod(fields.at(13)) + std::stod(fields.at(14))) / double(sysconf(_SC_CLK_TCK));
  }

  void NotePeak() {
    const std::string status = ProcessFile("status");
    figures_.peak_mib =
        std::max(figures_.peak_mib, std::stod(status.substr(status.find("VmHWM:") + 6)) / 1024);
  }

  const int size_;
  const TemporaryFolder folder_;
  std::optional<Subprocess> controller_;
  Access admin_;
  std::optional<Crowd> crowd_;
  Figures figures_;
};

bool Report(const Figures& tenth, const Figures& whole) {
  bool met = true;
  const auto row = [&](const char* name, double Figures::* figure, double least, double most) {
    const bool good = whole.*figure >= least && whole.*figure <= most;
    const std::string target = least > 0          ? fmt::format(">= {}", least)
                               : std::isinf(most) ? ""
                                                  : fmt::format("<= {}", most);
    fmt::print("{:<44}{:>12.2f}{:>14.2f}  {}{}\n", name, tenth.*figure, whole.*figure, target,
               good ? "" : "  MISSED");
    met = met && good;
  };
  fmt::print("{:<44}{:>12}{:>14}  target\n", "", "100 agents", "1,000 agents");
  row("tasks queued", &Figures::queued_tasks, 100'000, INFINITY);
  row("results stored a second", &Figures::results_a_second, 2000, INFINITY);
  // Linear cost is an equal cost for each result.
  row("controller's CPU time a result, us", &Figures::cpu_microseconds_a_result, 0,
      std::round(1.5 * tenth.cpu_microseconds_a_result));
  row("files of 16 KiB stored a second", &Figures::files_a_second, 0, INFINITY);
  row("qaas queue at rest, median ms", &Figures::queue_ms_at_rest, 0, 200);
  row("qaas queue under load, median ms", &Figures::queue_ms_under_load, 0, 200);
  row("controller's peak memory, MiB", &Figures::peak_mib, 0, 300);
  row("from SIGKILL to an answer, s", &Figures::seconds_to_answer, 0, 2);
  row("from SIGKILL to a stored result, s", &Figures::seconds_to_first_result, 0, 2);
  row("from SIGKILL until all agents are back, s", &Figures::seconds_to_all_agents, 0, INFINITY);
  row("from SIGKILL until all is planned again, s", &Figures::seconds_to_whole_queue, 0, INFINITY);
  row("acknowledged results missing after SIGKILL", &Figures::lost_results, 0, 0);
  return met;
}

}  // namespace
}  // namespace qaas

int main() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  qaas::SetUpGrpc([](const char*) {});
  const qaas::Figures tenth = qaas::Trial(100).Run();
  return qaas::Report(tenth, qaas::Trial(1000).Run()) ? 0 : 1;
}
