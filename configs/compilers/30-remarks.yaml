# What the vectorisers' remarks mean for the user. The first entry with a glob that matches the
# whole message applies.
remarks:
  # Loops that the compiler says it vectorised.
  - messages: ["*in-order (fold-left) reduction*"]
    advice: >-
      GCC vectorised this loop but still adds up its result one element at a time, since another
      order would round differently. If that is acceptable, allow it with `omp simd reduction` on
      the loop and `-fopenmp-simd`, or with `-ffast-math`.
  - messages: ["*versioned for vectorization because of possible aliasing*"]
    advice: >-
      The compiler made a vector loop, and a scalar one for arrays that overlap and for the last few
      iterations. If the time goes to the scalar one, look for overlapping arguments, such as an
      update in place, and for short trip counts.
  - messages: ["loop vectorized*", "epilogue loop vectorized*", "vectorized *loop*"]
    advice: >-
      The compiler did vectorise this loop, yet the code that runs is mostly scalar. It may be the
      remainder after the last whole vector, the fall-back for arrays that overlap, or vectors that
      are filled one element at a time. Check that the loop is long, and that its arrays are
      contiguous and apart.

  # GCC's cost model at -O2.
  - messages: ["*would need a runtime alias check*"]
    advice: >-
      The arrays might overlap, and GCC's cheapest cost model, that of `-O2`, adds no test for that.
      Use `-O3` or `-fvect-cost-model=dynamic`. In C and C++, also declare pointers `restrict` if
      they never overlap.
  - messages: ["*some scalar iterations would need to be peeled*"]
    advice: >-
      GCC's cheapest cost model, that of `-O2`, takes only loops that are known to need no scalar
      remainder. Use `-O3` or `-fvect-cost-model=dynamic`.

  # Aliasing and dependence.
  - messages: ["*safe to reorder memory operations*", "*alias run-time tests exceeds*",
               "*cannot check memory dependencies at runtime*", "*too many memory checks*",
               "*versioning for alias not supported*", "*can't determine dependence*"]
    advice: >-
      The arrays might overlap, and the compiler will not test for that at run time. If they never
      do, say so with `omp simd` on the loop and `-fopenmp-simd`, or in C and C++ with `restrict`.
  - messages: ["*alias involving gather/scatter*", "*Unsafe indirect dependence*",
               "*cannot identify array bounds*"]
    advice: >-
      The compiler cannot tell which elements the loop touches, as with an index array, so two
      iterations might meet in one. If they never do, say so with `omp simd` and `-fopenmp-simd`;
      otherwise move that access into a loop of its own.
  - messages: ["*possible dependence between data-refs*", "*unsafe dependent memory operations*",
               "*compilation time alias*"]
    advice: >-
      An iteration may use memory that another one writes. Write the results to a second array, move
      that statement into a loop of its own, or make an independent loop the innermost.

  # Values that pass from one iteration to the next.
  - messages: ["*safe to reorder floating-point operations*", "*unsafe fp math optimization*"]
    advice: >-
      Vectors would combine the values in another order, which rounds differently. If that is
      acceptable, allow it with `omp simd reduction` on the loop and `-fopenmp-simd`, or with
      `-ffast-math`.
  - messages: ["*could not be identified as reduction*", "*unsupported use in stmt*"]
    advice: >-
      Each iteration needs a value from the one before, and the compiler does not see a plain sum or
      the like in it. Compute the value from the index if you can, and copy shared or global
      variables to local ones. A floating-point minimum or maximum needs `-ffinite-math-only`, or
      `omp simd reduction`.

  # Calls.
  - messages: ["*library call cannot be vectorized*"]
    advice: >-
      The maths function may set `errno`, which vector code cannot. Use `-fno-math-errno` unless the
      program reads it.
  - messages: ["*function is not vectorizable*"]
    advice: >-
      The compiler has no vector form of a function that the loop uses. Rounding needs a newer
      target, as with `-march=native`; `exp`, `sin` and the like need `-ffast-math` and a vector
      maths library.
  - messages: ["*statement clobbers memory*", "*call instruction cannot be vectorized*",
               "*loop contains function calls*"]
    advice: >-
      The loop makes a call that the compiler cannot see through. Let it be inlined, by putting its
      body in the same file or with `-flto`, or move it out of the loop. Maths functions need
      `-fno-math-errno` or `-ffast-math`.

  # The loop's shape.
  - messages: ["*control flow in loop*", "*control flow cannot be substituted*",
               "*control flow is not understood*", "*contains a switch statement*",
               "*unsupported switch*", "*latch block not empty*", "*multiple exits*"]
    advice: >-
      The loop has an early exit, or a branch that cannot become a choice between two values. Give
      it one exit, and assign on both sides of each `if`. `sqrt` hides a branch without
      `-fno-math-errno`, and GCC keeps those around floating-point work without
      `-fno-trapping-math`.
  - messages: ["*number of iterations cannot be computed*",
               "*could not determine number of loop iterations*"]
    advice: >-
      The number of iterations is not known when the loop starts. Copy its bound to a local
      variable, and let nothing that it computes end it early.

  # Access patterns and operations.
  - messages: ["*complicated access pattern*", "*elementwise accesses*", "*non-consecutive*",
               "*interleaved store with gaps*"]
    advice: >-
      Successive iterations touch memory that lies far apart. Swap the loops, or keep each field in
      an array of its own, so that the innermost loop steps through neighbours.
  - messages: ["*emulated scatter*", "*emulated gather*", "*not suitable for gather*",
               "*not suitable for scatter*", "*data ref analysis failed*"]
    advice: >-
      An address does not advance by a fixed step, and the compiler has no vector access for it on
      this target. Copy the values to a contiguous array first. In C and C++, an index that could
      wrap, such as an `unsigned` sum, has the same effect: make it `size_t`.
  - messages: ["*volatile*", "*atomic ordering*"]
    advice: >-
      A volatile or atomic access must be made one element at a time. Work on a local copy, and
      store it once after the loop.
  - messages: ["*op not supported by target*", "*no vectype for stmt*", "*unsupported data-type*",
               "*conversion not supported by target*"]
    advice: >-
      The target has no vector form of a type or an operation in the loop, as for integer division,
      `long double` or complex numbers. Try `-march=native`, or use a simpler type.

  - messages: ["*vectorization is not beneficial*", "*never be profitable*", "*not profitable*"]
    advice: >-
      The compiler could vectorise this loop, but expects no gain. Strided or indirect accesses,
      branches and operations that the target lacks are the usual causes. To test its judgement,
      force it with `omp simd` and `-fopenmp-simd`, and measure.
  - messages: ["*iteration count*small*", "*iteration count smaller*", "*trip count is below*"]
    advice: The compiler expects too few iterations for a vector. Make a longer loop the innermost.
  - messages: ["*vectorization is explicitly disabled*"]
    advice: A pragma or a directive forbids vectorising this loop. Remove it if its reason is gone.
