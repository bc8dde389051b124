/* The INI file that says how a dataset was made. */
#ifndef WLK_DATASETS_RECORD_H
#define WLK_DATASETS_RECORD_H

#include "core/settings/settings.h"

/* Fails unless the record of `dataset` may be written: what is there is a record, and its own. */
wlk_status wlk_record_claim(const char *dataset, wlk_error *error);

/* Warns if a record lies beside a file that the shell is filling with a new dataset. */
void wlk_record_warn_stale(const char *dataset, const wlk_settings *settings);

#endif
