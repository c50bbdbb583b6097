/* A baseline in plain C that needs no GPU. Its one operation keeps a description of its parameters, and `enqueue`
 * copies that to the "stream", which the test makes a buffer of text. */
#include <inttypes.h>
#include <kernelab/baseline.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef UNLINKED
void function_of_a_missing_library(void);
#endif

typedef struct State {
    char text[1024];
    int32_t enqueue_result;
    int* destroyed;
} State;

static void describe(char* to, size_t room, const kernelab_parameter* p) {
    if (p->kind == KERNELAB_PARAMETER_BUFFER)
        snprintf(to, room, "%s=%s/%zu@%" PRIu64 " rank %zu last %" PRId64 ";", p->name, p->element_type,
                 p->element_size, p->address, p->rank, p->shape[p->rank - 1]);
    if (p->kind == KERNELAB_PARAMETER_INTEGER) snprintf(to, room, "%s=%" PRId64 "/%g;", p->name, p->integer, p->real);
    if (p->kind == KERNELAB_PARAMETER_REAL) snprintf(to, room, "%s=%g;", p->name, p->real);
    if (p->kind == KERNELAB_PARAMETER_TEXT) snprintf(to, room, "%s='%s';", p->name, p->text);
}

static int32_t create(const kernelab_parameter* const* parameters, size_t count, void** state, char* message) {
    State made = {"", KERNELAB_BASELINE_OK, NULL};
    for (size_t i = 0; i < count; ++i) {
        const kernelab_parameter* p = parameters[i];
        if (strcmp(p->name, "create_result") == 0) {
            memset(message, 'x', KERNELAB_BASELINE_MESSAGE_SIZE); /* With no final zero. */
            return (int32_t)p->integer;
        }
        if (strcmp(p->name, "enqueue_result") == 0) made.enqueue_result = (int32_t)p->integer;
        if (strcmp(p->name, "destroyed") == 0) made.destroyed = (int*)(uintptr_t)p->integer;
        const size_t used = strlen(made.text);
        describe(made.text + used, sizeof(made.text) - used, p);
    }
    *state = malloc(sizeof(made));
    if (!*state) return KERNELAB_BASELINE_FAULT;
    *(State*)*state = made;
    return KERNELAB_BASELINE_OK;
}

static int32_t enqueue(void* state, void* stream, char* message) {
    const State* self = state;
    (void)message;
    memcpy(stream, self->text, sizeof(self->text));
    return self->enqueue_result;
}

static void destroy(void* state) {
    const State* self = state;
    if (self->destroyed) ++*self->destroyed;
    free(state);
}

const kernelab_baseline* kernelab_baseline_entry(void) {
    static const char* const names[] = {"input",         "count",          "flag",      "scale", "mode",
                                        "create_result", "enqueue_result", "destroyed", NULL};
    static const kernelab_operation echo = {sizeof(echo), "echo", names, create, enqueue, destroy};
    static const kernelab_operation* const operations[] = {&echo, NULL};
    static kernelab_baseline table = {sizeof(table), KERNELAB_BASELINE_ABI, NULL, operations};
#ifdef WRONG_ABI
    table.abi = 99;
#endif
#ifdef UNAVAILABLE
    table.unavailable = "built without its library";
#endif
#ifdef UNLINKED
    function_of_a_missing_library();
#endif
    return &table;
}
