#include "agent/launch/protocol.h"

#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "common/records.h"

namespace qaas {
namespace {

template <typename Number>
void AddNumber(Record& record, std::string_view name, Number number) {
  std::array<char, 32> text{};
  record.Add(name, {text.data(), std::to_chars(text.begin(), text.end(), number).ptr});
}

template <typename Number>
Number GetNumber(const Record& record, std::string_view name) {
  const std::string text = record.Get(name);
  Number number{};
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string Listed(const std::vector<int>& numbers) {
  std::string list;
  for (const int number : numbers) list += std::to_string(number) + " ";
  return list;
}

std::vector<int> NumbersIn(const std::string& list) {
  std::vector<int> numbers;
  for (const std::string& number : Split(list, ' ')) numbers.push_back(std::stoi(number));
  return numbers;
}

void AddSampling(Record& record, const SampleRequest& sampling) {
  record.Add("samples", sampling.file.string());
  AddNumber(record, "start", sampling.start_seconds);
  if (sampling.origin) AddNumber(record, "origin", sampling.origin->count());
  for (const CounterCode& counter : sampling.counters) {
    AddNumber(record, "counter_type", counter.type);
    AddNumber(record, "counter_config", counter.config);
    AddNumber(record, "counter_with_previous", int(counter.with_previous));
  }
}

std::optional<SampleRequest> GetSampling(const Record& record) {
  SampleRequest sampling{record.Get("samples"), GetNumber<double>(record, "start")};
  if (sampling.file.empty()) return std::nullopt;
  if (!record.Get("origin").empty())
    sampling.origin = Nanos(GetNumber<Nanos::rep>(record, "origin"));
  const Strings configs = record.GetAll("counter_config");
  const Strings grouped = record.GetAll("counter_with_previous");
  for (const std::string& type : record.GetAll("counter_type")) {
    const std::size_t index = sampling.counters.size();
    sampling.counters.push_back({static_cast<std::uint32_t>(std::stoul(type)),
                                 std::stoull(configs.at(index)), grouped.at(index) == "1"});
  }
  return sampling;
}

}  // namespace

bool LaunchReport::EndedWell(const std::vector<int>& good_codes) const {
  return error.empty() && end == End::kByItself && WIFEXITED(wait_status) &&
         std::ranges::count(good_codes, WEXITSTATUS(wait_status)) > 0;
}

RankFiles::RankFiles(const fs::path& folder, std::size_t rank)
    : request(folder / (std::to_string(rank) + ".request")),
      claim(folder / std::to_string(rank)),
      out(claim / "stdout"),
      err(claim / "stderr"),
      report(claim / "report") {}

std::string Encode(const LaunchRequest& request) {
  Record record;
  record.Add("command", request.command);
  record.AddAll("variable", EnvironmentEntries(request.environment));
  record.Add("folder", request.folder.string());
  record.Add("cpus", Listed(request.cpus));
  AddNumber(record, "watch_threads", static_cast<int>(request.watch_threads));
  AddNumber(record, "grace", request.grace_seconds);
  AddNumber(record, "rank", static_cast<int>(request.rank));
  record.Add("good_codes", Listed(request.good_codes));
  record.Add("host", request.host);
  AddNumber(record, "clock_offset", request.clock_offset.count());
  AddNumber(record, "timeout", request.timeout_seconds);
  AddNumber(record, "foreground", static_cast<int>(request.foreground));
  if (request.sampling) AddSampling(record, *request.sampling);
  return record.Encode();
}

std::optional<LaunchRequest> DecodeLaunchRequest(std::string_view bytes) {
  const std::vector<Record> records = Record::DecodeAll(bytes);
  if (records.size() != 1) return std::nullopt;
  const Record& record = records.front();
  return LaunchRequest{.command = record.Get("command"),
                       .environment = ParseEnvironment(record.GetAll("variable")),
                       .folder = record.Get("folder"),
                       .cpus = NumbersIn(record.Get("cpus")),
                       .timeout_seconds = GetNumber<double>(record, "timeout"),
                       .foreground = GetNumber<int>(record, "foreground") != 0,
                       .sampling = GetSampling(record),
                       .watch_threads = GetNumber<int>(record, "watch_threads") != 0,
                       .grace_seconds = GetNumber<double>(record, "grace"),
                       .rank = GetNumber<int>(record, "rank") != 0,
                       .good_codes = NumbersIn(record.Get("good_codes")),
                       .host = record.Get("host"),
                       .clock_offset = Nanos(GetNumber<Nanos::rep>(record, "clock_offset"))};
}

std::string Encode(const LaunchReport& report) {
  Record record;
  record.Add("error", report.error);
  AddNumber(record, "end", static_cast<int>(report.end));
  AddNumber(record, "status", report.wait_status);
  AddNumber(record, "seconds", report.seconds);
  AddNumber(record, "cpu_seconds", report.cpu_seconds);
  AddNumber(record, "max_rss", report.max_rss_bytes);
  record.Add("cpus", Listed(report.cpus));
  for (const std::vector<int>& mask : report.thread_masks) record.Add("thread_mask", Listed(mask));
  AddNumber(record, "ended", report.ended.count());
  return record.Encode();
}

std::optional<LaunchReport> DecodeLaunchReport(std::string_view bytes) {
  const std::vector<Record> records = Record::DecodeAll(bytes);
  if (records.size() != 1) return std::nullopt;
  const Record& record = records.front();
  std::vector<std::vector<int>> masks;
  for (const std::string& mask : record.GetAll("thread_mask")) masks.push_back(NumbersIn(mask));
  return LaunchReport{.error = record.Get("error"),
                      .end = static_cast<LaunchReport::End>(GetNumber<int>(record, "end")),
                      .wait_status = GetNumber<int>(record, "status"),
                      .seconds = GetNumber<double>(record, "seconds"),
                      .cpu_seconds = GetNumber<double>(record, "cpu_seconds"),
                      .max_rss_bytes = GetNumber<std::uint64_t>(record, "max_rss"),
                      .cpus = NumbersIn(record.Get("cpus")),
                      .thread_masks = std::move(masks),
                      .ended = Nanos(GetNumber<Nanos::rep>(record, "ended"))};
}

}  // namespace qaas
