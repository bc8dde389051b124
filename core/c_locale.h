/* Our files spell numbers with a point, whatever locale the calling program has chosen. */
#ifndef WLK_CORE_C_LOCALE_H
#define WLK_CORE_C_LOCALE_H

#include <locale.h>

locale_t wlk_locale_enter(void);
void wlk_locale_leave(const locale_t *previous);

/* Puts this thread in the C locale until the block ends. For public functions that read or write
 * numbers. */
#define WLK_IN_C_LOCALE \
    locale_t callers_locale __attribute__((cleanup(wlk_locale_leave), unused)) = wlk_locale_enter()

#endif
