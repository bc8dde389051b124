/* What the CPU offers, for code that is compiled once per instruction set. */
#ifndef WLK_CORE_CPU_H
#define WLK_CORE_CPU_H

typedef enum { WLK_ISA_PORTABLE, WLK_ISA_AVX2 } wlk_isa;

/* The best instruction set that this CPU runs. */
wlk_isa wlk_cpu_best_isa(void);

#endif
