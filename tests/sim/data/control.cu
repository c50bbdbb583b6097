// Divergence, calls, and threads that wait for one another. Every kernel here is correct CUDA, and sets out[i] to 1
// in each thread i that finds what it should.
#include <cstdint>

#define KERNEL(name) extern "C" __global__ void name(int* out)

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int lane() { return threadIdx.x % 32; }

KERNEL(nested_loops) {
    const int i = global_index();
    int steps = 0, expected = 0;
    for (int n = i + 1 + out[i]; n != 1; ++steps) n = n % 2 ? 3 * n + 1 : n / 2;
    for (int n = i + 1; n != 1; ++expected) {
        if (n % 2) {
            n = 3 * n + 1;
            continue;
        }
        for (n /= 2; n % 2 == 0; n /= 2) ++expected;
    }
    out[i] = steps == expected && (i != 26 || steps == 111);
}

KERNEL(jump_table) {
    const int i = global_index();
    volatile int value = 3;
    switch (i % 11) {
        case 0: value = value + 1; break;
        case 1: value = value * 5; break;
        case 2: value = value << 4; break;
        case 3: value = value ^ 9; break;
        case 4: value = value * value; break;
        case 5: value = -value; break;
        case 6: value = 100 / value; break;
        case 7: value = 100 % value; break;
        case 8: value = ~value; break;
        case 9: value = value >> 1; break;
    }
    const int expected[] = {4, 15, 48, 10, 9, -3, 33, 1, -4, 1, 3};
    out[i] = value == expected[i % 11];
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

struct Trail {
    char steps[5];
    double length;
};

__device__ __noinline__ Trail walk(Trail trail, int depth, int* calls) {
    ++*calls;
    if (depth == 0) return trail;
    trail.steps[depth % 5] += 1;
    trail.length += 0.5;
    Trail further = walk(trail, depth - 1, calls);
    further.length += trail.steps[depth % 5] > 0;
    return further;
}

KERNEL(recursion) {
    const int i = global_index(), expected[] = {0, 1, 1, 2, 3, 5, 8, 13};
    int calls = 0;
    const Trail trail = walk({}, i % 5, &calls);
    out[i] = fibonacci(i % 8) == expected[i % 8] && calls == i % 5 + 1 && trail.length == 1.5 * (i % 5) && trail.steps[2] == (i % 5 >= 2);
}

struct Shape {
    __device__ virtual int corners() const { return 0; }
};
struct Square : Shape {
    __device__ int corners() const override { return 4; }
};
__device__ int square(int x) { return x * x; }
__device__ int negative(int x) { return -x; }
__device__ int (*functions[])(int) = {square, negative};

KERNEL(function_pointers) {
    const int i = global_index();
    Shape circle;
    Square box;
    const Shape* volatile shape = i % 3 ? &circle : &box;
    out[i] = functions[i % 2](i) == (i % 2 ? -i : i * i) && shape->corners() == (i % 3 ? 0 : 4);
}

// The two halves of a warp meet at different instructions.
KERNEL(shuffle_across_branches) {
    volatile int got;
    if (lane() % 2) {
        got = __shfl_xor_sync(~0u, 100 + lane(), 1);
        __threadfence_block();
    } else {
        __threadfence();
        got = __shfl_xor_sync(~0u, 200 + lane(), 1) + 1000;
    }
    out[global_index()] = got == (lane() % 2 ? 199 + lane() : 1101 + lane());
}

KERNEL(exchange_after_exits) {
    out[global_index()] = 1;
    if (lane() >= 20) return;
    const int agreeing = __popc(__ballot_sync(~0u, true));
    out[global_index()] = __syncthreads_count(true) == 20 * blockDim.x / 32 && agreeing == 20;
}

KERNEL(lane_waits_for_lane) {
    __shared__ volatile int turn;
    if (threadIdx.x == 0) turn = blockDim.x - 1;
    __syncthreads();
    while (turn != threadIdx.x) continue;
    turn = threadIdx.x - 1;
    out[global_index()] = 1;
}

KERNEL(shared_lock) {
    __shared__ int lock, total;
    if (threadIdx.x == 0) lock = total = 0;
    __syncthreads();
    while (atomicCAS(&lock, 0, 1) != 0) continue;
    __threadfence_block();
    total += 2;
    __threadfence_block();
    atomicExch(&lock, 0);
    __syncthreads();
    out[global_index()] = total == 2 * blockDim.x;
}

KERNEL(flag_between_warps) {
    __shared__ int message;
    __shared__ volatile int is_ready;
    if (threadIdx.x == 0) is_ready = 0;
    __syncthreads();
    if (threadIdx.x == blockDim.x - 1) {
        message = 42;
        __threadfence_block();
        is_ready = 1;
    }
    while (!is_ready) __nanosleep(20);
    __threadfence_block();
    out[global_index()] = message == 42;
}

__device__ int partial_sums[64];
__device__ unsigned blocks_done;

KERNEL(last_block_sums) {
    __shared__ bool is_last;
    if (threadIdx.x == 0) {
        partial_sums[blockIdx.x] = blockIdx.x + 1;
        __threadfence();
        is_last = atomicInc(&blocks_done, gridDim.x - 1) == gridDim.x - 1;
    }
    __syncthreads();
    if (!is_last) return;
    int total = 0;
    for (int block = 0; block < gridDim.x; ++block) total += static_cast<volatile int*>(partial_sums)[block];
    for (int i = threadIdx.x; i < gridDim.x * blockDim.x; i += blockDim.x) out[i] = total == gridDim.x * (gridDim.x + 1) / 2;
}

__device__ int baton;

// Each block waits for the one after it, which works as long as all are resident.
KERNEL(blocks_wait_for_later_ones) {
    if (threadIdx.x == 0) {
        while (atomicAdd(&baton, 0) != gridDim.x - 1 - blockIdx.x) continue;
        atomicExch(&baton, blockIdx.x == 0 ? 0 : gridDim.x - blockIdx.x);
    }
    __syncthreads();
    out[global_index()] = 1;
}

// A wait that keeps busy, and so does not look like one.
KERNEL(busy_wait) {
    __shared__ volatile int is_ready, spins[128];
    is_ready = spins[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        while (!is_ready) spins[0] = spins[0] + 1;
    }
    if (threadIdx.x == 32) is_ready = 1;
    out[global_index()] = 1;
}

// The first warp produces and the second consumes, through a pair of named barriers.
KERNEL(named_barriers) {
    __shared__ int slot[32];
    int total = 0;
    for (int round = 0; round < 3 && threadIdx.x < 64; ++round) {
        if (threadIdx.x < 32) {
            slot[lane()] = round * lane();
            asm volatile("bar.arrive 1, 64;" ::: "memory");
            asm volatile("bar.sync 2, 64;" ::: "memory");
        } else {
            asm volatile("bar.sync 1, 64;" ::: "memory");
            total += slot[31 - lane()];
            asm volatile("bar.arrive 2, 64;" ::: "memory");
        }
    }
    out[global_index()] = total == (threadIdx.x / 32 == 1 ? 3 * (31 - lane()) : 0);
}

KERNEL(warp_exchanges) {
    __shared__ int slots[128];
    int* own = slots + threadIdx.x / 32 * 32;
    own[lane()] = lane();
    __syncwarp();
    const int mirrored = own[31 - lane()];
    __syncwarp();
    const unsigned quarter = 0xffu << lane() / 8 * 8;
    own[lane()] = 2 * lane();
    __syncwarp(quarter);
    out[global_index()] = mirrored == 31 - lane() && own[lane() ^ 7] == 2 * (lane() ^ 7);
}

KERNEL(shared_atomics) {
    __shared__ unsigned bins[4];
    __shared__ bool any_odd;
    if (threadIdx.x < 4) bins[threadIdx.x] = 0;
    if (threadIdx.x == 0) any_odd = false;
    __syncthreads();
    atomicAdd(bins + threadIdx.x % 4, 1);
    if (threadIdx.x % 2) any_odd = true;
    __syncthreads();
    out[global_index()] = any_odd && bins[threadIdx.x % 4] == blockDim.x / 4;
}

KERNEL(compare_and_swap_loop) {
    __shared__ int total;
    if (threadIdx.x == 0) total = 0;
    __syncthreads();
    int seen = total, guess;
    do {
        guess = seen;
        seen = atomicCAS(&total, guess, guess + 3);
    } while (seen != guess);
    __syncthreads();
    out[global_index()] = total == 3 * blockDim.x;
}

KERNEL(volatile_data_behind_a_flag) {
    __shared__ volatile int message, is_ready;
    if (threadIdx.x == 0) is_ready = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        message = 1;
        is_ready = 1;
    }
    while (!is_ready) continue;
    out[global_index()] = message;
}

