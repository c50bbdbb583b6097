// The toolkit's libraries. Every kernel takes blocks of 128, and sets out[i] to 1 in each thread i that finds what
// it should.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

namespace cg = cooperative_groups;

#define KERNEL(name) extern "C" __global__ void name(int* out)
#define STORAGE(Primitive) (*storage_of<typename Primitive::TempStorage>())

constexpr int threads = 128;

template <class Storage>
__device__ Storage* storage_of() {
    __syncthreads();
    __shared__ Storage storage;
    return &storage;
}

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int triangle(int n) { return n * (n + 1) / 2; }

struct Less {
    __device__ bool operator()(int a, int b) const { return a < b; }
};

template <class T, cub::BlockReduceAlgorithm Algorithm>
__device__ bool reduces(int valid) {
    using Reduce = cub::BlockReduce<T, threads, Algorithm>;
    const T whole = Reduce(STORAGE(Reduce)).Sum(T(threadIdx.x));
    const T part = Reduce(STORAGE(Reduce)).Sum(T(threadIdx.x), valid);
    return threadIdx.x != 0 || (whole == triangle(threads - 1) && part == triangle(valid - 1));
}

KERNEL(block_reduce) {
    const int valid = 45 + out[global_index()];
    out[global_index()] = reduces<float, cub::BLOCK_REDUCE_WARP_REDUCTIONS>(valid) & reduces<double, cub::BLOCK_REDUCE_RAKING>(valid) &
                          reduces<int, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>(valid);
}

template <class T, cub::BlockScanAlgorithm Algorithm>
__device__ bool scans() {
    using Scan = cub::BlockScan<T, threads, Algorithm>;
    T before, total;
    Scan(STORAGE(Scan)).ExclusiveSum(T(threadIdx.x + 1), before, total);
    return before == triangle(threadIdx.x) && total == triangle(threads);
}

KERNEL(block_scan) {
    out[global_index()] = scans<int, cub::BLOCK_SCAN_RAKING>() & scans<float, cub::BLOCK_SCAN_RAKING_MEMOIZE>() &
                          scans<long long, cub::BLOCK_SCAN_WARP_SCANS>();
}

KERNEL(block_sort) {
    using Radix = cub::BlockRadixSort<int, threads, 2>;
    using Merge = cub::BlockMergeSort<int, threads, 2>;
    const int first = 2 * threadIdx.x;
    int keys[2] = {first * 37 % 256, (first + 1) * 37 % 256}, again[2] = {keys[1], keys[0]};
    Radix(STORAGE(Radix)).Sort(keys);
    Merge(STORAGE(Merge)).Sort(again, Less());
    out[global_index()] = keys[0] == first && keys[1] == first + 1 && again[0] == first && again[1] == first + 1;
}

KERNEL(block_histogram) {
    using Histogram = cub::BlockHistogram<unsigned char, threads, 2, 16>;
    __shared__ unsigned bins[16];
    unsigned char samples[2] = {static_cast<unsigned char>(threadIdx.x % 16), 3};
    Histogram(STORAGE(Histogram)).Histogram(samples, bins);
    __syncthreads();
    out[global_index()] = bins[threadIdx.x % 16] == (threadIdx.x % 16 == 3 ? 136 : 8);
}

KERNEL(block_load_and_store) {
    using Load = cub::BlockLoad<int, threads, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Store = cub::BlockStore<int, threads, 4, cub::BLOCK_STORE_TRANSPOSE>;
    int* own = out + blockIdx.x * threads;
    own[threadIdx.x] = threadIdx.x;
    int items[4];
    Load(STORAGE(Load)).Load(own, items, threads);
    for (int k = 0; k < 4; ++k) items[k] = items[k] == 4 * threadIdx.x + k;
    Store(STORAGE(Store)).Store(own, items, threads);
}

