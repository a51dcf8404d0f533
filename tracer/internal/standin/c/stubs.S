// Every function of a stand-in library hands its name and its raw arguments to warpsim_forward, as
// warpsim_forward(name, library, registers, stack). Only warpsim knows the signatures.

#if defined(__x86_64__)

.macro jump name
  lea \name(%rip), %r11
  jmp enter
.endm

.text
enter:
  sub $72, %rsp
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  mov %rdx, 16(%rsp)
  mov %rcx, 24(%rsp)
  mov %r8, 32(%rsp)
  mov %r9, 40(%rsp)
  mov %r11, %rdi
  mov $LIBRARY, %esi
  mov %rsp, %rdx
  lea 80(%rsp), %rcx
  call warpsim_forward@PLT
  add $72, %rsp
  ret

#elif defined(__aarch64__)

.macro jump name
  adr x9, \name
  b enter
.endm

.text
enter:
  stp x29, x30, [sp, -96]!
  mov x29, sp
  stp x0, x1, [sp, 16]
  stp x2, x3, [sp, 32]
  stp x4, x5, [sp, 48]
  stp x6, x7, [sp, 64]
  str x8, [sp, 80]
  mov x0, x9
  mov x1, LIBRARY
  add x2, sp, 16
  add x3, sp, 96
  bl warpsim_forward
  ldp x29, x30, [sp], 96
  ret

#else
#error "CUDA programs run on x86-64 and arm64 only"
#endif

.macro stub name
  .balign 4
  .globl \name
  .type \name, %function
\name:
  jump .Lname\@
.Lname\@:
  .asciz "\name"
.endm

#include "symbols.h"

.section .note.GNU-stack, "", %progbits
