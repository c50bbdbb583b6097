// Bank conflicts: all the lanes of a warp read the same word.
//
// They all go to one bank, as at a stride of 32, yet there is no conflict. A conflict is between different words of a
// bank. One word is read once and handed to every lane that wants it.

#include "../common/thread_index.cuh"
#include "read_table.cuh"

__global__ void broadcast(int* sums, const int* table, size_t n, int rounds) {
    const unsigned warp = threadIdx.x / 32;
    const int sum = sum_window(table, warp, rounds);
    if (thread_index() < n) sums[thread_index()] = sum;
}