// Logical warps whose size is not a power of two go through shared memory.
template <int Size>
__device__ bool warp_primitives_work() {
    using Reduce = cub::WarpReduce<int, Size>;
    using Scan = cub::WarpScan<int, Size>;
    __shared__ typename Reduce::TempStorage for_sums[threads / 8];
    __shared__ typename Scan::TempStorage for_scans[threads / 8];
    const int span = Size == 8 ? 8 : 32, rank = threadIdx.x % span, group = threadIdx.x / span;
    if (rank >= Size) return true;
    const int sum = Reduce(for_sums[group]).Sum(rank);
    int running;
    Scan(for_scans[group]).InclusiveSum(rank, running);
    return (rank != 0 || sum == triangle(Size - 1)) && running == triangle(rank);
}

KERNEL(warp_primitives) {
    using Sort = cub::WarpMergeSort<int, 1, 16>;
    __shared__ typename Sort::TempStorage storage[threads / 16];
    int key[1] = {int(threadIdx.x * 7 % 16)};
    Sort(storage[threadIdx.x / 16]).Sort(key, Less());
    out[global_index()] = (key[0] == threadIdx.x % 16) & warp_primitives_work<32>() & warp_primitives_work<8>() & warp_primitives_work<21>();
}

KERNEL(groups) {
    const cg::thread_block block = cg::this_thread_block();
    const auto tile = cg::tiled_partition<8>(block);
    const auto wide = cg::tiled_partition<64>(block);
    const auto same_remainder = cg::labeled_partition(cg::tiled_partition<32>(block), threadIdx.x % 4);
    const int rank = tile.thread_rank();
    bool right = cg::reduce(tile, float(rank), cg::plus<float>()) == 28;
    right &= cg::inclusive_scan(tile, rank) == triangle(rank);
    right &= cg::reduce(wide, int(wide.thread_rank()), cg::plus<int>()) == triangle(63);
    right &= wide.shfl(threadIdx.x, 63) == (threadIdx.x | 63);
    right &= same_remainder.size() == 8 && cg::exclusive_scan(same_remainder, 1) == threadIdx.x % 32 / 4;
    if (threadIdx.x % 3 == 0) {
        const cg::coalesced_group active = cg::coalesced_threads();
        right &= cg::reduce(active, 1, cg::plus<int>()) == active.size();
    }
    out[global_index()] = right;
}

KERNEL(group_copy) {
    __shared__ alignas(16) int staged[threads];
    const cg::thread_block block = cg::this_thread_block();
    out[global_index()] = threadIdx.x;
    block.sync();
    cg::memcpy_async(block, staged, out + blockIdx.x * threads, sizeof staged);
    cg::wait(block);
    out[global_index()] = staged[threads - 1 - threadIdx.x] == threads - 1 - threadIdx.x;
}

// Needs a cooperative launch.
KERNEL(grid_barrier) {
    const cg::grid_group grid = cg::this_grid();
    const int mirror = grid.size() - 1 - global_index();
    out[global_index()] = global_index();
    grid.sync();
    const bool right = out[mirror] == mirror;
    grid.sync();
    out[global_index()] = right;
}

#pragma nv_diag_suppress static_var_with_dynamic_init

KERNEL(barrier_objects) {
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ alignas(16) int staged[threads];
    __shared__ int total;
    const cg::thread_block block = cg::this_thread_block();
    if (threadIdx.x == 0) {
        init(&barrier, threads);
        total = 0;
    }
    out[global_index()] = threadIdx.x;
    block.sync();
    cuda::memcpy_async(block, staged, out + blockIdx.x * threads, cuda::aligned_size_t<16>(sizeof staged), barrier);
    barrier.arrive_and_wait();
    cuda::atomic_ref<int, cuda::thread_scope_block>(total) += staged[threads - 1 - threadIdx.x];
    barrier.wait(barrier.arrive());
    out[global_index()] = total == triangle(threads - 1);
}

