// Matrix add: the same sum on a two-dimensional grid.
//
// A block's shape is not just notation. Warps are cut from it along x first, so a block 32 or more wide gives each warp
// 32 neighbouring words, while a block 1 wide gives it one word from each of 32 rows. Let x follow the index that is
// contiguous in memory.

__global__ void matrix_add(float* c, const float* a, const float* b, size_t rows, size_t cols) {
    const size_t col = blockIdx.x * blockDim.x + threadIdx.x;
    const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= rows || col >= cols) return;

    const size_t i = row * cols + col;
    c[i] = a[i] + b[i];
}
