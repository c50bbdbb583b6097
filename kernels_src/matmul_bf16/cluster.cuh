// Two blocks that work as a cluster: on neighbouring SMs, at the same time, able to reach each other's shared memory.
//
// They compute two tiles, one above the other, which need the same rows of b. Each fetches half of those for both.
#pragma once

#include "hopper_tile.cuh"
#include "tile_order.cuh"

constexpr int cluster_blocks = 2;

/// The grid and the cluster run along x only.
__device__ inline int rank_in_cluster() { return blockIdx.x % cluster_blocks; }

/// For all the threads of the cluster: neither block may use the other's barriers before they exist.
///
/// Each producer writes into both rings, so a stage is empty only when the consumers of both blocks have released it.
template <class ClusterRing>
__device__ void start_ring(ClusterRing& ring) {
    if (threadIdx.x == 0) {
        ring.init(cluster_blocks * consumer_warps);
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    // Relaxed, because that fence has published all that matters. The default would add a fence for the whole device.
    asm volatile("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::: "memory");
}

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
template <class T, int Stages>
__device__ void produce(Ring<Stage<T>, Stages>& ring, const TensorMap& a, const TensorMap& b, int m, int n, int steps) {
    const int share = rank_in_cluster() * (tile_n / cluster_blocks);
    unsigned turn = 0;
    bool backwards = false;
    for_each_tile(m, n, [&](Corner corner) {
        for (int step = 0; step < steps; ++step, ++turn) {
            const int first_k = (backwards ? steps - 1 - step : step) * tile_k;
            const auto [stage, landed] = ring.reserve(turn);
            tma_load(&stage.a, a, corner.row, first_k, landed);
            tma_multicast(stage.b.rows[share], b, corner.column + share, first_k, landed, cluster_blocks);
        }
        // The next tile mostly needs the same rows of a. Turning round along k starts with those still in the cache.
        backwards = !backwards;
    });
    ring.drain(turn);  // The block must stay until the other one has made its last arrival here.
}
