#pragma once

#include "agent/sample/samples.h"

namespace qaas {

// Where the kernel may not be sampled, its time shows as gaps between samples. So does time that a
// hypervisor took, and a thread's last moments. Makes kernel time of as much of each gap as the
// kernel's own accounts allow.
void FindKernelTime(Samples& samples);

}  // namespace qaas
