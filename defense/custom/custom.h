/* The scheme behind every defense that a user's program adds. */
#ifndef WLK_DEFENSE_CUSTOM_CUSTOM_H
#define WLK_DEFENSE_CUSTOM_CUSTOM_H

#include "defense/defense.h"

extern const wlk_scheme wlk_custom;

#endif
