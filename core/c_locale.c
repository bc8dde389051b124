#include "core/c_locale.h"

#include <pthread.h>

static locale_t c_locale;

static void create(void) {
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* If there was no memory for the locale, uselocale(0) changes nothing. */
locale_t wlk_locale_enter(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create);
    return uselocale(c_locale);
}

void wlk_locale_leave(const locale_t *previous) {
    uselocale(*previous);
}
