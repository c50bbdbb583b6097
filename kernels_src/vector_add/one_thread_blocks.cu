// Vector add, rung 1: a block for each element, with one thread in it.
//
// This does spread over all the multiprocessors. But threads run in warps of 32, so each block occupies a warp with 31
// lanes idle, and asks memory for 4 bytes of a 32-byte sector. And starting a block takes longer than this one runs.

__global__ void one_thread_blocks(float* c, const float* a, const float* b) {
    const unsigned i = blockIdx.x;
    c[i] = a[i] + b[i];
}
