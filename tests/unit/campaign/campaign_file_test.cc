#include <rapidcheck.h>

#include <set>

#include "cli/campaign/variant_file.h"
#include "common/patterns/pattern.h"
#include "tests/unit/campaign/project.h"

namespace qaas {
namespace {

using CampaignFile = ProjectTest;

Strings Names(const pb::Campaign& campaign) {
  Strings names;
  for (const pb::Variant& variant : campaign.variants()) names.push_back(variant.name());
  return names;
}

std::string Repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

TEST_F(CampaignFile, TheSmallestGetsEveryDefault) {
  submitter["UNRELATED"] = "stays here";
  const pb::Campaign campaign = Read(kSmallest);
  EXPECT_EQ(campaign.name(), "heat");
  EXPECT_EQ(campaign.file(), folder / "qaas.yaml");
  EXPECT_EQ(campaign.source().origin(), folder);
  ExpectMessage(campaign.build(),
                "command: 'make -j{jobs}' executable: 'heat' timeout_seconds: 3600");
  ExpectMessage(campaign.run(), "command: '{executable}' threads: 1 exit_codes: 0");
  ExpectMessage(campaign.measure(), "margin: 0.01");
  EXPECT_THAT(campaign.presets(), ElementsAre("standard"));
  EXPECT_EQ(campaign.baseline(), "orig");
  EXPECT_THAT(campaign.checks(), IsEmpty());
  EXPECT_EQ(campaign.inherited_env().at("HOME"), top.path());
  EXPECT_FALSE(campaign.inherited_env().contains("UNRELATED"));
}

TEST_F(CampaignFile, BuildRunAndMeasureKeysReachTheCampaign) {
  submitter["LICENCE"] = "27000@server";
  Put(folder / "env.sh",
      "\xEF\xBB\xBF"
      "export A=1\r\nexport B=2\r\n");
  const pb::Campaign campaign = Read(R"(
name: 13.10
modules: [openmpi/5]
setup: env.sh
pass_env: [LICENCE]
build:
  command: |
    ./configure
    make
  executable: ./b/heat
  keep_flags: ["src/dispatch_*.c"]
  env: {FAST: no, MODE: 010}
  jobs: 010
  timeout: 1h 30m
run:
  command: "{executable} | awk '{print}'"
  prepare: ./mesh
  threads: 4
  placement: compact
  exit_codes: [0, 3]
  timeout: 1.5 min
check: exit-code
measure: {margin: 2.5 %, budget: 2h, rounds: 10}
)");
  EXPECT_EQ(campaign.name(), "13.10");
  EXPECT_THAT(campaign.setup().modules(), ElementsAre("openmpi/5"));
  EXPECT_EQ(campaign.setup().script(), "export A=1\nexport B=2\n");
  EXPECT_EQ(campaign.pass_env().at("LICENCE"), "27000@server");
  ExpectMessage(campaign.build(), R"(command: "./configure\nmake" executable: "b/heat"
      keep_flags: "src/dispatch_*.c" env {key: "FAST" value: "no"} env {key: "MODE" value: "010"}
      jobs: 10 timeout_seconds: 5400)");
  ExpectMessage(campaign.run(), R"(command: "{executable} | awk '{print}'" prepare: "./mesh"
      threads: 4 placement: COMPACT exit_codes: [0, 3] timeout_seconds: 90)");
  ExpectMessage(campaign.measure(), "margin: 0.025 budget_seconds: 7200 rounds: 10");
}

TEST_F(CampaignFile, EachKindOfCheckAndMetricIsRead) {
  const pb::Campaign campaign = Read(R"yaml(
build: {executable: heat}
check:
  - {value: 'e = (\S+)', relative: 1.0D-9, absolute: 0, match: last}
  - {value: 'r (\S+)', below: 2, above: -1, in: stderr}
  - {value: 'ok=\w+', equals: ok=yes}
  - {lacks: NOT PASSED, in: ./run.log}
  - {contains: converged}
  - {same: out.bin, as: f32, relative: 1%}
  - {command: "cmp a {reference}/a", once: yes}
metric:
  - {name: rate, value: 'FOM = (\S+)', unit: zones/s}
  - {value: 't (\S+)', match: first, better: lower, in: log}
)yaml");
  pb::Campaign part;
  *part.mutable_checks() = campaign.checks();
  *part.mutable_metrics() = campaign.metrics();
  ExpectMessage(part, R"text(
    checks {in: "stdout" value {pattern: "e = (\\S+)" match: MATCH_LAST tolerance {relative: 1e-9 absolute: 0}}}
    checks {in: "stderr" value {pattern: "r (\\S+)" below: 2 above: -1}}
    checks {in: "stdout" value {pattern: "ok=\\w+" equals: "ok=yes"}}
    checks {in: "run.log" lacks: "NOT PASSED"}
    checks {in: "stdout" contains: "converged"}
    checks {in: "out.bin" same {format: F32 tolerance {relative: 0.01}}}
    checks {command {command: "cmp a {reference}/a" once: true}}
    metrics {name: "rate" pattern: "FOM = (\\S+)" in: "stdout" match: MATCH_LAST unit: "zones/s" higher_is_better: true}
    metrics {name: "metric2" pattern: "t (\\S+)" in: "log" match: MATCH_FIRST})text");
}

TEST_F(CampaignFile, EachMistakeIsRefusedWithItsLineAndCause) {
  struct Mistake {
    std::string text;
    int line;
    std::string cause;
  };
  const std::string check = "build: {executable: heat}\ncheck:\n  - ";
  const std::string variant = kSmallest + "variants:\n  - ";
  const std::string uses =
      kSmallest + "run: {command: 'x {n}'}\nvariants:\n  - {name: a, vars: {n: 1}}\n";
  const std::vector<Mistake> mistakes = {
      {"", 1, "is empty"},
      {"just words", 1, "expected a map"},
      {",\n", 1, "not valid YAML"},
      {std::string("a: 1\nb\0", 7), 2, "not text"},
      {"check: exit-code", 1, "'build' is missing"},
      {"build: {executable: heat}", 1, "'check' is missing"},
      {"build: {executable: ../heat}\ncheck: exit-code", 1, "inside the source"},
      {kSmallest + "varaints: quick", 3, "unknown key 'varaints'; did you mean 'variants'?"},
      {kSmallest + "run:\n  threds: 2", 4, "did you mean 'threads'?"},
      {kSmallest + "run: {threads:2}", 3, "with a space"},
      {kSmallest + "check: exit-code", 3, "duplicate key 'check'"},
      {kSmallest + "---\nname: x", 4, "second YAML document"},
      {kSmallest + "name: \"x\nbaseline: orig\n", 3, "quote is not closed"},
      {kSmallest + "run:\n  command: 'x\n  prepare: y'\n", 4, "quote is not closed"},
      {kSmallest + "name: \"x\nmetric:\n  value: '(\\S+)'\n", 3, "quote is not closed"},
      {kSmallest + "run:\n\tthreads: 2", 4, "tabs"},
      {kSmallest + "run:\n  command: {executable} -n 4", 4, "in quotes"},
      {kSmallest + "run:\n  command: {executable}", 4, "in quotes"},
      {kSmallest + "run:\n  command: ! false", 4, "tag"},
      {kSmallest + "run: {threads: 2\nname: x\n", 3, "bracket is not closed"},
      {kSmallest + "run: &a {env: *a}", 3, "inside itself"},
      {kSmallest + "name: " + Repeated("[", 100) + Repeated("]", 100), 3, "nested"},
      {kSmallest + "name: caf\xE9", 3, "not UTF-8"},
      {kSmallest + "name:\n\n\nbaseline: orig", 3, "found nothing"},
      {kSmallest + "run: {threads: many}", 3, "run.threads: expected a whole number"},
      {kSmallest + "run: {threads: 2.5}", 3, "whole number"},
      {kSmallest + "run: {timeout: 10}", 3, "with its unit"},
      {kSmallest + "run: {timeout: 0s}", 3, "above zero"},
      {kSmallest + "run: {exit_codes: []}", 3, "at least one"},
      {kSmallest + "run: {env: {A B: 1}}", 3, "no variable's name"},
      {kSmallest + "run: {inputs: [absent.in]}", 3, "cannot find 'absent.in'"},
      {kSmallest + "run: {inputs: [{from: Makefile, as: ../x}]}", 3, "inside the run's folder"},
      {kSmallest + "run: {inputs: ['{build}/../x']}", 3, "inside the build"},
      {kSmallest + "run: {inputs: [Makefile, {from: Makefile, as: Makefile/x}]}", 3, "overlaps"},
      {"build: {executable: a, inputs: ['{build}/x']}\ncheck: exit-code", 1, "before the build"},
      {kSmallest + "workloads: []", 3, "at least one"},
      {kSmallest + "workloads: [{name: a}, {name: A}]", 3, "two workloads"},
      {kSmallest + "workloads: [{name: ../a}]", 3, "cannot name a file"},
      {kSmallest + "workloads: [{name: logs}]", 3, "the results folder uses this name"},
      {kSmallest + "workloads: [{name: a, run: {thread: 2}}]", 3, "did you mean 'threads'?"},
      {"build: {executable: a}\nworkloads: [{name: a}]", 2, "'check' is missing"},
      {"build: {executable: 'a{threads}'}\ncheck: exit-code\n"
       "workloads: [{name: a}, {name: b, run: {threads: 2}}]",
       1, "one build serves all"},
      {kSmallest + "regression: {}", 3, "give it a `name`"},
      {kSmallest + "name: a\nregression: {threshold: 2}", 4, "percent sign"},
      {kSmallest + "name: a\nregression: {references: .}", 4, "files that qaas did not write"},
      {kSmallest + "name: a\nregression: {references: Makefile/a}", 4, "cannot write in"},
      {kSmallest + "profile: bset", 3, "did you mean 'best'?"},
      {kSmallest + "profile: []", 3, "best, all, none or a list"},
      {kSmallest + "profile: [orig, best]", 3, "write best alone"},
      {kSmallest + "profile: {start: 5}", 3, "with its unit"},
      {kSmallest + "profile: {variants: none, start: 5s}", 3, "no variant is profiled"},
      {variant + "{name: tuned}\nprofile: [tunde]", 5, "did you mean 'tuned'?"},
      {kSmallest + "variants: depe", 3, "did you mean 'deep'?"},
      {variant + "{files: {a.c: {pgo: true}}}", 4, "give `pgo` to the variant"},
      {kSmallest + "run: {train: '{executable} small'}", 3, "no variant has `pgo: true`"},
      {kSmallest + "source: absent", 3, "cannot find 'absent'"},
      {kSmallest + "source: Makefile", 3, "neither a folder nor"},
      {kSmallest + "source: {path: ., ref: v1}", 3, "without `git`"},
      {kSmallest + "setup: absent.sh", 3, "cannot find"},
      {kSmallest + "pass_env: [ABSENT]", 3, "ABSENT is not set"},
      {kSmallest + "measure: {margin: 1}", 3, "percent sign"},
      {kSmallest + "measure: {margin: 0%}", 3, "above 0%"},
      {kSmallest + "measure: {rounds: 0}", 3, "from 1 to"},
      {kSmallest + "metric: {value: x}", 3, "better: higher"},
      {kSmallest + "metric: {value: x, better: lower, match: all}", 3, "'all' is not known"},
      {kSmallest + "compilers: [gcc, /opt/bin/gcc]", 3, "two compilers"},
      {kSmallest + "compilers: gcc clang", 3, "not one compiler"},
      {check + "value: '(a'", 3, "parenthesis"},
      {check + "value: \"(\\S+)\"", 3, "single quotes"},
      {check + "value: \"\\bx\"", 3, "single quotes"},
      {check + "value: '(a)(b)'", 3, "2 groups"},
      {check + "{value: a, as: f32}", 3, "no meaning in a `value` check"},
      {check + "{value: a, below: 1, relative: 0.1}", 3, "no meaning beside"},
      {check + "{value: a, below: 1, above: 2}", 3, "no value is above"},
      {check + "{value: a, relative: nan}", 3, "expected a number"},
      {check + "value: a\n    absolute: 1,5", 4, "expected a number"},
      {check + "{value: a, contains: b}", 3, "cannot share"},
      {check + "{contains: ''}", 3, "cannot be empty"},
      {check + "{same: /etc/hostname}", 3, "inside the run's folder"},
      {kSmallest + "variants: standart", 3, "did you mean 'standard'?"},
      {variant + "{name: orig}", 4, "as shipped"},
      {variant + "{name: ../x}", 4, "cannot name a file"},
      {variant + "{name: a}\n  - {name: a, flags: -g}", 5, "two variants"},
      {variant + "{flags: -O3 \u2013g}", 4, "typographic"},
      {variant + "{flags: -O3\u00A0-g}", 4, "typographic"},
      {variant + "{compiler: \uFF47cc}", 4, "ASCII"},
      {"```yaml\n" + kSmallest, 1, "Markdown fence"},
      {"name:\u00A0x\n" + kSmallest, 2, "no-break space on line 1"},
      {variant + "{flags: O3}", 4, "not a flag"},
      {variant + "{flags: -DA='b}", 4, "quote is not closed"},
      {variant + "{link_flags: [-Wl,-z,now]}", 4, "commas"},
      {variant + "{files: {a.c: {}}}", 4, "compiler or flags"},
      {variant + "{matrix: {flags: [[-O2], []]}}", 4, "at least one value"},
      {variant + "{flags: -g, matrix: {compiler: gcc}}", 4, "inside `matrix`"},
      {variant + "{vars: {threads: 2}}", 4, "built in"},
      {variant + "{vars: {n: 2}, env: {A: '${n}'}}", 4, "nothing uses the var 'n'"},
      {variant + "{vars: {n: 2}, flags: '-DN={n}'}", 4, "not in flags"},
      {variant + "{name: tuned}\nbaseline: tunde", 5, "did you mean 'tuned'?"},
      {uses, 5, "'orig' does not define {n}"},
      {uses + "  - quick\nbaseline: a", 5, "'quick' does not define {n}"},
      {uses + "  - {name: b}\nbaseline: a", 6, "'b' does not define {n}"},
  };
  for (const auto& [text, line, cause] : mistakes) {
    EXPECT_THAT(Refusal(text),
                AllOf(HasSubstr("qaas.yaml:" + std::to_string(line) + ": "), HasSubstr(cause)))
        << text;
  }
}

TEST_F(CampaignFile, InputPastALimitIsRefusedBeforeItIsExpanded) {
  EXPECT_THAT(Refusal(kSmallest + std::string(1 << 20, '#')), HasSubstr("1 MiB"));
  std::string bomb = "a0: &a0 [x]\n";
  for (int i = 1; i < 30; ++i) {
    const std::string name = "a" + std::to_string(i);
    bomb += name + ": &" + name + " [" + Repeated("*a" + std::to_string(i - 1) + ",", 9) + "]\n";
  }
  EXPECT_THAT(Refusal(bomb), HasSubstr("aliases expanded"));
  const std::string matrix = kSmallest + "variants:\n  - matrix: {flags: [";
  const std::string axis = "[-a, -b, -c, -d, -e, -g, -h, -i, -j, -k],";
  EXPECT_THAT(Refusal(matrix + Repeated(axis, 64) + "]}"), HasSubstr("limit is 10,000"));
  EXPECT_THAT(Refusal(matrix + Repeated(axis, 4) + "]}\n  - {name: more}"),
              HasSubstr("10001 variants"));
  EXPECT_EQ(Read(matrix + Repeated(axis, 4) + "]}").variants_size(), 10'000);
  EXPECT_THAT(Refusal(matrix + Repeated(axis, 4) + "-D" + std::string(100'000, 'x') + "]}"),
              HasSubstr("3 MiB"));
}

TEST_F(CampaignFile, AFileSavedOnWindowsReadsTheSame) {
  const std::string text =
      kSmallest + "run:\n  command: |\n    a\n    b\n  prepare: \"c\n    d\"\n";
  std::string crlf;
  for (const char c : text) crlf += c == '\n' ? "\r\n" : std::string(1, c);
  std::string little = "\xFF\xFE";
  std::string big = "\xFE\xFF";
  for (const char c : crlf) {
    little += {c, '\0'};
    big += {'\0', c};
  }
  for (const std::string& saved :
       {crlf, "\xEF\xBB\xBF" + crlf, little, big, "---\n" + text + "---\n"}) {
    ExpectMessage(Read(saved).run(), "command: 'a\\nb' prepare: 'c d' threads: 1 exit_codes: 0");
  }
}

TEST_F(CampaignFile, MergeKeysMergeAndOwnKeysWin) {
  const pb::Campaign campaign = Read(kSmallest + R"(variants:
  - &first {name: a, compiler: gcc, flags: -O2}
  - {name: b, <<: [{flags: -O3}, *first]})");
  ExpectMessage(campaign.variants(1), "name: 'b' compiler: 'gcc' flags {all: '-O3'}");
}

TEST_F(CampaignFile, OverridesAddReplaceAndRemoveValues) {
  const pb::Campaign campaign =
      Read("build: &b {executable: a, jobs: 2}\ncheck: [{contains: x}, {contains: y}]",
           {"run.threads=4", "compilers=[gcc, clang]", "build.jobs=", "check.1.contains=a=b"});
  EXPECT_EQ(campaign.run().threads(), 4);
  EXPECT_EQ(campaign.compilers(1).name(), "clang");
  EXPECT_EQ(campaign.build().jobs(), 0);
  EXPECT_EQ(campaign.checks(1).contains(), "a=b");
}

TEST_F(CampaignFile, ABadOverrideIsNamed) {
  EXPECT_THAT(Refusal(kSmallest, {"run.threds=4"}),
              AllOf(HasSubstr("--set run.threds: "), HasSubstr("'threads'")));
  EXPECT_THAT(Refusal(kSmallest, {"run.threads=x"}), HasSubstr("--set run.threads: "));
  EXPECT_THAT(Refusal(kSmallest, {"name"}), HasSubstr("KEY=VALUE"));
  EXPECT_THAT(Refusal(kSmallest, {"check.a=1"}), HasSubstr("set the whole value"));
  EXPECT_THAT(Refusal(kSmallest, {"source="}), HasSubstr("give a value"));
}

TEST_F(CampaignFile, AMatrixIsTheProductOfItsAxesWithReadableNames) {
  const pb::Campaign campaign = Read(kSmallest + R"(variants:
  - matrix: {compiler: [gcc, /opt/bin/clang], flags: [["", -O3], ["", -march=native]]}
  - {name: m, matrix: {add_flags: [-ffast-math, "-g -DA='b c'"], env: {API_TOKEN: hush}}})");
  EXPECT_THAT(Names(campaign),
              ElementsAre("gcc_default", "gcc_native", "gcc_O3", "gcc_O3_native", "clang_default",
                          "clang_native", "clang_O3", "clang_O3_native",
                          "m_add_fast-math_API_TOKEN", "m_add_g_DA=b-c_API_TOKEN"));
  ExpectMessage(
      campaign.variants(7),
      "name: 'clang_O3_native' compiler: '/opt/bin/clang' flags {all: ['-O3', '-march=native']}");
  EXPECT_THAT(campaign.variants(9).flags().add(), ElementsAre("-g", "-DA=b c"));
  EXPECT_THAT(campaign.presets(), IsEmpty());
}

TEST_F(CampaignFile, AMatrixKeepsClearOfThePresetsNames) {
  EXPECT_THAT(
      Names(Read(kSmallest + "variants: [matrix: {compiler: gcc, flags: [-O1, -O3, '']}, quick]")),
      ElementsAre("gcc_O1", "gcc_O3_own", "gcc_default_own"));
}

TEST_F(CampaignFile, AVarMayChooseTheExecutable) {
  EXPECT_THAT(Names(Read("build: {executable: 'heat.{kind}'}\ncheck: exit-code\nbaseline: kind=a\n"
                         "variants: [matrix: {vars: {kind: [a, b]}}]")),
              ElementsAre("kind=a", "kind=b"));
}

TEST_F(CampaignFile, ACompilersPathCountsForItsOwnLanguage) {
  const pb::Campaign campaign = Read(kSmallest + "compilers: [/opt/bin/g++, /opt/bin/gfortran-13]");
  ExpectMessage(campaign.compilers(0), "name: 'g++' cxx: '/opt/bin/g++'");
  ExpectMessage(campaign.compilers(1), "name: 'gfortran-13' fc: '/opt/bin/gfortran-13'");
}

TEST_F(CampaignFile, ANearMissOfAPlaceholderIsRefusedWhereverOneIsFilled) {
  for (const char* setting :
       {"run.prepare=a {thread}", "run.env.N=a {thread}", "check=[{command: 'a {thread}'}]"})
    EXPECT_THAT(Refusal(kSmallest, {setting}), HasSubstr("did you mean {threads}?")) << setting;
}

TEST_F(CampaignFile, ListedCompilersAreTheDefaultOfVariantsAndMatrices) {
  Put(folder / "tools/cc", "#!/bin/sh");
  const pb::Campaign campaign = Read(kSmallest + R"(
compilers: [/opt/bin/icx, {name: trunk, cc: tools/cc, modules: [a]}]
run: {command: "x {n}"}
baseline: one
variants:
  - {name: one, vars: {n: 1}, flags: [-O2, -g], files: {b.c: {compiler: clang}, a.c: {flags: -O1}}}
  - matrix: {vars: {n: [2, 3]}})");
  EXPECT_THAT(Names(campaign), ElementsAre("one", "icx_n=2", "icx_n=3", "trunk_n=2", "trunk_n=3"));
  ExpectMessage(campaign.compilers(0), "name: 'icx' cc: '/opt/bin/icx'");
  EXPECT_EQ(campaign.compilers(1).cc(), folder / "tools/cc");
  ExpectMessage(campaign.variants(0), R"(name: "one" compiler: "icx" flags {all: ["-O2", "-g"]}
      vars {key: "n" value: "1"} files {glob: "b.c" compiler: "clang"} files {glob: "a.c" flags {all: "-O1"}})");
}

TEST_F(CampaignFile, EachDistinctRecipeGetsASafeNameOfItsOwn) {
  EXPECT_TRUE(rc::check([&] {
    const auto word =
        rc::gen::element<std::string>("-", "/", ".", "_", "orig", "é", std::string(60, 'x'));
    const auto flags = *rc::gen::nonEmpty(rc::gen::container<std::vector<Strings>>(
        rc::gen::resize(3, rc::gen::container<Strings>(word))));
    Strings axis;
    for (const Strings& parts : flags) axis.push_back("'-" + Join(parts, "") + "'");
    const Strings names =
        Names(Read(kSmallest + "variants: [matrix: {flags: [" + Join(axis, ",") + "]}]"));
    RC_ASSERT(names.size() == std::set(axis.begin(), axis.end()).size());
    RC_ASSERT(names.size() == std::set(names.begin(), names.end()).size());
    const Pattern safe(R"(\A(?!orig\z|[.-])[\w.+=-]{1,100}\z)");
    for (const std::string& name : names) RC_ASSERT(safe.Find(name).has_value());
  }));
}

TEST_F(CampaignFile, DamagedTextIsReadOrRefusedButNeverCrashes) {
  const std::string whole =
      kSmallest + "variants:\n  - &a {name: a, flags: '-O2'}\n  - matrix: {<<: *a}\n";
  EXPECT_TRUE(rc::check([&] {
    std::string text = whole;
    for (int edits = *rc::gen::inRange(1, 6); edits > 0; --edits) {
      text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
          *rc::gen::elementOf(std::string("{}[],:&*!|>'\"#%?-\\\n\t \xFF"));
    }
    const std::string message = MessageOf<UserError>([&] { Read(text); });
    RC_ASSERT(message == "no error" || Pattern(R"(qaas\.yaml:\d+: )").Find(message).has_value());
  }));
}

using VariantFile = ProjectTest;

TEST_F(VariantFile, AHandTypedOneReads) {
  ExpectMessage(
      ReadVariantFile(Put(folder / "v.yaml", "compiler: gcc\r\nflags: -O3\r\n"), ShippedFamilies())
          .variant(),
      "name: 'gcc_O3' compiler: 'gcc' flags {all: '-O3'}");
  EXPECT_THAT(MessageOf<UserError>([&] {
                ReadVariantFile(Put(folder / "v.yaml", "\nflag: -O3"), ShippedFamilies());
              }),
              HasSubstr("v.yaml:2: unknown key 'flag'; did you mean 'flags'?"));
}

TEST_F(VariantFile, WhatIsWrittenReadsBackTheSame) {
  const auto piece =
      rc::gen::element<std::string>("a", " ", "\"", "'", "\\", ": ", " #", "null", "~", "é", "{x}",
                                    "$y", "- ", "*", "&", "!", "010", "\t");
  const auto text = rc::gen::map(rc::gen::resize(4, rc::gen::container<Strings>(piece)),
                                 [](const Strings& parts) { return Join(parts, ""); });
  EXPECT_TRUE(rc::check([&] {
    pb::VariantFile file;
    pb::Variant& variant = *file.mutable_variant();
    variant.set_name(*rc::gen::element<std::string>("null", "1.10", "a=b", "orig"));
    variant.set_compiler(*rc::gen::element<std::string>("", "g++", "/opt/my tools/gcc"));
    variant.mutable_flags()->add_all("-D" + *text);
    variant.mutable_flags()->add_all(*text);
    variant.mutable_flags()->add_link(*text);
    (*variant.mutable_vars())["null"] = *text;
    (*variant.mutable_env())["A"] = *text + "\r\n\xC2\x85\xC2\xA0" + *text;
    pb::FileRule& rule = *variant.add_files();
    rule.set_glob("*" + *text);
    rule.mutable_flags()->add_fortran("-O1");
    pb::CompilerChoice& choice = *file.add_compilers();
    choice.set_name("/opt/my tools/gcc");
    choice.set_fc("/" + *text);
    choice.mutable_setup()->add_modules("gcc/13.10");
    file.mutable_setup()->set_script("A=1\n");
    file.mutable_setup()->set_script_path(Put(folder / "my env.sh", "A=1\n"));
    file.add_keep_flags("*" + *text);
    file.add_file_target_flags("-march=x86-64");
    const std::string written = VariantFileText(file);
    RC_LOG() << written;
    RC_ASSERT(ReadVariantFile(Put(folder / "v.yaml", written), ShippedFamilies()).DebugString() ==
              file.DebugString());
  }));
}

TEST_F(ProjectTest, AControllersPortIsOneThatAUserMayListenOn) {
  const auto with = [](const std::string& host) {
    return kSmallest + "nodes: {pool: {controller_host: '" + host + "'}}\n";
  };
  for (const char* host : {"login-1.x", "a:1024", "a:59999"})
    EXPECT_EQ(Read(with(host)).pool().controller_host(), host);
  for (const char* host : {"a:", ":2000", "a:1023", "a:60000", "a:02000", "a:99999999999"})
    EXPECT_THAT(Refusal(with(host)), HasSubstr("from 1024 to 59999")) << host;
}

}  // namespace
}  // namespace qaas
