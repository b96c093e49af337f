# Loops whose figures are worked out in assembly_test.cc. Each function has its own `1:`.
.intel_syntax noprefix
.macro function name
  .globl \name
  .type \name, @function
\name:
.endm
.macro end name
  ret
  .size \name, . - \name
.endm
# Ends an iteration that takes `step` elements.
.macro next step=1
  add rax, \step
  cmp rax, rcx
  jb 1b
.endm
.text

function scalar_triad
1: movsd xmm1, [rdx + 8*rax]
  mulsd xmm1, xmm0
  addsd xmm1, [rsi + 8*rax]
  movsd [rdi + 8*rax], xmm1
  next
end scalar_triad

function sse_triad
1: movupd xmm1, [rdx + 8*rax]
  movapd xmm3, xmm0
  mulpd xmm3, xmm1
  movupd xmm2, [rsi + 8*rax]
  addpd xmm3, xmm2
  movupd [rdi + 8*rax], xmm3
  next 2
end sse_triad

function avx_triad
1: vmovupd ymm1, [rdx + 8*rax]
  vfmadd213pd ymm1, ymm0, [rsi + 8*rax]
  vmovupd [rdi + 8*rax], ymm1
  next 4
end avx_triad

function avx512_triad
1: vmovupd zmm1{k1}{z}, [rdx + 8*rax]
  vfmadd213pd zmm1, zmm0, [rsi]{1to8}
  vmovupd [rdi + 8*rax]{k1}, zmm1
  next 8
end avx512_triad

function half_packed
1: vmovupd ymm1, [rsi + 8*rax]
  vmovupd [rdi + 8*rax], ymm1
  vmovss xmm2, [rdx + rax]
  vmovss [r8 + rax], xmm2
  next 4
end half_packed

# The copy, the clearing and the mask are of whole registers, and yet scalar.
function scalar_with_masks
1: pxor xmm1, xmm1
  cvtsi2sd xmm1, dword ptr [rsi + 4*rax]
  movapd xmm2, xmm1
  andpd xmm2, xmm7
  movsd [rdi + 8*rax], xmm2
  next
end scalar_with_masks

function sum
1: addsd xmm0, [rsi + 8*rax]
  next
end sum

function horner
1: vfmadd213sd xmm0, xmm1, [rsi + 8*rax]
  next
end horner

function dot
1: vmovsd xmm1, [rdi + 8*rax]
  vfmadd231sd xmm0, xmm1, [rsi + 8*rax]
  next
end dot

function dot_in_memory
1: vmovsd xmm1, [rsi + 8*rax]
  vfmadd213sd xmm1, xmm1, [rdi]
  vmovsd [rdi], xmm1
  next
end dot_in_memory

function alternating
1: movsd xmm1, [rsi + 8*rax]
  subsd xmm1, xmm0
  movapd xmm0, xmm1
  next
end alternating

function difference
1: subsd xmm0, [rsi + 8*rax]
  next
end difference

function clamped_sum
1: addsd xmm0, [rsi + 8*rax]
  maxsd xmm0, xmm1
  next
end clamped_sum

function sum_of_sums
1: addsd xmm0, [rsi + 8*rax]
  addsd xmm1, xmm0
  next
end sum_of_sums

function count_below
1: cmp [rsi + 4*rax], edx
  adc r8d, 0
  next
end count_below

function maximum_by_branch
1: movsd xmm1, [rsi + 8*rax]
  comisd xmm1, xmm0
  jbe 2f
  movapd xmm0, xmm1
2: next
end maximum_by_branch

function fixed_point
1: call cos@plt
  addsd xmm0, xmm8
  dec rbx
  jnz 1b
end fixed_point

function atomic
1: mov edx, [rsi + 4*rax]
  lock add [rdi], edx
  next
end atomic

function three_dimensions
  xor eax, eax
  mov ecx, 3
1: addsd xmm0, [rsi + 8*rax]
  next
end three_dimensions

function true_or
1: mov rdx, rax
  or rdx, 7
  mov byte ptr [rdi + rdx], 0
  next
end true_or

function spin
1: cmp dword ptr [rdi], 0
  je 1b
end spin

function prefix_sum
1: addsd xmm0, [rsi + 8*rax]
  movsd [rdi + 8*rax], xmm0
  next
end prefix_sum

function recurrence_in_memory
1: movsd xmm0, [rdi + 8*rax - 8]
  mulsd xmm0, xmm1
  movsd [rdi + 8*rax], xmm0
  next
end recurrence_in_memory

# The second half has a base of its own, which was made before the loop.
function unrolled_copy
  lea r8, [rdi + 16]
1: movsd xmm0, [rsi + 8*rax]
  movsd [rdi + 8*rax], xmm0
  movsd xmm0, [rsi + 8*rax + 8]
  movsd [rdi + 8*rax + 8], xmm0
  mov rdx, rax
  or rdx, 2
  movsd xmm0, [rsi + 8*rdx]
  movsd [r8 + 8*rax], xmm0
  movsd xmm0, [rsi + 8*rax + 24]
  movsd [r8 + 8*rax + 8], xmm0
  next 4
end unrolled_copy

