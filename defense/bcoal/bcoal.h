/* BCoal: every load is padded up to the next bucket. Stores are not. */
#ifndef WLK_DEFENSE_BCOAL_BCOAL_H
#define WLK_DEFENSE_BCOAL_BCOAL_H

#include "defense/defense.h"

extern const wlk_scheme wlk_bcoal;

#endif
