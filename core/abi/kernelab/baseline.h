/* The interface of a baseline plugin: library code that stands in for a kernel, on the runner's buffers and stream.
 *
 * `baseline = "cublas.gemm"` in a config names the operation "gemm" of the plugin baseline-cublas.so, a shared
 * library that exports kernelab_baseline_entry.
 *
 * Compatibility: each struct starts with its size, and only grows at the end. Read a member that a later version
 * added only if `size` covers it. KERNELAB_BASELINE_ABI changes only if that rule has to be broken.
 *
 * Threads: all calls come from one thread, on which the GPU's primary context is current. That is the context that
 * the CUDA runtime uses, so a plugin may call either API. No exception may leave a plugin. */
#ifndef KERNELAB_BASELINE_H
#define KERNELAB_BASELINE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KERNELAB_BASELINE_ABI 1

/* What `create` and `enqueue` return, and the status that the point then has. */
enum {
    KERNELAB_BASELINE_OK = 0,
    KERNELAB_BASELINE_SKIPPED = 1, /* A library is missing, or cannot do this on this device. */
    KERNELAB_BASELINE_INVALID = 2, /* The parameters do not fit the operation. */
    KERNELAB_BASELINE_FAULT = 3    /* The library or the device failed. */
};

/* With any result but OK, a plugin writes the cause into `message`: at most this many bytes, with the final zero. */
#define KERNELAB_BASELINE_MESSAGE_SIZE 1024

enum {
    KERNELAB_PARAMETER_BUFFER = 0,
    KERNELAB_PARAMETER_INTEGER = 1, /* Truth values too, as 0 and 1. */
    KERNELAB_PARAMETER_REAL = 2,
    KERNELAB_PARAMETER_TEXT = 3
};

/* One of a variant's `params`. It and its strings and shape live until `create` returns. */
typedef struct kernelab_parameter {
    size_t size;
    const char* name;
    int32_t kind; /* KERNELAB_PARAMETER_... */

    int64_t integer;  /* INTEGER. */
    double real;      /* REAL, and INTEGER. */
    const char* text; /* TEXT; otherwise "". */

    /* BUFFER: dense and row-major. The address stays valid until `destroy`; the contents are only defined for work
     * that `enqueue` queues. */
    uint64_t address;
    const char* element_type; /* "f32", "bf16", "i32", ...; "" for other kinds. */
    size_t element_size;
    size_t rank;
    const int64_t* shape;
} kernelab_parameter;

typedef struct kernelab_operation {
    size_t size;
    const char* name;

    /* The names that `params` may hold, then NULL. The host refuses any other. */
    const char* const* parameter_names;

    /* Sets up for one problem, outside the timing: handles, plans, workspace. Leaves in *state whatever the other two
     * calls need. `destroy` is called only after success. */
    int32_t (*create)(const kernelab_parameter* const* parameters, size_t count, void** state, char* message);

    /* Queues one run on `stream`, a CUstream or cudaStream_t. This is what is timed. It is called many times, perhaps
     * with different streams, and must neither wait for the device nor allocate: the stream may be held. */
    int32_t (*enqueue)(void* state, void* stream, char* message);

    void (*destroy)(void* state);
} kernelab_operation;

/* It and all that it points to live as long as the library. */
typedef struct kernelab_baseline {
    size_t size;
    uint32_t abi; /* KERNELAB_BASELINE_ABI. */

    /* NULL, or why none of the operations can run here. Every point that uses the plugin is then skipped. */
    const char* unavailable;

    const kernelab_operation* const* operations; /* Ends with NULL. */
} kernelab_baseline;

/* The one function that a plugin exports. It may be called more than once, and must not need a GPU. */
__attribute__((visibility("default"))) const kernelab_baseline* kernelab_baseline_entry(void);

#ifdef __cplusplus
}
#endif

#endif
