#pragma once

#include "toolchain/families.h"

namespace qaas {

// Without a site's additions.
inline const Families& ShippedFamilies() {
  static const Families families = Families::Load({QAAS_SOURCE_DIR "/configs/compilers"});
  return families;
}

}  // namespace qaas
