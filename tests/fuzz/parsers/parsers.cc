#include "tests/fuzz/parsers/parsers.h"

#include <yaml-cpp/exceptions.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <sstream>

#include "agent/check/number.h"
#include "agent/launch/command_line.h"
#include "agent/remarks/gcc_record.h"
#include "agent/remarks/llvm_record.h"
#include "agent/sample/ring_reader.h"
#include "cli/campaign/campaign_file.h"
#include "cli/campaign/json_file.h"
#include "common/errors.h"
#include "common/records.h"
#include "common/shell.h"
#include "common/slurm/job_status.h"
#include "tests/support/shipped_families.h"
#include "toolchain/shim/command_line.h"

namespace qaas {
namespace {

void Demand(bool holds, const char* rule) {
  if (!holds) throw std::logic_error(rule);
}

// In a project's folder.
fs::path Saved(const char* name, const std::string& text) {
  static const TemporaryFolder folder;
  if (!fs::exists(folder.path() / "Makefile")) WriteFile(folder.path() / "Makefile", "p:\n");
  WriteFile(folder.path() / name, text);
  return folder.path() / name;
}

void TryCampaign(const std::string& input) {
  const pb::Campaign campaign = CheckCampaign(
      {.file = Saved("qaas.yaml", input), .on_note = [](const std::string&) {}}, ShippedFamilies());
  Demand(pb::Campaign().ParseFromString(campaign.SerializeAsString()), "a campaign can travel");
}

void TryJson(const std::string& input) { ReadJsonFile(Saved("job.json", input)); }

void TryShell(const std::string& input) {
  const Strings plain = PlainWords(input);
  Unforgiving(ShellLine(Placeholders{.paths = {{"build", "/a 'b'"}}}.InCommand(input)));
  const Strings words = ShellSplit(input);
  Demand(ShellSplit(ShellJoin(words)) == words, "quoting keeps words");
  Demand(plain.empty() || plain == words, "a plain command has the shell's words");
}

void TryCompilerLine(const std::string& input) {
  const Strings words = ParseResponseFile(input);
  Strings kept;
  for (const Argument& argument :
       ParseCommandLine(words, Language::kC, ShippedFamilies().rules()).arguments)
    Append(kept, argument.words);
  Demand(kept == words, "a command line keeps its words");
}

void TryNumbers(const std::string& input) {
  Demand(!ShowsNan(input) || ShowsNonFinite(input), "NaN is not finite");
  for (std::string_view rest = input; !rest.empty();) {
    const std::size_t before = rest.size();
    const std::optional<Number> number = TakeNumber(rest);
    if (!number) rest.remove_prefix(1);
    Demand(rest.size() < before, "a number takes up text");
    Demand(!number || !std::isnan(number->ToDouble()), "a number has a value");
  }
}

void TryText(const std::string& input) {
  pb::Tool message;
  message.set_banner(ValidUtf8(input));
  Demand(pb::Tool().ParseFromString(message.SerializeAsString()), "Protobuf takes valid text");
  const std::string tail = LastLines(input, 3);
  Demand(tail.size() <= 4096 && Printable(tail) == tail, "last lines are short and printable");
  const std::size_t gap = input.find('\n');
  PathMatches(input.substr(0, gap), input.substr(gap + 1));
}

void TryRecords(const std::string& input) {
  for (const Record& record : Record::DecodeAll(input)) {
    const std::vector<Record> again = Record::DecodeAll(record.Encode());
    Demand(again.size() == 1 && again[0].Encode() == record.Encode(), "a record reads back");
  }
}

void TrySqueue(const std::string& input) {
  for (const JobStatus& job : ParseSqueue(input))
    Demand(Printable(job.Describe()) == job.Describe(), "a job's state is printable");
}

template <VectoriserAttempts (*read)(std::istream&)>
void TryRemarks(const std::string& input) {
  std::istringstream record(input);
  read(record);
}

// The input wraps around the ring's end.
void TryRing(const std::string& input) {
  constexpr std::size_t kTail = 16;
  std::string bytes = input;
  bytes.resize(std::bit_ceil(input.size() + 2 * kTail));
  std::rotate(bytes.begin(), bytes.begin() + kTail, bytes.end());
  Events events;
  const std::size_t tail = bytes.size() - kTail;
  ReadRing({.bytes = bytes, .tail = tail, .head = tail + input.size()}, {}, events);
  Demand(events.size() <= input.size(), "a ring holds no more events than bytes");
}

template <ParserTrial trial, typename Refusal = UserError>
void OrRefuse(const std::string& input) {
  try {
    trial(input);
  } catch (const Refusal& error) {
    Demand(*error.what() != '\0', "a refusal says why");
  }
}

}  // namespace

const std::map<std::string, ParserTrial>& ParserTrials() {
  static const std::map<std::string, ParserTrial> trials = {
      {"campaign", OrRefuse<TryCampaign>},
      {"compiler_line", OrRefuse<TryCompilerLine>},
      {"gcc_remarks", TryRemarks<ReadGccRecord>},
      {"json", OrRefuse<TryJson>},
      {"llvm_remarks", OrRefuse<TryRemarks<ReadLlvmRecord>, YAML::Exception>},
      {"numbers", TryNumbers},
      {"records", TryRecords},
      {"ring", TryRing},
      {"shell", OrRefuse<TryShell>},
      {"squeue", TrySqueue},
      {"text", TryText}};
  return trials;
}

}  // namespace qaas

// libFuzzer's entry; see scripts/fuzz.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const qaas::ParserTrial trial = qaas::ParserTrials().at(std::getenv("QAAS_PARSER"));
  trial(std::string(data, size));
  return 0;
}
