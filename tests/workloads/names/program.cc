// program.cc - C++ functions with overloads, templates, a tail call and exceptions.
#include <cstdlib>
#include <ctime>
#include <stdexcept>

#define KEPT __attribute__((noipa))

namespace shop
{
struct Cart {
    KEPT int add(int a) const { return a + 1; }
    KEPT int add(int a, int b) const { return a + b; }
    KEPT int operator()(int a) { return a; }
};

template <class A, class B> KEPT A pick(A a, B) { return a; }

KEPT int nap(int turn)
{
    const timespec time = {0, 10000000};
    nanosleep(&time, nullptr);
    if (turn == 2)
        throw std::runtime_error("sold out");
    return turn;
}

KEPT int pay(int turn) { return nap(turn); }
} // namespace shop

int main()
{
    shop::Cart cart;
    int caught = 0;
    cart.add(1), cart.add(1), cart.add(1, 2), cart(1);
    shop::pick(1, 'a'), shop::pick(1L, 2), shop::pick(1L, 2);
    for (int turn = 0; turn < 5; turn++) {
        try {
            shop::pay(turn);
        } catch (const std::exception &) {
            caught++;
        }
    }
    int pair[] = {2, 1};
    qsort(pair, 2, sizeof(int), [](const void *, const void *) { return 0; });
    try {
        qsort(pair, 2, sizeof(int), [](const void *, const void *) -> int { throw 1; });
    } catch (int) {
        caught++;
    }
    return caught != 2;
}
