#pragma once

// A square plate of size by size cells, inside a border of cells that stay cold.
struct plate {
  int size;
  int stride;
  double* temperature;
  double* next;
  double* conductivity;
};

// Starts with two hot spots. Returns 0 when memory runs out.
int plate_create(struct plate* plate, int size);
void plate_destroy(struct plate* plate);
