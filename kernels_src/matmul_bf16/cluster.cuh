// Two blocks that work as a cluster: on neighbouring SMs, at the same time, able to reach each other's shared memory.
//
// They compute two tiles, one above the other, which need the same rows of b. Each fetches half of those for both.
#pragma once

#include "hopper_tile.cuh"
#include "tile_order.cuh"

constexpr int cluster_blocks = 2;

/// The grid and the cluster run along x only.
__device__ inline int rank_in_cluster() { return blockIdx.x % cluster_blocks; }

/// As __syncthreads, for all the threads of the cluster.
__device__ inline void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

/// Calls `visit` with the corner of each tile that this block computes. If c ends between a cluster's two tiles, the
/// lower block still takes part, because the upper one needs its half of b.
template <class Visit>
__device__ void for_each_tile(int m, int n, Visit visit) {
    const TileOrder<cluster_blocks * tile_m, tile_n> tiles(m, n);
    for (int tile = blockIdx.x / cluster_blocks; tile < tiles.count(); tile += gridDim.x / cluster_blocks) {
        const Corner corner = tiles[tile];
        visit(Corner{corner.row + rank_in_cluster() * tile_m, corner.column});
    }
}

/// The producer's whole job. The box of `b` must be this block's share of the rows.
///
/// It writes into both blocks' rings, so a stage is empty only when the consumers of both have released it.
template <class T, int Stages>
__device__ void produce(Ring<Stage<T>, Stages>& ring, const TensorMap& a, const TensorMap& b, int m, int n, int steps) {
    const int share = rank_in_cluster() * (tile_n / cluster_blocks);
    unsigned turn = 0;
    for_each_tile(m, n, [&](Corner corner) {
        for (int step = 0; step < steps; ++step, ++turn) {
            const auto [stage, landed] = ring.reserve(turn);
            tma_load(&stage.a, a, corner.row, step * tile_k, landed);
            tma_multicast(stage.b.rows[share], b, corner.column + share, step * tile_k, landed, cluster_blocks);
        }
    });
}
