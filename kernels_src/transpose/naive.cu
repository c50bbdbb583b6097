// Transpose, rung 1: each thread moves one element.
//
// Memory is fetched in sectors of 32 bytes, and a warp's accesses are merged when they fall in the same ones.
// Neighbouring threads read neighbouring words of a row, which uses every byte fetched. But they write down a column, a
// whole row apart. In a 16 x 16 block a warp is two rows of 16 threads, so each store touches 16 sectors, where 4 would
// hold its data.

/// `input` is rows x cols and `output` is cols x rows, both row-major.
__global__ void naive(float* output, const float* input, size_t rows, size_t cols) {
    const size_t col = blockIdx.x * blockDim.x + threadIdx.x;
    const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) output[col * rows + row] = input[row * cols + col];
}
