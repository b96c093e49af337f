// The small, stated environment in which compilers and users' programs run.
#pragma once

#include "common/environment.h"
#include "common/secrets.h"
#include "proto/campaign.pb.h"
#include "proto/recipe.pb.h"

namespace qaas {

// The part of the submitter's environment that a campaign carries along.
Environment InheritedEnvironment(const Environment& submitter);

// Loads the modules, then sources the script, in bash. Throws UserError where either fails.
Environment ApplySetup(const pb::Setup& setup, Environment environment);

// Inherited and passed variables and the C locale, then the campaign's setup.
Environment CampaignEnvironment(const pb::Campaign& campaign);
// That, then the setup of each of the recipe's toolchains. Holds no `env` of the campaign file.
Environment RecipeEnvironment(Environment campaign_environment, const pb::Recipe& recipe);

Redactor RedactorFor(const pb::Campaign& campaign, Environment environment);

}  // namespace qaas
