/* Random programs. Each is written out as text while C works out every thread's values. */
#include "tests/workloads/rig.h"

#include <math.h>
#include <string.h>

enum { THREADS = 45, VARIABLES = 4, UNARY = 11 };

static const char store_all[] = "out[4 * thread] = v0; out[4 * thread + 1] = v1; "
                                "out[4 * thread + 2] = v2 * 4096; out[4 * thread + 3] = v3 * 4096;";

/* A double holds every int and every float exactly. */
typedef struct {
    bool is_float;
    double lane[THREADS];
} value;

typedef struct {
    wlk_random random;
    size_t length;
    char text[1 << 16];
    value variables[VARIABLES];
    uint64_t returned; /* a bit for each thread */
} writer;

#define WRITE(self, ...) \
    ((self)->length += (size_t)sprintf((self)->text + (self)->length, __VA_ARGS__))

static unsigned pick(writer *self, unsigned bound) {
    return wlk_random_below(&self->random, bound);
}

static double converted(double x, bool to_float) {
    int32_t whole = isnan(x) ? 0 : (int32_t)fmax(fmin(x, INT32_MAX), INT32_MIN);
    return to_float ? (double)(float)x : whole;
}

static const struct {
    const char *text;
    unsigned precedence;
    bool ints_only, gives_int;
} operators[] = {
    {"+", 9, false, false},  {"-", 9, false, false}, {"*", 10, false, false},
    {"/", 10, false, false}, {"<", 7, false, true},  {">=", 7, false, true},
    {">", 7, false, true},   {"<=", 7, false, true}, {"==", 6, false, true},
    {"!=", 6, false, true},  {"&&", 2, false, true}, {"||", 1, false, true},
    {"%", 10, true, true},   {"&", 5, true, true},   {"^", 4, true, true},
    {"|", 3, true, true},    {"<<", 8, true, true},  {">>", 8, true, true},
};

/* The results are in the order of `operators`. */
static double apply(size_t op, bool floats, double a, double b) {
    if (floats) {
        float x = (float)a;
        float y = (float)b;
        double results[] = {x + y,   x - y,  x * y,  x / y,  (x < y),          x >= y,
                            (x > y), x <= y, x == y, x != y, x != 0 && y != 0, x != 0 || y != 0};
        return op < WLK_COUNT(results) ? results[op] : NAN;
    }
    int64_t x = (int64_t)a;
    int64_t y = (int64_t)b;
    int64_t results[] = {x + y,
                         x - y,
                         x * y,
                         y ? x / y : 0,
                         (x < y),
                         x >= y,
                         (x > y),
                         x <= y,
                         x == y,
                         x != y,
                         x && y,
                         x || y,
                         y ? x % y : 0,
                         x & y,
                         x ^ y,
                         x | y,
                         x * (INT64_C(1) << (y & 31)),
                         x >> (y & 31)};
    return (int32_t)results[op];
}

static value expression(writer *self, unsigned depth, unsigned least_precedence, bool int_only);

static value leaf(writer *self, bool int_only) {
    unsigned kind = pick(self, int_only ? 5 : 8);
    if (kind < 2 || kind >= 6) {
        WRITE(self, "v%u", kind % VARIABLES);
        return self->variables[kind % VARIABLES];
    }
    unsigned number = pick(self, kind == 4 ? INT32_MAX : 20);
    if (kind == 2) {
        WRITE(self, "thread");
    } else {
        WRITE(self, "%u%s", number, kind == 5 ? ".25f" : "");
    }
    value result = {.is_float = kind == 5};
    for (unsigned t = 0; t < THREADS; t++) {
        result.lane[t] = kind == 2 ? t : kind == 5 ? number + 0.25 : number;
    }
    return result;
}

static value unary(writer *self, unsigned depth, bool int_only) {
    static const char *const signs[] = {"- ", "!", "~", "(int)", "(float)"};
    unsigned kind = pick(self, int_only ? 4 : 5);
    WRITE(self, "%s", signs[kind]);
    value a = expression(self, depth, UNARY, kind == 2 || (kind == 0 && int_only));
    for (unsigned t = 0; t < THREADS; t++) {
        double x = a.lane[t];
        double negated = a.is_float ? -x : (int32_t) - (int64_t)x;
        a.lane[t] = kind == 0   ? negated
                    : kind == 1 ? x == 0
                    : kind == 2 ? ~(int32_t)x
                                : converted(x, kind == 4);
    }
    a.is_float = kind == 4 || (kind == 0 && a.is_float);
    return a;
}

static value choice(writer *self, unsigned depth, bool int_only) {
    value test = expression(self, depth, 1, false);
    WRITE(self, " ? ");
    value yes = expression(self, depth, 0, int_only);
    WRITE(self, " : ");
    value no = expression(self, depth, 0, int_only);
    yes.is_float |= no.is_float;
    for (unsigned t = 0; t < THREADS; t++) {
        yes.lane[t] = converted(test.lane[t] != 0 ? yes.lane[t] : no.lane[t], yes.is_float);
    }
    return yes;
}

