// Tensor cores as Hopper drives them. Needs the architecture sm_90a.
//
// A warpgroup is four warps in a row, starting at a multiple of four. Together they issue a wgmma, which reads its
// inputs straight from shared memory and runs on while they do something else. Warp w holds rows 16 w to 16 w + 15 of
// the result, as fragments of 16 x 8 from left to right: four registers each, laid out as for mma.
#pragma once

#include "../matmul/shared_memory.cuh"

constexpr int warpgroup_threads = 128;

/// Tells wgmma where an input lies: 16 columns of a swizzled tile, from (row, column) down. `row` is a multiple of 8.
template <class T, int Rows>
__device__ unsigned long long describe(const SwizzledTile<T, Rows>& tile, int row, int column) {
    constexpr unsigned long long swizzle_128 = 1, bytes_in_8_rows = 1024;
    // All in units of 16 bytes. The start is where the element would be without the swizzle.
    const unsigned start = shared_address(&tile) % (1 << 18) / 16 + row * 8 + column / tile.chunk_columns;
    return swizzle_128 << 62 | bytes_in_8_rows / 16 << 32 | start;
}

/// Must come before a batch of wgmmas: it orders them after other uses of their registers.
__device__ inline void wgmma_begin() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }

/// Ends a batch.
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

/// Waits until all but the latest `Pending` batches have finished with their shared memory and their registers.
template <int Pending>
__device__ void wgmma_wait() {
    asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

/// Waits for all batches, so that `sums` may be read.
template <int Count>
__device__ void wgmma_finish(float (&sums)[Count]) {
    wgmma_wait<0>();
    // The compiler believes that a wgmma has its result at once. This keeps it from moving a read above the wait.
#pragma unroll
    for (float& sum : sums) asm volatile("" : "+f"(sum));
}

// Inline PTX must list every register.
#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)

/// Starts sums[64, 256] = a[64, 16] b[256, 16]^T, plus the old sums if `add`.
__device__ inline void wgmma_bf16(float (&sums)[128], unsigned long long a, unsigned long long b, bool add) {
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %130, 0;"
        " wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16"
        " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
        " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
        " %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
        " %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63,"
        " %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79,"
        " %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95,"
        " %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111,"
        " %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127},"
        " %128, %129, add, 1, 1, 0, 0; }"  // Neither input is negated or transposed.
        : SUMS_64(0), SUMS_64(64)
        : "l"(a), "l"(b), "r"(int(add)));
}

/// Starts sums[64, 128] = a[64, 16] b[128, 16]^T, plus the old sums if `add`.
__device__ inline void wgmma_f16(float (&sums)[64], unsigned long long a, unsigned long long b, bool add) {
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %66, 0;"
        " wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16"
        " {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
        " %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
        " %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
        " %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63},"
        " %64, %65, add, 1, 1, 0, 0; }"
        : SUMS_64(0)
        : "l"(a), "l"(b), "r"(int(add)));
}

#undef SUMS_4
#undef SUMS_16
#undef SUMS_64

// All of a block's threads start with the same number of registers. A whole warpgroup can hand some back, and another
// can then take them. The compiler ignores both unless __launch_bounds__ has its second argument.

template <int Count>
__device__ void shrink_registers_to() {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}

template <int Count>
__device__ void grow_registers_to() {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}
