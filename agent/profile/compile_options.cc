#include "agent/profile/compile_options.h"

#include <algorithm>
#include <map>
#include <span>

#include "agent/profile/function_tables.h"
#include "toolchain/shim/command_line.h"

namespace qaas {
namespace {

// GCC writes "GNU C17 12.2.0 -O2 ...". Clang adds its command line only when asked.
void ReadProducer(const std::string& producer, pb::CompileOptions& options) {
  const Strings words = Split(producer, ' ');
  const auto command = std::ranges::find_if(
      words, [](const std::string& word) { return word[0] == '-' || word[0] == '/'; });
  options.set_compiler(Join(std::span(words.begin(), command), " "));
  options.set_flags_known(command != words.end());
  for (const std::string& word : std::span(command, words.end())) {
    // Macros may hold secrets, and -march=native turns into a hundred flags.
    if (MatchesAny({"-[Omfgx]*", "-std=*", "-tp=*"}, word) && !word.starts_with("-mno-")) {
      options.add_flags(word);
    }
  }
}

// Returns how many things were looked for.
int FindMissing(const Families& families, pb::CompileOptions& options) {
  const std::string maker = options.compiler().substr(0, options.compiler().find(' '));
  const Family* family = families.Find(maker == "GNU" ? "gcc" : maker);
  const bool is_gcc = family != nullptr && family->name == "gcc";
  bool optimised =
      maker.starts_with("Intel") || (family != nullptr && family->optimises_by_default);
  bool targeted = false;
  bool unrolled = false;
  for (const Argument& flag : ParseFlags(ToStrings(options.flags()), families.rules())) {
    if (flag.IsFlagOf(families.rules().optimisation)) {
      optimised = flag.IsFlagOf({"-O[2-9]", "-Ofast", "-fast"});
    }
    if (flag.IsFlagOf(families.rules().target_cpu) && !flag.IsFlagOf({"-mtune=*"})) {
      // GCC records its default too.
      targeted = !flag.IsFlagOf({"-march=x86-64", "-march=armv8-a", "-mcpu=generic"});
    }
    if (flag.IsFlagOf({"-f*unroll-loops", "-funroll-all-loops"})) {
      unrolled = !flag.IsFlagOf({"-fno-*"});
    }
  }
  if (!optimised) options.add_missing("-O2");
  if (!targeted) options.add_missing("-march");
  if (is_gcc && !unrolled) options.add_missing("-funroll-loops");
  return is_gcc ? 4 : 3;
}

// The linker's stubs have no source, whatever the flags.
bool WasCompiled(const CodeRow& row) {
  return row.own && row.function != nullptr && !MatchesAny({"*@plt", "\\[plt]"}, row.name);
}

}  // namespace

void AddCompileOptions(const CodeMap& code, const SiteSeconds& seconds,
                       const pb::CompiledFiles& compiled, const Families& families,
                       pb::Profile& profile) {
  // By module, file and producer.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, double> shares;
  std::map<std::uint32_t, double> cpu_by_row;
  for (std::size_t site = 0; site < code.sites().size(); ++site) {
    cpu_by_row[code.sites()[site].row] += seconds.cpu[site];
  }
  for (const auto& [index, cpu] : cpu_by_row) {
    const CodeRow& row = code.rows()[index];
    if (!WasCompiled(row)) continue;
    const pb::Analysis::Unit& unit = row.function->has_unit()
                                         ? row.module->analysis.units(int(row.function->unit()))
                                         : pb::Analysis::Unit::default_instance();
    shares[{row.module->name, unit.file(), unit.producer()}] += cpu / seconds.total_cpu;
  }
  std::multimap<std::string_view, const pb::FlagGroup*> logged;
  for (const pb::FlagGroup& group : compiled.groups()) {
    for (const std::string& file : group.files()) logged.emplace(file, &group);
  }

  double all = 0;
  double judged = 0;
  double score = 0;
  for (const auto& [key, share] : shares) {
    const auto& [module, file, producer] = key;
    pb::CompileOptions& options = *profile.add_compile_options();
    options.set_module(std::string(module));
    options.set_file(std::string(file));
    options.set_share(share);
    // Of a file that was compiled in two ways, the log cannot say which one this is.
    if (logged.count(file) == 1) {
      const pb::FlagGroup& group = *logged.find(file)->second;
      options.set_compiler(group.compiler());
      options.set_flags_known(true);
      *options.mutable_flags() = group.flags();
    } else {
      ReadProducer(std::string(producer), options);
    }
    all += share;
    if (file.empty()) options.add_missing("-g");
    if (file.empty() || options.flags_known()) judged += share;
    if (options.flags_known()) {
      const double looked_for = FindMissing(families, options);
      score += share * (1 - options.missing_size() / looked_for);
    }
  }
  SortByShare(*profile.mutable_compile_options());
  if (2 * judged > all) profile.mutable_metrics()->set_compile_options_score(score / judged);
}

}  // namespace qaas
