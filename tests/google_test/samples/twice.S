// int twice(int). On Cortex-M the assembler accepts `udiv` only with the core's flags.
    .text
    .global twice
    .type twice, %function
#if defined(__x86_64__)
twice:
    lea (%rdi, %rdi), %eax
    ret
#elif defined(__powerpc__)
twice:
    add 3, 3, 3
    blr
#else
    .syntax unified
twice:
    adds r0, r0, r0
#if __ARM_ARCH >= 7
    movs r1, #1
    udiv r0, r0, r1
#endif
    bx lr
#endif
#ifdef __linux__
    .section .note.GNU-stack, "", %progbits
#endif
