#pragma once

namespace qaas {

// Descendants whose parents end become this process's children, whatever their session.
void AdoptOrphans();
// Kills and reaps this process's children, and those that it adopts meanwhile, until it has none.
void EndChildren();

}  // namespace qaas
