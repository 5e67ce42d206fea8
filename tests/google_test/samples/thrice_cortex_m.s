@ int thrice(int). No directive chooses Thumb code here, so the core's flags must.
    .syntax unified
    .text
    .global thrice
    .type thrice, %function
thrice:
    movs r1, #3
    muls r0, r1
    bx lr
