// The double-precision product of the FP32 ladder, with the type of these inputs declared.
#include <cuda_bf16.h>

#include "../matmul/reference.cu"
