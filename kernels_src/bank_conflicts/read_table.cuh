// The work that both kernels time: many reads of a table in shared memory, and little else.
#pragma once

constexpr int window = 64;                    // Consecutive words that a thread adds up.
constexpr int table_size = 31 * 64 + window;  // Room for lane 31 at a stride of 64.

/// Copies the table to shared memory, and adds up the window at `start`, `rounds` times over. Every thread must call
/// it.
__device__ inline int sum_window(const int* table, unsigned start, int rounds) {
    __shared__ int shared_table[table_size];
    for (int k = threadIdx.x; k < table_size; k += blockDim.x) shared_table[k] = table[k];
    __syncthreads();

    // Without volatile, the compiler would read the window once and multiply.
    const volatile int* words = shared_table + start;
    int sum = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int k = 0; k < window; ++k) sum += words[k];
    }
    return sum;
}
