// What all the BF16 rungs share. They compute c[m, n] = a[m, k] b[n, k]^T with sums in FP32: b is stored transposed,
// as the weights of a neural network's linear layer are, so that both inputs run along k.
#pragma once

#include <cuda_bf16.h>

#include "../matmul/edges.cuh"

using bf16 = __nv_bfloat16;

/// Rounds two sums and stores them as neighbours in a row, from an even column.
__device__ inline void store2_if_inside(bf16* c, int m, int n, int row, int column, float left, float right) {
    const __nv_bfloat162 pair = __floats2bfloat162_rn(left, right);
    if (n % 2 == 0) {
        store_if_inside(reinterpret_cast<__nv_bfloat162*>(c), m, n / 2, row, column / 2, pair);
    } else {
        store_if_inside(c, m, n, row, column, pair.x);
        store_if_inside(c, m, n, row, column + 1, pair.y);
    }
}

/// Stores a warp's 16 x 8 fragment of c, whose corner is (row, column). Every tensor-core instruction deals it out in
/// the same way: four lanes share a row, each has two neighbours in it, and the same two again 8 rows down.
__device__ inline void store_fragment(bf16* c, int m, int n, int row, int column, const float* sums) {
    const int lane = threadIdx.x % 32, y = row + lane / 4, x = column + lane % 4 * 2;
    store2_if_inside(c, m, n, y, x, sums[0], sums[1]);
    store2_if_inside(c, m, n, y + 8, x, sums[2], sums[3]);
}
