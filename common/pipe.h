#pragma once

#include "common/files.h"

namespace qaas {

// A child process gets an end only if it is handed to it.
struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

}  // namespace qaas
