/* The INI file that says how a dataset was made. */
#ifndef WLK_DATASETS_RECORD_H
#define WLK_DATASETS_RECORD_H

#include "core/error.h"

/* Fails unless the record of `dataset` may be written: what is there is a record, and its own. */
wlk_status wlk_record_claim(const char *dataset, wlk_error *error);

#endif
