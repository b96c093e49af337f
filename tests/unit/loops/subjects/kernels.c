// One loop of each class. The callers are elsewhere, so nothing is known of the arguments.
double opaque(double x);

double reduction(const double* a, long n) {
  double sum = 0;
  for (long i = 0; i < n; ++i) {  // reduction
    sum += a[i];
  }
  return sum;
}

void triad(double* restrict a, const double* b, const double* c, double q, long n) {
  for (long i = 0; i < n; ++i) {  // triad
    a[i] = b[i] + q * c[i];
  }
}

void strided(double* a, double q, long n) {
  for (long i = 0; i < n; ++i) {  // strided
    a[17 * i] = q;
  }
}

void indirect(double* a, const int* index, double q, long n) {
  for (long i = 0; i < n; ++i) {  // indirect
    a[index[i]] += q;
  }
}

void divide(double* a, double q, long n) {
  for (long i = 0; i < n; ++i) {  // divide
    a[i] = q / a[i];
  }
}

void call(double* a, long n) {
  for (long i = 0; i < n; ++i) {  // call
    a[i] = opaque(a[i]);
  }
}

void branchy(double* a, long n) {
  for (long i = 0; i < n; ++i) {  // branchy
    if (a[i] > 1) a[i] = opaque(a[i]);
  }
}

void nested(double* a, double q, long n) {
  for (long j = 0; j < n; ++j) {    // nested outer
    for (long i = 0; i < n; ++i) {  // nested inner
      a[j * n + i] *= q;
    }
  }
}

void cases(double* a, const char* codes, long n) {
  for (long i = 0; i < n; ++i) {  // cases
    switch (codes[i]) {
      case 'a':
        a[0] += 3;
        break;
      case 'b':
        a[1] *= 5;
        break;
      case 'c':
        a[2] /= 7;
        break;
      case 'd':
        a[3] = opaque(a[0]);
        break;
      case 'e':
        a[4] = a[1] - a[2];
        break;
      case 'f':
        a[5] = 0;
        break;
      default:
        break;
    }
  }
}

static inline double square(double x) { return x * x; }

static inline void square_all(double* a, long n) {
  for (long i = 0; i < n; ++i) {  // inlined
    a[i] = square(a[i]);
  }
}

void inlines(double* a, long n) { square_all(a, n); }
