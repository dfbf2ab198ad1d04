/* program.c - call the old version of `versioned` three times, and the default one four times. */
int versioned(void);
int versioned_old(void);

__asm__(".symver versioned_old, versioned@V1");

int main(void)
{
    int sum = 0;
    for (int i = 0; i < 7; i++)
        sum += i < 3 ? versioned_old() : versioned();
    return sum != 3 * 1 + 4 * 2;
}
