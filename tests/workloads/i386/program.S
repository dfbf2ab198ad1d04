/* A 32-bit program: getpid, close(-1), exit_group(0). */
    .globl _start
_start:
    mov $20, %eax
    int $0x80
    mov $6, %eax
    mov $-1, %ebx
    int $0x80
    mov $252, %eax
    xor %ebx, %ebx
    int $0x80

    .section .note.GNU-stack, "", @progbits
