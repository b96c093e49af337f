#include "agent/nodes/folder_state.h"

#include "agent/sample/samples.h"

namespace qaas {

FolderState::FolderState(const fs::path& folder) : folder_(folder) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    stamps_[entry.path().lexically_relative(folder)] = FileStamp(entry);
}

bool FolderState::WasWritten(const fs::path& relative) const {
  const auto known = stamps_.find(relative);
  return known == stamps_.end() || known->second != FileStamp(folder_ / relative);
}

}  // namespace qaas
