/* Takes the place of a plugin that could not be built, so that its points are skipped with the reason. */
#include <kernelab/baseline.h>

#ifndef MISSING
#define MISSING "the library that it needs"
#endif

const kernelab_baseline* kernelab_baseline_entry(void) {
    static const kernelab_baseline table = {sizeof(kernelab_baseline), KERNELAB_BASELINE_ABI,
                                            "kernelab was built without " MISSING, NULL};
    return &table;
}