KERNEL(pipeline) {
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
    __shared__ alignas(16) int stages[2][32];
    const cg::thread_block block = cg::this_thread_block();
    out[global_index()] = threadIdx.x;
    auto pipe = cuda::make_pipeline(block, &state);
    int sum = 0;
    for (int used = 0, fetched = 0; used < 4; ++used) {
        for (; fetched < 4 && fetched < used + 2; ++fetched) {
            pipe.producer_acquire();
            cuda::memcpy_async(block, stages[fetched % 2], out + blockIdx.x * threads + 32 * fetched, sizeof stages[0], pipe);
            pipe.producer_commit();
        }
        pipe.consumer_wait();
        sum += stages[used % 2][threadIdx.x % 32];
        pipe.consumer_release();
    }
    out[global_index()] = sum == 4 * (threadIdx.x % 32) + 192;
}

KERNEL(maths) {
    const double x = 0.37 * (threadIdx.x + 1 + out[global_index()]);
    const float y = x;
    const auto near = [](double a, double b, double error) { return fabs(a - b) <= error * fabs(b); };
    bool right = near(sin(1e9 * x) * sin(1e9 * x) + cos(1e9 * x) * cos(1e9 * x), 1, 1e-15) && near(exp(log(x)), x, 2e-15);
    right &= near(pow(cbrt(x), 3.0), x, 2e-15) && near(erf(x) + erfc(x), 1, 1e-15) && fmod(x, 0.25) < 0.25;
    right &= near(expf(logf(y)), y, 1e-6) && near(tanf(atanf(y / 50)), y / 50, 1e-6) && near(powf(y, 0.5f), sqrtf(y), 1e-6);
    right &= near(sinf(1e6f * y), sin(double(1e6f * y)), 1e-5);
    right &= near(__half2float(hsqrt(__float2half(y)) * hexp(__float2half(0.5f))), sqrt(x) * exp(0.5), 3e-3);
    const __nv_bfloat162 pair = __floats2bfloat162_rn(y, 2) * __floats2bfloat162_rn(4, 8);
    out[global_index()] = right && near(__low2float(pair), 4 * x, 4e-3) && __high2float(pair) == 16;
}

__device__ int left(int row, int k) { return (3 * row + k) % 7 - 3; }
__device__ int right(int k, int column) { return (k + 5 * column) % 5 + column - 4; }

__device__ bool is_product(const float (&sums)[4], int depth) {
    bool is_right = true;
    for (int element = 0; element < 4; ++element) {
        int expected = element;
        for (int k = 0; k < depth; ++k) expected += left(threadIdx.x % 32 / 4 + element / 2 * 8, k) * right(k, threadIdx.x % 4 * 2 + element % 2);
        is_right &= sums[element] == expected;
    }
    return is_right;
}

KERNEL(tensor_cores) {
    __shared__ alignas(16) __nv_bfloat16 a_tile[16][16], b_tile[16][8];
    for (int i = threadIdx.x; i < 256; i += threads) a_tile[i / 16][i % 16] = left(i / 16, i % 16);
    b_tile[threadIdx.x / 8][threadIdx.x % 8] = right(threadIdx.x / 8, threadIdx.x % 8);
    __syncthreads();

    const int lane = threadIdx.x % 32;
    unsigned a[4], b[2];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3]) : "l"(__cvta_generic_to_shared(&a_tile[lane % 16][lane / 16 * 8])));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.b16 {%0, %1}, [%2];" : "=r"(b[0]), "=r"(b[1]) : "l"(b_tile[lane % 16]));
    float sums[4] = {0, 1, 2, 3}, short_sums[4] = {0, 1, 2, 3};
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));

    for (int r = 0; r < 4; ++r) a[r] = __float_as_uint(left(lane / 4 + r % 2 * 8, lane % 4 + r / 2 * 4));
    for (int r = 0; r < 2; ++r) b[r] = __float_as_uint(right(lane % 4 + r * 4, lane / 4));
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(short_sums[0]), "+f"(short_sums[1]), "+f"(short_sums[2]), "+f"(short_sums[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
    out[global_index()] = is_product(sums, 16) && is_product(short_sums, 8);
}
