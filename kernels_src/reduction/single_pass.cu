// Sum, rung 8: one launch.
//
// Rung 7 reads at the memory's full speed, so only fixed costs are left, and the largest is its second launch. Here
// each block posts its sum to a mailbox, and the grid's last block collects them. Each thread also issues several loads
// before it uses any, so that memory is busy from the first microsecond.
//
// The usual ways to finish in one launch cost more. Adding atomically into the result needs it zeroed first, which is a
// launch again. Taking a ticket to learn which block finished last needs a store, a fence, an atomic and a load, each a
// trip to the L2 cache. A mailbox holds the sum and its "full" flag in one word: one store and one load, with no fence.
// The order of additions is fixed too, so a float sum is the same on every run.
//
// Only one block ever waits, and no block waits for it, so the grid need not be resident all at once. A grid of several
// times that size is better: some SMs read faster than others, and they then take more of the blocks.

#include "../common/block_sum.cuh"
#include "../common/vector.cuh"

/// Zero when empty. Otherwise bit 32 is set, and the bits below it are a sum.
using Mailbox = unsigned long long;

template <class T>
__device__ void post(volatile Mailbox& mailbox, T sum) {
    static_assert(sizeof(T) == 4, "the sum shares a 64-bit word with its flag");
    unsigned bits;
    memcpy(&bits, &sum, sizeof bits);
    mailbox = Mailbox(1) << 32 | bits;
}

/// Waits for the sum, and leaves the mailbox empty for the next launch.
template <class T>
__device__ T collect(volatile Mailbox& mailbox) {
    Mailbox word = mailbox;
    while (word == 0) word = mailbox;
    mailbox = 0;

    const unsigned bits = word;
    T sum;
    memcpy(&sum, &bits, sizeof sum);
    return sum;
}

/// This thread's share of the array. A block takes BLOCK * LOADS consecutive vectors at a time.
template <class T, int BLOCK, int LOADS>
__device__ T thread_sum(const T* __restrict__ values, size_t n) {
    constexpr size_t tile = BLOCK * LOADS;
    const auto* vectors = reinterpret_cast<const Vector<T>*>(values);
    const size_t vector_count = n / Vector<T>::size;

    T sum = 0;
    for (size_t i = blockIdx.x * tile + threadIdx.x; i < vector_count; i += gridDim.x * tile) {
        Vector<T> loaded[LOADS] = {};
#pragma unroll
        for (int k = 0; k < LOADS; ++k)
            if (i + k * BLOCK < vector_count) loaded[k] = vectors[i + k * BLOCK];
#pragma unroll
        for (int k = 0; k < LOADS; ++k) sum += loaded[k].sum();
    }

    const size_t leftover = vector_count * Vector<T>::size + threadIdx.x;
    if (blockIdx.x == 0 && leftover < n) sum += values[leftover];
    return sum;
}

/// Needs an empty mailbox for each block, and leaves them empty.
template <class T, int BLOCK, int LOADS>
__global__ void __launch_bounds__(BLOCK)
    single_pass(T* total, Mailbox* mailboxes, const T* __restrict__ values, size_t n) {
    const unsigned collector = gridDim.x - 1;

    T sum = thread_sum<T, BLOCK, LOADS>(values, n);
    if (blockIdx.x == collector)
        for (unsigned block = threadIdx.x; block < collector; block += BLOCK) sum += collect<T>(mailboxes[block]);
    sum = block_sum(sum);

    if (threadIdx.x != 0) return;
    if (blockIdx.x == collector)
        *total = sum;
    else
        post(mailboxes[blockIdx.x], sum);
}
