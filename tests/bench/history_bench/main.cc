// history_bench: see the script `history`.
#include <fmt/format.h>

#include <chrono>

#include "aggregator/history/series_history.h"
#include "aggregator/stats/averages.h"
#include "cli/campaign/references_folder.h"
#include "common/installation.h"
#include "common/names.h"
#include "common/subprocess.h"
#include "controller/store/store.h"
#include "tests/bench/targets.h"

namespace qaas {
namespace {

// The compiler and the source change every night.
pb::Report InventedNight(int night) {
  pb::Report report;
  report.mutable_campaign()->set_id(fmt::format("nightly-{:015}", night));
  report.mutable_campaign()->set_submitted(FormatTime(std::int64_t(86400) * night));
  report.mutable_campaign()->mutable_machine()->set_node_class(DigestOf("class"));
  report.mutable_campaign()->mutable_machine()->set_cpu_model("A 96-core processor");
  for (int number = 0; number < 100; ++number) {
    pb::VariantReport& row = *report.add_variants();
    row.set_name(fmt::format("trunk_O3_native_{}", number));
    row.set_seconds(1 + 1e-4 * night);
    row.set_build_cpu_seconds(30.25);
    row.set_code_bytes(1 << 20);
    pb::Night::Entry& entry = *report.mutable_night()->add_series();
    entry.set_variant(row.name());
    entry.set_outcome(pb::Regression::PASSED);
    entry.mutable_reference();
    entry.mutable_slowdown()->set_value(row.seconds() / 1.0123);
    entry.mutable_slowdown()->set_low(row.seconds() / 1.0234);
    entry.mutable_slowdown()->set_high(row.seconds() / 0.9987);
    *entry.mutable_level() = entry.slowdown();
    pb::BuildOrigin& origin = *entry.mutable_tonight();
    (*origin.mutable_compilers())["c"] =
        fmt::format("gcc (GCC) 15.0.0 {:08} (experimental)", night);
    origin.set_source_revision(DigestOf(std::to_string(night)));
    origin.set_flags("-O3 -march=native -funroll-loops");
  }
  return report;
}

void StoreAYear(const fs::path& top) {
  MakePrivateFolder(top / "home");
  MakePrivateFolder(top / "home/controller");
  Store store{Database(top / "home/controller/store.sqlite")};
  const SeriesRecords::Book book = store.series.FindOrAdd(std::string(kAdminName), "nightly");
  for (int night = 1; night <= 365; ++night) {
    const pb::Report report = InventedNight(night);
    store.series.PutNight(book, PointsOf(report));
    ReferencesFolder(top / "references", "nightly").Record(report, nullptr);
  }
  store.database.Commit();
}

void Time(const fs::path& top, const Strings& options) {
  Command command{.arguments = {MainProgram("qaas"), "history", "nightly"}, .folder = top};
  Append(command.arguments, options);
  command.environment["QAAS_HOME"] = top / "home";
  command.environment.erase("QAAS_ACCESS");
  std::vector<double> seconds;
  for (int run = 0; run < 5; ++run) {
    const auto start = std::chrono::steady_clock::now();
    if (const Captured ran = Capture(command); !ran.ok()) throw std::runtime_error(ran.err);
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  Show("qaas history " + Join(options, " "), FormatDuration(Median(seconds)), Median(seconds) <= 1);
}

}  // namespace
}  // namespace qaas

int main() {
  const qaas::TemporaryFolder top;
  qaas::StoreAYear(top.path());
  for (const char* options : {"", "--json", "--out page", "--references references"})
    qaas::Time(top.path(), qaas::Split(options, ' '));
  return qaas::AllTargetsMet() ? 0 : 1;
}
