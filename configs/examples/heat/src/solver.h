#pragma once

#include "plate.h"

// Explicit finite-volume steps of dT/dt = div(k(T) grad T).
void solver_advance(struct plate* plate, int steps);
