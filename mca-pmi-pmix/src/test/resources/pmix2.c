/* A stand-in for libpmix 2, which registers an event handler later, on its own thread, and returns no status. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const int *codes;
static void (*registered)(int status, size_t reference, void *data);

int PMIx_Init(char *proc, void *info, size_t count) {
    strcpy(proc, "job");
    return 0;
}

/* Every value is the 32-bit number 1. */
int PMIx_Get(void *proc, const char *key, void *info, size_t count, int **value) {
    *value = calloc(8, sizeof(int));
    (*value)[0] = 14;
    (*value)[2] = 1;
    return 0;
}

const char *PMIx_Error_string(int status) {
    return status == STATUS ? "the callback's status" : "another status";
}

static void *finish(void *data) {
    if (registered != NULL) {
        registered(codes[0] == -61 ? STATUS : -1, 0, data);
    }
    return NULL;
}

/* A void function leaves anything in the result register. Here that is LEFT_OVER. */
int PMIx_Register_event_handler(const int *given, size_t count, void *info, size_t infos, void *handler,
                                void (*callback)(int, size_t, void *), void *data) {
    pthread_t thread;
    codes = given;
    registered = callback;
    pthread_create(&thread, NULL, finish, data);
    pthread_detach(thread);
    return LEFT_OVER;
}
