#include "toolchain/shim/shim_config.h"

#include "common/records.h"

namespace qaas {
namespace {

void AddCompiler(Record& record, const std::string& name, const Compiler& compiler) {
  record.AddAll(name,
                {compiler.path, compiler.debug_flag, compiler.path_map_flag, compiler.cache_key});
  record.AddAll(name, compiler.lacks);
  record.Add(name + "_family", compiler.family);
  record.Add(name + "_level", compiler.default_level);
  record.AddAll(name + "_remarks", compiler.remarks.always);
  record.AddAll(name + "_lto_remarks", compiler.remarks.lto_link);
}

Compiler GetCompiler(const Record& record, const std::string& name) {
  const Strings parts = record.GetAll(name);
  return {parts.at(0),
          parts.at(1),
          parts.at(2),
          parts.at(3),
          {parts.begin() + 4, parts.end()},
          {record.GetAll(name + "_remarks"), record.GetAll(name + "_lto_remarks")},
          record.Get(name + "_family"),
          record.Get(name + "_level")};
}

std::string Encode(const std::string& kind, const Treatment& treatment) {
  Record record;
  record.Add("kind", kind);
  record.Add("glob", treatment.glob);
  record.AddAll("added", treatment.added);
  record.AddAll("only", treatment.only);
  for (const Language language : kLanguages) {
    AddCompiler(record, KeyOf(language), treatment.compilers[language]);
    record.AddAll(KeyOf(language) + "_flags", treatment.replacing[language]);
  }
  return record.Encode();
}

Treatment DecodeTreatment(const Record& record) {
  Treatment treatment{
      .glob = record.Get("glob"), .added = record.GetAll("added"), .only = record.GetAll("only")};
  for (const Language language : kLanguages) {
    treatment.compilers[language] = GetCompiler(record, KeyOf(language));
    treatment.replacing[language] = record.GetAll(KeyOf(language) + "_flags");
  }
  return treatment;
}

}  // namespace

std::string Encode(const ShimConfig& config) {
  Record build;
  build.Add("root", config.root.native());
  build.Add("fence", config.fence.native());
  for (const auto& [name, list] : kFlagRuleLists) build.AddAll(name, config.rules.*list);
  for (const auto& [name, path] : config.tools) build.Add("tool", name + "=" + path);
  build.AddAll("link_flags", config.link_flags);
  build.AddAll("project_target_flags", config.project_target_flags);
  build.AddAll("file_target_flags", config.file_target_flags);
  build.AddAll("remark_units", config.remark_units);
  build.AddAll("users_wrapper_variables", EnvironmentEntries(config.users_wrapper_variables));
  build.Add("uses_profile", config.uses_profile ? "yes" : "");
  build.Add("ccache", config.ccache);
  build.AddAll("ccache_environment", EnvironmentEntries(config.ccache_environment));

  std::string bytes = build.Encode() + Encode("variant", config.variant);
  for (const Treatment& rule : config.file_rules) bytes += Encode("file_rule", rule);
  for (const auto& [family, flags] : config.pgo) {
    Record record;
    record.Add("kind", "pgo");
    record.Add("family", family);
    record.AddAll("compile", flags.compile);
    record.Add("unit_data", flags.unit_data);
    record.AddAll("link", flags.link);
    record.AddAll("missing", flags.missing);
    record.AddAll("stale", flags.stale);
    bytes += record.Encode();
  }
  if (config.link) bytes += Encode("link", *config.link);
  for (const auto& [name, stand_in] : config.compilers) {
    Record record;
    record.Add("kind", "compiler");
    record.Add("name", name);
    record.Add("language", KeyOf(stand_in.language));
    AddCompiler(record, "real", stand_in.real);
    bytes += record.Encode();
  }
  return bytes;
}

ShimConfig DecodeShimConfig(std::string_view bytes) {
  const std::vector<Record> records = Record::DecodeAll(bytes);
  const Record& build = records.at(0);
  ShimConfig config{
      .root = build.Get("root"),
      .fence = build.Get("fence"),
      .tools = ParseEnvironment(build.GetAll("tool")),
      .users_wrapper_variables = ParseEnvironment(build.GetAll("users_wrapper_variables")),
      .link_flags = build.GetAll("link_flags"),
      .project_target_flags = build.GetAll("project_target_flags"),
      .file_target_flags = build.GetAll("file_target_flags"),
      .remark_units = build.GetAll("remark_units"),
      .uses_profile = !build.Get("uses_profile").empty(),
      .ccache = build.Get("ccache"),
      .ccache_environment = ParseEnvironment(build.GetAll("ccache_environment")),
  };
  for (const auto& [name, list] : kFlagRuleLists) config.rules.*list = build.GetAll(name);
  for (const Record& record : records) {
    const std::string kind = record.Get("kind");
    if (kind == "variant") config.variant = DecodeTreatment(record);
    if (kind == "file_rule") config.file_rules.push_back(DecodeTreatment(record));
    if (kind == "link") config.link = DecodeTreatment(record);
    if (kind == "pgo") {
      config.pgo[record.Get("family")] = {record.GetAll("compile"), record.Get("unit_data"),
                                          record.GetAll("link"), record.GetAll("missing"),
                                          record.GetAll("stale")};
    }
    if (kind == "compiler") {
      config.compilers[record.Get("name")] = {LanguageByKey(record.Get("language")).value(),
                                              GetCompiler(record, "real")};
    }
  }
  return config;
}

Strings MpiWrapperVariables(Language language) {
  return PerLanguage<Strings>{{
      Strings{"OMPI_CC", "MPICH_CC", "I_MPI_CC"},
      Strings{"OMPI_CXX", "MPICH_CXX", "I_MPI_CXX"},
      Strings{"OMPI_FC", "MPICH_FC", "MPICH_F77", "MPICH_F90", "I_MPI_FC", "I_MPI_F77",
              "I_MPI_F90"},
  }}[language];
}

}  // namespace qaas
