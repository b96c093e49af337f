#include "controller/plan/best_build.h"

#include <boost/algorithm/string/replace.hpp>

#include "toolchain/recipes.h"

namespace qaas {
namespace {

pb::CompilerChoice ChoiceOf(const pb::Toolchain& toolchain) {
  pb::CompilerChoice choice;
  choice.set_name(toolchain.name());
  choice.set_cc(toolchain.c().path());
  choice.set_cxx(toolchain.cxx().path());
  choice.set_fc(toolchain.fortran().path());
  if (toolchain.has_setup()) *choice.mutable_setup() = toolchain.setup();
  return choice;
}

}  // namespace

// `qaas with` sets CC and its kin for a variant that names a compiler, and else leaves them alone.
std::string ShownBuildCommand(const std::string& stated, const pb::Campaign& campaign,
                              const pb::Variant& variant) {
  const bool own = variant.compiler().empty();
  Placeholders known = CommonPlaceholders(campaign, variant);
  known.values["jobs"] = "$(nproc)";
  const std::map<std::string, std::string> expansions = {
      {"cc", own ? "${CC:-cc}" : "\"$CC\""},
      {"cxx", own ? "${CXX:-c++}" : "\"$CXX\""},
      {"fc", own ? "${FC:-gfortran}" : "\"$FC\""}};
  // A path with a space steps out of the quotes that it stands in, as an expansion must.
  const auto stand_in = [](const std::string& name) { return "<qaas " + name + ">"; };
  for (const auto& [name, expansion] : expansions) known.paths[name] = stand_in(name);
  std::string command = known.InCommand(stated);
  for (const auto& [name, expansion] : expansions) {
    boost::replace_all(command, ShellQuote(stand_in(name)), expansion);
  }
  return command;
}

pb::BestBuild BestBuildOf(const pb::Campaign& campaign, const Roster& roster, std::size_t index) {
  const pb::Recipe recipe = roster.RecipeOf(index);
  pb::BestBuild best;
  *best.mutable_bundle() = roster[index].build->bundle();
  best.set_build_command(ShownBuildCommand(campaign.build().command(), campaign, recipe.variant()));

  pb::VariantFile& file = *best.mutable_variant_file();
  *file.mutable_variant() = recipe.variant();
  best.set_pgo_digest(roster[index].build->pgo_digest());
  if (recipe.variant().pgo()) file.set_pgo_data("pgo");
  for (const pb::Toolchain& toolchain : recipe.toolchains()) {
    *file.add_compilers() = ChoiceOf(toolchain);
  }
  if (campaign.has_setup()) *file.mutable_setup() = campaign.setup();
  *file.mutable_keep_flags() = campaign.build().keep_flags();
  *file.mutable_file_target_flags() = roster[index].build->facts().file_target_flags();

  const Placeholders known = CommonPlaceholders(campaign, recipe.variant());
  for (auto& [name, value] : *file.mutable_variant()->mutable_env()) value = known.InText(value);
  // The build had build.env too, and a variant file has no other place for it.
  for (const auto& [name, value] : campaign.build().env()) {
    file.mutable_variant()->mutable_env()->insert({name, known.InText(value)});
  }
  return best;
}

}  // namespace qaas