KERNEL(set_in_pieces) {
    struct Fields {
        unsigned low : 12, middle : 12;
    };
    __shared__ Fields fields[128];
    __shared__ int cleared[128];
    fields[threadIdx.x].low = threadIdx.x;
    atomicAnd(cleared + threadIdx.x, 0);
    __syncthreads();
    out[global_index()] = fields[threadIdx.x ^ 1].low + cleared[threadIdx.x ^ 1] == (threadIdx.x ^ 1);
}

// The compiler has all threads load `note`, though only its writer does in the source.
KERNEL(speculative_load) {
    __shared__ int note;
    const bool is_writer = threadIdx.x == 40 + out[global_index()];
    if (threadIdx.x == 40) note = blockDim.x;
    asm volatile("" ::: "memory");
    out[global_index()] = (is_writer ? note : 128) - 127;
}

// Half of the tile is never written. It is read, moved and selected away, but never used.
KERNEL(unused_garbage) {
    __shared__ int tile[128], moved[128];
    if (threadIdx.x < 64) tile[threadIdx.x] = 5;
    __syncthreads();
    const int raw = static_cast<volatile int*>(tile)[threadIdx.x];
    moved[127 - threadIdx.x] = raw + 1;
    const int mirrored = __shfl_xor_sync(~0u, raw, 31);
    __syncthreads();
    const bool is_valid = threadIdx.x < 64 + out[global_index()];
    const int again = static_cast<volatile int*>(moved)[127 - threadIdx.x];
    out[global_index()] = (is_valid ? mirrored + again : 11) == 11 && (!is_valid || raw == 5);
}

__device__ unsigned shared_address(const void* pointer) { return __cvta_generic_to_shared(pointer); }
__device__ __align__(16) int squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};

KERNEL(async_copies) {
    __shared__ int4 stages[2][128];
    const auto start = [](int4* to, const int* from, int bytes) {
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2; cp.async.commit_group;" ::"r"(shared_address(to)), "l"(from), "r"(bytes) : "memory");
    };
    start(&stages[0][threadIdx.x], squares, 16);
    start(&stages[1][threadIdx.x], squares + 4, threadIdx.x % 5 * 4);
    asm volatile("cp.async.wait_group 1;" ::: "memory");
    __syncthreads();
    const int4 first = stages[0][127 - threadIdx.x];
    asm volatile("cp.async.wait_all;" ::: "memory");
    const int4 second = stages[1][threadIdx.x];
    const int sums[] = {0, 16, 41, 77, 126};
    out[global_index()] = first.w == 9 && second.x + second.y + second.z + second.w == sums[threadIdx.x % 5];
}
