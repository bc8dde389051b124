/* RCoal: the lanes of a warp coalesce only within subwarps, drawn once for each launch. */
#ifndef WLK_DEFENSE_RCOAL_RCOAL_H
#define WLK_DEFENSE_RCOAL_RCOAL_H

#include "defense/defense.h"

/* One mechanism with two switches. wlk_rcoal is the papers' name for RSS+RTS. */
extern const wlk_scheme wlk_fss, wlk_fss_rts, wlk_rss, wlk_rss_rts, wlk_rcoal;

#endif
