#pragma once

namespace qaas {

// As one task of the srun that Outposts starts: obeys the orders on standard input until it ends.
void ServeAsOutpost();

}  // namespace qaas
