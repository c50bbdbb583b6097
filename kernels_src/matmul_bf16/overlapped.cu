// Rung 8: a tile is stored while the next one is multiplied.
//
// The tensor cores used to stand idle while the consumers wrote c, four bytes at a time. Now the consumers only round
// their sums into spare registers and start the next tile at once. During its first steps, when they would otherwise
// just wait, they pass the old results to the TMA, which writes whole lines.
//
// That takes more registers than an equal share. So the producer becomes a whole warpgroup, the unit in which
// registers can be handed over, and gives most of its own to the consumers.
#include "cluster.cuh"
#include "outbox.cuh"

constexpr int producer_registers = 40, consumer_registers = 232;
static_assert((producer_registers + 2 * consumer_registers) * warpgroup_threads <= 65536,
              "an SM has no more registers");

/// All blocks finish their tiles at about the same time. Spacing the stores out keeps them from crowding out the loads.
constexpr int steps_per_piece = 4;

struct Shared {
    Ring<Stage<bf16>, 4> ring;
    Outbox::Buffers buffers[consumer_warps];
};
static_assert(sizeof(Shared) <= 227 * 1024, "a block can have no more shared memory");

__device__ void consume(Shared& shared, const TensorMap& c, int m, int n, int steps) {
    Outbox outbox(c, shared.buffers[threadIdx.x / 32]);
    const int row = warpgroup_row();
    unsigned turn = 0;
    Sums sums;

    const auto multiply = [&](int step) {
        start_product(sums, shared.ring.acquire(turn), row, step == 0);
        wgmma_wait<1>();
        if (step > 0) shared.ring.release_to_cluster(turn - 1, cluster_blocks);
        ++turn;
    };

    for_each_tile(m, n, [&](Corner corner) {
        int step = 0;
#pragma unroll
        for (int piece = 0; piece < Outbox::pieces; ++piece) {
            for (const int end = min(step + steps_per_piece, steps); step < end; ++step) multiply(step);
            outbox.send(piece);
        }
        for (; step < steps; ++step) multiply(step);
        wgmma_finish(sums);
        shared.ring.release_to_cluster(turn - 1, cluster_blocks);
        outbox.take(sums, corner);
    });
    outbox.flush();
}

__global__ void __launch_bounds__(consumer_threads + warpgroup_threads, 1)
    overlapped(const __grid_constant__ TensorMap c, const __grid_constant__ TensorMap a,
               const __grid_constant__ TensorMap b, int m, int n, int k) {
    Shared& shared = dynamic_shared<Shared>();
    const int steps = ceil_div(k, tile_k);

    start_ring(shared.ring);

    if (threadIdx.x < consumer_threads) {
        grow_registers_to<consumer_registers>();
        consume(shared, c, m, n, steps);
    } else {
        shrink_registers_to<producer_registers>();
        if (threadIdx.x == consumer_threads) produce(shared.ring, a, b, m, n, steps);
    }
}
