// The tile that all the wgmma rungs compute: 128 x 256 elements of c, 64 rows for each of two warpgroups.
//
// 64 x 256 is the largest wgmma, and so the one that reads the least shared memory for its work. Its sums take 128
// registers a thread, so two warpgroups are what an SM has room for.
#pragma once

#include "../matmul/ring.cuh"
#include "bf16.cuh"
#include "wgmma.cuh"

constexpr int tile_m = 128, tile_n = 256, tile_k = 64;
constexpr int consumer_threads = 2 * warpgroup_threads, consumer_warps = consumer_threads / 32;

/// One step along k: 48 KiB. The tensor maps must have these boxes, and swizzle = 128.
template <class T>
struct Stage {
    SwizzledTile<T, tile_m> a;
    SwizzledTile<T, tile_n> b;
    static_assert(SwizzledTile<T, tile_m>::columns == tile_k, "a step along k takes one row of a swizzled tile");
};

/// A thread's share of its warpgroup's 64 x 256 sums.
using Sums = float[64 * tile_n / warpgroup_threads];

// The consumers are the block's first 256 threads. These give the first row in the tile of the caller's warpgroup and
// of its warp. The shuffle changes no value: it proves to the compiler that all lanes agree, which lets it keep the
// descriptors in the warp's uniform registers.
__device__ inline int warpgroup_row() { return __shfl_sync(~0u, threadIdx.x / warpgroup_threads, 0) * 64; }
__device__ inline int warp_row() { return threadIdx.x / 32 * 16; }

/// Starts one step's product as one batch. The first step of a tile replaces the sums, so they need no clearing.
__device__ inline void start_product(Sums& sums, const Stage<bf16>& stage, int row, bool first_step) {
    wgmma_begin();
#pragma unroll
    for (int p = 0; p < tile_k; p += 16)
        wgmma_bf16(sums, describe(stage.a, row, p), describe(stage.b, 0, p), p > 0 || !first_step);
    wgmma_commit();
}

/// (first_row, first_column) is the corner of the block's tile.
__device__ inline void store_sums(bf16* c, int m, int n, int first_row, int first_column, const Sums& sums) {
#pragma unroll
    for (int j = 0; j < tile_n / 8; ++j)
        store_fragment(c, m, n, first_row + warp_row(), first_column + 8 * j, &sums[4 * j]);
}
