/*
 * A binary tree with a key byte at each leaf. Each inner node lists, on demand and best first, the
 * pairs of its children's entries. The pairs already listed form a staircase in the table of all
 * pairs, and the next is the best of its corners. Rounded addition is monotonic, so this holds in
 * floating point too.
 */
#include "attack/search/enumerate.h"

#include "core/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    double loss;
    uint32_t left, right; /* entries of the children; a leaf keeps its guess in `left` */
    uint32_t paired;      /* in a left child: how many pairs with this entry the parent listed */
} entry;

typedef struct {
    entry *at;
    size_t count, capacity;
} entries;

typedef struct node {
    struct node *left, *right; /* NULL in a leaf */
    size_t byte;               /* a leaf's place in the key */
    size_t written;            /* the entry whose guesses the key holds */
    entries listed, corners;   /* `corners` is a binary heap */
} node;

typedef struct {
    node nodes[2 * WLK_SEARCH_MAX_BYTES];
    size_t count;
    bool out_of_memory;
} tree;

static bool append(tree *t, entries *list, entry value) {
    if (list->count == list->capacity) {
        size_t capacity = list->capacity ? 2 * list->capacity : 256;
        entry *grown = realloc(list->at, capacity * sizeof *grown);
        if (!grown) {
            t->out_of_memory = true;
            return false;
        }
        list->at = grown;
        list->capacity = capacity;
    }
    list->at[list->count++] = value;
    return true;
}

/* Ties advance along diagonals, which keeps both children's lists short. */
static bool precedes(const entry *a, const entry *b) {
    if (a->loss != b->loss) {
        return a->loss < b->loss;
    }
    return (uint64_t)a->left + a->right < (uint64_t)b->left + b->right;
}

static void sift_up(entry *heap, size_t hole, entry value) {
    for (; hole > 0 && precedes(&value, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = value;
}

static entry pop(entries *heap) {
    entry best = heap->at[0];
    size_t count = --heap->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && precedes(&heap->at[child + 1], &heap->at[child]);
        heap->at[hole] = heap->at[child];
        hole = child;
    }
    sift_up(heap->at, hole, heap->at[count]);
    return best;
}

static bool next_pair(tree *t, node *n, entry *pair);

/* Whether entry `index`, at most one past those listed, exists. */
static bool reach(tree *t, node *n, size_t index) {
    entry pair;
    return index < n->listed.count || (next_pair(t, n, &pair) && append(t, &n->listed, pair));
}

static void add_corner(tree *t, node *n, uint32_t left, uint32_t right) {
    if (reach(t, n->left, left) && reach(t, n->right, right)) {
        double loss = n->left->listed.at[left].loss + n->right->listed.at[right].loss;
        entry corner = {loss, left, right, 0};
        if (append(t, &n->corners, corner)) {
            sift_up(n->corners.at, n->corners.count - 1, corner);
        }
    }
}

static bool next_pair(tree *t, node *n, entry *pair) {
    if (n->corners.count == 0) {
        return false;
    }
    *pair = pop(&n->corners);
    entries *rows = &n->left->listed;
    uint32_t row = pair->left;
    uint32_t column = pair->right;
    rows->at[row].paired++;
    if (row == 0 || rows->at[row - 1].paired > column + 1) {
        add_corner(t, n, row, column + 1);
    }
    if (column == 0 || (row + 1 < rows->count && rows->at[row + 1].paired == column)) {
        add_corner(t, n, row + 1, column);
    }
    return true;
}

/* The subtree over order[0], order[stride], ... below order[count]. */
static node *build(tree *t, const wlk_losses *losses, const size_t *order, size_t count,
                   size_t stride) {
    node *n = &t->nodes[t->count++];
    n->written = SIZE_MAX;
    if (count <= stride) {
        n->byte = order[0];
        const wlk_losses *byte = &losses[n->byte];
        for (size_t i = 0; i < 256 && !t->out_of_memory; i++) {
            append(t, &n->listed, (entry){byte->loss[i], byte->guess[i], 0, 0});
        }
    } else {
        n->left = build(t, losses, order, count, 2 * stride);
        n->right = build(t, losses, order + stride, count - stride, 2 * stride);
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): every list is freed through t->nodes */
        add_corner(t, n, 0, 0);
    }
    return n;
}

/* Deals the uncertain bytes evenly to both sides, since a side that holds them all grows long. */
static node *plant(tree *t, const wlk_losses *losses, size_t bytes) {
    enum { PROBE = 15 };
    size_t order[WLK_SEARCH_MAX_BYTES] = {0};
    for (size_t i = 0; i < bytes; i++) {
        size_t at = i;
        for (; at > 0 && losses[order[at - 1]].loss[PROBE] > losses[i].loss[PROBE]; at--) {
            order[at] = order[at - 1];
        }
        order[at] = i;
    }
    return build(t, losses, order, bytes, 1);
}

static void write_key(node *n, const entry *value, uint8_t *key) {
    if (!n->left) {
        key[n->byte] = (uint8_t)value->left;
        return;
    }
    if (n->left->written != value->left) {
        n->left->written = value->left;
        write_key(n->left, &n->left->listed.at[value->left], key);
    }
    if (n->right->written != value->right) {
        n->right->written = value->right;
        write_key(n->right, &n->right->listed.at[value->right], key);
    }
}

/* An inner root stores nothing that it has listed. */
static bool next_key(tree *t, node *root, uint64_t index, uint8_t *key) {
    entry value;
    if (index < root->listed.count) {
        value = root->listed.at[index];
    } else if (!next_pair(t, root, &value)) {
        return false;
    }
    write_key(root, &value, key);
    return true;
}

wlk_status wlk_enumerate_keys(const double *scores, size_t bytes, uint64_t budget,
                              wlk_key_test *test, void *context, wlk_key_search *search,
                              wlk_error *error) {
    *search = (wlk_key_search){0};
    if (budget > WLK_SEARCH_MAX_BUDGET) {
        return WLK_FAIL(error, WLK_BAD_USAGE,
                        "the search budget is at most %" PRIu64 " keys, not %" PRIu64,
                        WLK_SEARCH_MAX_BUDGET, budget);
    }
    wlk_losses *losses = NULL;
    WLK_TRY(wlk_losses_create(scores, bytes, &losses, error));
    tree t = {0};
    node *root = plant(&t, losses, bytes);
    free(losses);
    uint8_t key[WLK_SEARCH_MAX_BYTES] = {0};
    while (!search->found && search->tried < budget && !t.out_of_memory &&
           next_key(&t, root, search->tried, key)) {
        search->tried++;
        search->found = test(context, key);
    }
    for (size_t i = 0; i < t.count; i++) {
        free(t.nodes[i].listed.at);
        free(t.nodes[i].corners.at);
    }
    if (search->found) {
        memcpy(search->key, key, bytes);
        return WLK_OK;
    }
    return t.out_of_memory ? WLK_FAIL_MEMORY(error) : WLK_OK;
}
