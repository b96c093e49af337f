// Loops whose figures are worked out in assembly_test.cc. Each function has its own `1:`.
.arch armv8.2-a+sve
.macro function name
  .globl \name
  .type \name, @function
\name:
.endm
.macro end name
  ret
  .size \name, . - \name
.endm
// Ends an iteration that takes `step` elements.
.macro next step=1
  add x8, x8, #\step
  cmp x8, x3
  b.lo 1b
.endm
.text

function scalar_triad
1: ldr d1, [x2, x8, lsl #3]
  ldr d2, [x1, x8, lsl #3]
  fmul d1, d1, d0
  fadd d1, d1, d2
  str d1, [x0, x8, lsl #3]
  next
end scalar_triad

function neon_triad
1: ldp q1, q2, [x2], #32
  ldp q3, q4, [x1, #32]!
  fmla v3.2d, v1.2d, v0.d[0]
  fmla v4.2d, v2.2d, v0.d[0]
  stp q3, q4, [x0, #-16]
  add x0, x0, #32
  subs x3, x3, #4
  b.ne 1b
end neon_triad

function sve_triad
  cntd x9
1: ld1d {z1.d}, p0/z, [x2, x8, lsl #3]
  ld1d {z2.d}, p0/z, [x1, x8, lsl #3]
  fmad z1.d, p1/m, z0.d, z2.d
  st1d {z1.d}, p0, [x0, x8, lsl #3]
  add x8, x8, x9
  whilelo p0.d, x8, x3
  b.first 1b
end sve_triad

// Its source has a word for each double, and both are unrolled twice.
function sve_unrolled
1: ld1sw {z1.d}, p0/z, [x1]
  ld1sw {z2.d}, p0/z, [x1, #1, mul vl]
  st1d {z1.d}, p0, [x0]
  st1d {z2.d}, p0, [x0, #1, mul vl]
  addvl x0, x0, #2
  incd x1, all, mul #8
  cmp x0, x3
  b.lo 1b
end sve_unrolled

function sve_gather
1: ld1d {z1.d}, p0/z, [x2, x8, lsl #3]
  ld1d {z2.d}, p0/z, [x1, z1.d, lsl #3]
  fadd z0.d, p0/m, z0.d, z2.d
  incd x8
  whilelo p0.d, x8, x3
  b.first 1b
end sve_gather

function interleaved
1: ld3 {v0.4s, v1.4s, v2.4s}, [x1], #48
  fadd v0.4s, v0.4s, v1.4s
  st1 {v0.s}[1], [x0], x4
  next
end interleaved

function scalar_with_masks
1: ldr s1, [x1, x8, lsl #2]
  mov v2.16b, v1.16b
  bif v2.8b, v6.8b, v7.8b
  str s2, [x0, x8, lsl #2]
  next
end scalar_with_masks

function sum
1: ldr d1, [x1], #8
  fadd d0, d0, d1
  next
end sum

function horner
1: ldr d2, [x1], #8
  fmadd d0, d0, d1, d2
  next
end horner

function unrolled_stride
  mov w9, #24
1: madd x10, x8, x9, x1
  ldr d0, [x10]
  ldr d1, [x10, #24]
  stp d0, d1, [x0], #16
  next 2
end unrolled_stride

function indirect
1: ldrsh w9, [x2, x8, lsl #1]
  ldr d1, [x1, w9, sxtw #3]
  str d1, [x0, x8, lsl #3]
  next
end indirect

function divide
1: ldr q1, [x1, x8]
  fsqrt v1.2d, v1.2d
  fdiv v1.2d, v1.2d, v0.2d
  str q1, [x0, x8]
  next 16
end divide

function scale_in_place
1: ldr d1, [x0]
  fmul d1, d1, d0
  str d1, [x0], #8
  next
end scale_in_place

function long_stride
  mov x9, #0x3888
  movk x9, #1, lsl #16
1: str xzr, [x0]
  add x0, x0, x9
  next
end long_stride

function count_above
1: ldr w9, [x1, x8, lsl #2]
  cmp w9, #3
  cinc w0, w0, gt
  next
end count_above

function returns
end returns

function calls
  stp x29, x30, [sp, #-32]!
  str wzr, [sp, #28]
1: ldr w8, [sp, #28]
  ldr w0, [x19, w8, uxtw #2]
  cbz w0, 2f
  bl returns
2: ldr w8, [sp, #28]
  add w8, w8, #1
  str w8, [sp, #28]
  cmp w8, w20
  b.lo 1b
  ldp x29, x30, [sp], #32
end calls

function nest
2: mov x8, #0
1: str xzr, [x0, x8, lsl #3]
  next
  subs x1, x1, #1
  b.ne 2b
end nest

// As GCC writes it: signed bytes, which count instructions from a label in the middle.
function switch
  adr x9, 9f
1: ldrb w10, [x0, x8]
  cmp w10, #2
  b.hi 5f
  ldrb w10, [x9, w10, uxtw]
  adr x11, 3f
  add x10, x11, w10, sxtb #2
  br x10
9: .byte (2f - 3f) / 4, 0, (4f - 3f) / 4, (6f - 3f) / 4
2: add x4, x4, #1
3: add x5, x5, #1
6: add x6, x6, #1
4: add x7, x7, #1
5: next
end switch

function undecodable
2: .inst 0xffffffff
  subs x1, x1, #1
  b.ne 2b
1: next
end undecodable
