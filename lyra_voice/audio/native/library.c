/* All the work of the audio callback, as one translation unit. Nothing is allocated and nothing
 * waits. Python owns each part's memory, which starts as zeros, and calls what is not static.
 * lab/reflex_reference/ does the reflex's arithmetic again in plain numpy. */

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "spectra.c"

#include "survey.c"
#include "canceller.c"
#include "features.c"
#include "network.c"
#include "suppressor.c"
#include "ducking.c"
#include "reflex.c"

#include "link.c"
#include "mixer.c"
#include "resampler.c"
#include "played.c"
#include "monitor.c"
#include "engine.c"

#define SIZE_OF(part) const int64_t size_of_##part = sizeof(part)
SIZE_OF(reflex);
SIZE_OF(network_weights);
SIZE_OF(shared_link);
SIZE_OF(mixer);
SIZE_OF(resampler);
SIZE_OF(played_ring);
SIZE_OF(monitor);
SIZE_OF(engine);
SIZE_OF(stream);
