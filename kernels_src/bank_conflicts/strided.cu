// Bank conflicts: neighbouring lanes read words of shared memory that are `stride` apart.
//
// Word w lives in bank w % 32, and a bank delivers one word at a time. The 32 lanes spread over 32 / gcd(stride, 32)
// banks, so a read takes gcd(stride, 32) turns: 2 at a stride of 2, and 32 at a stride of 32. Any odd stride takes one,
// however large, which is why padding a row of 32 words to 33 cures a tile.

#include "../common/thread_index.cuh"
#include "read_table.cuh"

__global__ void strided(int* sums, const int* table, size_t n, unsigned stride, int rounds) {
    const unsigned lane = threadIdx.x % 32;
    const int sum = sum_window(table, lane * stride, rounds);
    if (thread_index() < n) sums[thread_index()] = sum;
}