function unrolled_stride
1: movsd xmm0, [rsi]
  movsd [rdi + 8*rax], xmm0
  movsd xmm0, [rsi + 24]
  movsd [rdi + 8*rax + 8], xmm0
  add rsi, 48
  next 2
end unrolled_stride

function backwards
1: mov eax, [rsi + 4*rcx]
  mov [rdi], eax
  sub rdi, 40
  dec rcx
  jnz 1b
end backwards

function unrolled_unknown_stride
1: addsd xmm0, [rsi]
  addsd xmm0, [rsi + rdx]
  lea rsi, [rsi + 2*rdx]
  next 2
end unrolled_unknown_stride

function unrolled_indirect
1: movsxd r8, dword ptr [rdx + 4*rax]
  addsd xmm0, [rsi + 8*r8]
  movsxd r8, dword ptr [rdx + 4*rax + 4]
  addsd xmm0, [rsi + 8*r8]
  next 2
end unrolled_indirect

function gather
1: vmovdqu ymm1, [rdx + 4*rax]
  kxnorw k1, k0, k0
  vgatherdpd zmm2{k1}, [rsi + 8*ymm1]
  vmovupd [rdi + 8*rax], zmm2
  next 8
end gather

function list
1: add eax, [rdi + 8]
  mov rdi, [rdi]
  test rdi, rdi
  jnz 1b
end list

function divide
1: movsd xmm1, [rsi + 8*rax]
  sqrtsd xmm1, xmm1
  divsd xmm1, xmm0
  movsd [rdi + 8*rax], xmm1
  next
end divide

function counter_on_stack
  push rbp
  mov rbp, rsp
  mov [rbp - 16], rdi
  mov dword ptr [rbp - 4], 0
1: mov eax, [rbp - 4]
  cdqe
  mov rdx, [rbp - 16]
  mov qword ptr [rdx + 8*rax], 0
  add dword ptr [rbp - 4], 1
  cmp [rbp - 4], esi
  jl 1b
  pop rbp
end counter_on_stack

function busy_with_addresses
1: mov r8, rax
  imul r8, rdx
  shr r8, 3
  xor r8, r9
  rol r8, 7
  movsd xmm1, [rsi + 8*r8]
  mulsd xmm1, xmm0
  next
end busy_with_addresses

function seldom_divides
1: test dl, al
  jz 2f
seldom_divides_now:
  divsd xmm0, xmm1
2: next
end seldom_divides

function returns
end returns

function never_returns
  call returns
1: call returns
  jmp 1b
  .size never_returns, . - never_returns

# rdi is saved around the call that only one path makes.
function calls
  mov [rsp - 8], rdi
1: cmp dword ptr [rdi + 4*rbx], 0
  je 2f
  xor edi, edi
  call returns
  mov rdi, [rsp - 8]
2: inc rbx
  cmp rbx, rbp
  jb 1b
end calls

# If the call returned, there would be a second path.
function checks
1: cmp rax, rdx
  jb 2f
  call never_returns
2: mov byte ptr [rdi + rax], 0
  next
end checks

.macro diamonds count
  .rept \count
  test dl, al
  jz 2f
  inc r8
2:
  .endr
.endm

function eight_paths
1: diamonds 3
  next
end eight_paths

function countless_paths
1: diamonds 70
  next
end countless_paths

function nest
3: xor r9d, r9d
2: xor eax, eax
nest_inner:
1: mov qword ptr [rdi + 8*rax], 0
  next
  inc r9
  cmp r9, rdx
  jb 2b
  dec rsi
  jnz 3b
end nest

function switch
  lea r8, [rip + 9f]
1: movzx edx, byte ptr [rdi + rax]
  sub edx, 7
  cmp edx, 2
  ja 5f
  movsxd rdx, dword ptr [r8 + 4*rdx]
  add rdx, r8
  jmp rdx
# Data in the code, and past the table's end an entry that would be a fifth path.
9: .long 2f - 9b, 3f - 9b, 4f - 9b, 6f - 9b
switch_case:
2: inc r9
  jmp 5f
3: inc r10
  jmp 5f
6: dec r11
4: inc r11
5: next
  ret
# As if an exception led here.
switch_handler:
  jmp 5b
end switch

function computed_goto
1: movzx edx, byte ptr [rdi + rax]
  lea r8, [rip + 9f]
  jmp [r8 + 8*rdx]
2: inc r9
3: inc r10
4: next
end computed_goto
.section .data.rel.ro, "aw"
9: .quad 2b, 3b, 4b, returns
.text

function with_cold_part
1: cmp byte ptr [rdi + rax], 0
  je with_cold_part.cold
2: next
end with_cold_part
function with_cold_part.cold
  call returns
  jmp 2b
  .size with_cold_part.cold, . - with_cold_part.cold

# Each of these has a sound loop too.
function irreducible
  test edi, edi
  jz 3f
2: inc r8
3: dec rsi
  jnz 2b
1: next
end irreducible

function undecodable
2: inc r8
  .byte 0xd6
  dec rsi
  jnz 2b
1: next
end undecodable

function unknown_targets
1: next
2: dec rsi
  jz 4f
  lea rdx, [r8 + 4*r9]
  jmp rdx
unknown_targets_case:
  inc r10
  jmp 2b
4:
end unknown_targets
