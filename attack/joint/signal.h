/* One series that the joint attacker explains, and the removal of what no key byte causes. */
#ifndef WLK_ATTACK_JOINT_SIGNAL_H
#define WLK_ATTACK_JOINT_SIGNAL_H

#include "attack/joint/modes.h"

#include <stdbool.h>

typedef enum {
    WLK_SIGNAL_FINE, /* the time within its mode */
    WLK_SIGNAL_MODE, /* the number of its mode */
    WLK_SIGNALS
} wlk_signal_kind;

typedef struct {
    size_t count; /* 0 if the series says nothing */
    const wlk_modes *modes;
    const double *covariate; /* may be NULL */
    wlk_signal_kind kind;
    double residual[WLK_JOINT_SAMPLES]; /* whoever explains a part subtracts it here */
    double weight[WLK_JOINT_SAMPLES];   /* 0 .. 1: less for outliers and for noisy modes */
    double variance;                    /* of a sample of weight 1, before any byte is explained */
    double least_variance;              /* stands in for the variance of an exact fit */
} wlk_signal;

/* `modes` and `covariate` must outlive the signal. */
void wlk_signal_init(wlk_signal *signal, wlk_signal_kind kind, const double *time, size_t count,
                     const wlk_modes *modes, const double *covariate);

/* Takes the modes' levels, the covariate and slow drift out of the residual, and weighs it anew. */
void wlk_signal_clean(wlk_signal *signal);

/* The weighted mean of a series. */
double wlk_signal_mean(const wlk_signal *signal, const double *values);

/* The variance of the residual at a sample of weight 1. */
double wlk_signal_noise(const wlk_signal *signal);

/* Adds to `fitted` the mean of `values - fitted` at each level of `x`: a response of any shape. */
void wlk_signal_fit_levels(const wlk_signal *signal, const double *x, const double *values,
                           double *fitted);

#endif