static value binary(writer *self, size_t op, unsigned depth, bool int_only) {
    bool ints = operators[op].ints_only || (int_only && !operators[op].gives_int);
    value a = expression(self, depth, operators[op].precedence, ints);
    WRITE(self, " %s ", operators[op].text);
    bool needs_odd = strchr("/%", operators[op].text[0]) && !a.is_float;
    WRITE(self, "%s", needs_odd ? "(1 | " : "");
    value b =
        expression(self, depth, needs_odd ? 4 : operators[op].precedence + 1, ints || needs_odd);
    WRITE(self, "%s", needs_odd ? ")" : "");
    bool floats = a.is_float || b.is_float;
    for (unsigned t = 0; t < THREADS; t++) {
        a.lane[t] = apply(op, floats, a.lane[t], needs_odd ? 1 | (int32_t)b.lane[t] : b.lane[t]);
    }
    a.is_float = floats && !operators[op].gives_int;
    return a;
}

/* It writes only the brackets that C's precedence needs. */
static value expression(writer *self, unsigned depth, unsigned least_precedence, bool int_only) {
    unsigned kind = depth > 0 ? pick(self, 8) : 0;
    if (kind < 2) {
        return kind == 0 ? leaf(self, int_only) : unary(self, depth - 1, int_only);
    }
    size_t op = pick(self, pick(self, 2) ? 4 : WLK_COUNT(operators));
    bool bracket = (kind == 2 ? 0 : operators[op].precedence) < least_precedence;
    WRITE(self, "%s", bracket ? "(" : "");
    value result =
        kind == 2 ? choice(self, depth - 1, int_only) : binary(self, op, depth - 1, int_only);
    WRITE(self, "%s", bracket ? ")" : "");
    return result;
}

static uint64_t condition(writer *self) {
    WRITE(self, "(");
    value test = expression(self, 2, 0, true);
    WRITE(self, ") & 4");
    uint64_t threads = 0;
    for (unsigned t = 0; t < THREADS; t++) {
        threads |= (uint64_t)(((int32_t)test.lane[t] & 4) != 0) << t;
    }
    return threads;
}

static void statement(writer *self, unsigned depth, uint64_t threads);

static void block(writer *self, unsigned depth, uint64_t threads) {
    WRITE(self, "{\n");
    for (unsigned count = 1 + pick(self, 3); count > 0; count--) {
        statement(self, depth, threads);
    }
    WRITE(self, "}\n");
}

/* Each pass draws and writes the same text again, with the values of that pass. */
static void loop(writer *self, unsigned depth, uint64_t threads) {
    WRITE(self, "for (int i = 0; i < 3 && ");
    wlk_random random = self->random;
    size_t length = self->length;
    for (unsigned pass = 0; pass < 3; pass++) {
        self->random = random;
        self->length = length;
        threads &= condition(self);
        WRITE(self, "; i++) ");
        block(self, depth, threads);
    }
}

static void statement(writer *self, unsigned depth, uint64_t threads) {
    unsigned kind = pick(self, depth > 0 ? 16 : 8);
    if (kind < 8) {
        value *target = &self->variables[kind % VARIABLES];
        bool adds = kind >= VARIABLES;
        WRITE(self, "v%u %s ", kind % VARIABLES, adds ? "+=" : "=");
        value given = expression(self, 3, 0, false);
        WRITE(self, ";\n");
        bool floats = target->is_float || given.is_float;
        for (unsigned t = 0; t < THREADS; t++) {
            double x = adds ? apply(0, floats, target->lane[t], given.lane[t]) : given.lane[t];
            if ((threads & ~self->returned) >> t & 1) {
                target->lane[t] = converted(x, target->is_float);
            }
        }
    } else if (kind < 11) {
        loop(self, depth - 1, threads);
    } else {
        WRITE(self, "if (");
        uint64_t taken = condition(self);
        WRITE(self, ") ");
        if (kind == 11) {
            WRITE(self, "{ %s return; }\n", store_all);
            self->returned |= threads & taken;
        } else {
            block(self, depth - 1, threads & taken);
        }
        if (pick(self, 2)) {
            WRITE(self, "else ");
            block(self, depth - 1, threads & ~taken);
        }
    }
}

static void run_programs(void *user, wlk_device *device) {
    static writer self;
    int32_t *out = wlk_device_ints(device, "out", THREADS * VARIABLES);
    for (unsigned number = 0; number < 500; number++) {
        self.random = wlk_random_stream(*(unsigned *)user, WLK_STREAM_KEY, 0, number);
        self.length = self.returned = 0;
        WRITE(&self, "void k(int *out) {\nint v0 = thread * 7, v1 = 9 - thread;\n"
                     "float v2 = thread * 0.5f, v3 = 3 - v2;\n");
        for (int t = 0; t < THREADS; t++) {
            const double first[VARIABLES] = {t * 7, 9 - t, t * 0.5, 3 - t * 0.5};
            for (unsigned v = 0; v < VARIABLES; v++) {
                self.variables[v].is_float = v >= 2;
                self.variables[v].lane[t] = first[v];
            }
        }
        block(&self, 3, UINT64_MAX);
        WRITE(&self, "%s }", store_all);
        for (unsigned i = 0; i < THREADS * VARIABLES; i++) {
            const value *variable = &self.variables[i % VARIABLES];
            double x = variable->lane[i / VARIABLES];
            out[i] = (int32_t)converted(variable->is_float ? (float)x * 4096 : x, false);
        }
        wlk_device_launch(device, self.text, THREADS, 32, "out");
        if (!wlk_device_check(device, "out", 0)) {
            fprintf(stderr, "%s\n", self.text);
            return;
        }
    }
}

TEST(random_programs_agree_with_c) {
    assert_ok(run_host("count", run_programs, &(unsigned){1}));
    assert_ok(run_host("cycle", run_programs, &(unsigned){2}));
}

RUN_TESTS(cmocka_unit_test(random_programs_agree_with_c))
