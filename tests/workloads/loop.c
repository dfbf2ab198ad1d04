/* loop.c - execute a known number of instructions, without a C library: 2 * N + 8, where N is a
 * million for each word of the command line. */

#if defined(__aarch64__)
__asm__(".globl _start\n"
        "_start: ldr x0, [sp]\n"
        "    mov x1, #0x4240\n"
        "    movk x1, #0xf, lsl #16\n"
        "    mul x0, x0, x1\n"
        "    nop\n"
        "1:  subs x0, x0, #1\n"
        "    b.ne 1b\n"
        "    mov x0, #0\n"
        "    mov x8, #93\n"
        "    svc #0\n");
#elif defined(__x86_64__)
__asm__(".globl _start\n"
        "_start: mov (%rsp), %rax\n"
        "    imul $1000000, %rax, %rax\n"
        "    nop\n"
        "    nop\n"
        "    nop\n"
        "1:  dec %rax\n"
        "    jnz 1b\n"
        "    xor %edi, %edi\n"
        "    mov $60, %eax\n"
        "    syscall\n");
#else
#error "no loop for this architecture"
#endif
