double elsewhere(double);
void parallel(double* a, int n) {
#pragma omp parallel for firstprivate(a, n)
  for (int i = 0; i < n; ++i) /* parallel */
    a[i] = elsewhere(a[i]);
}
