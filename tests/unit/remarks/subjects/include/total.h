static inline int count_until_zero(const int* a) {
  int n = 0;
  while (a[n] != 0) /* header */
    ++n;
  return n;
}
static inline const char* header_name(void) { return __FILE__; }
