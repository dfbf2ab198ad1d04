/* library.c - two versions of `versioned`. */
int versioned_old(void);
int versioned_new(void);

int versioned_old(void)
{
    return 1;
}

int versioned_new(void)
{
    return 2;
}

__asm__(".symver versioned_old, versioned@V1\n.symver versioned_new, versioned@@V2");
