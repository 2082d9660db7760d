/* Moves fields between the device's records, which lie by slot, and a caller's columns, which are in id order. */
#ifndef MC_SIM_COLUMNS_H
#define MC_SIM_COLUMNS_H

#include "base/bytes.h"
#include "sim/populations.h"

/* slices.c: the same bytes of every agent's record in one buffer, moved to and from an array in rank order. */

typedef struct {
    int32_t population, buffer;
    size_t offset, bytes;
} mc_slice;

mc_slice mc_field_slice(const mc_program *program, int32_t population, int32_t field);
mc_status mc_read_slice(mc_sim *sim, mc_slice slice, void *out, mc_error *err);
mc_status mc_write_slice(mc_sim *sim, mc_slice slice, const void *values, mc_error *err);
/* The slot of the agent with that rank. A rank of MC_NONE gives MC_NONE. */
mc_status mc_find_slot(mc_sim *sim, int32_t population, int32_t rank, int32_t *out, mc_error *err);
/* Replaces each stored ref r, of at most `highest`, by renumbered[r]. */
mc_status mc_renumber_slice(mc_sim *sim, mc_slice slice, const int32_t *renumbered, int32_t highest, mc_error *err);

/* bit_planes.c: a grid's field that is stored as bit planes, moved to and from a byte for each cell. */

mc_status mc_read_planes(mc_sim *sim, const mc_field *field, size_t first, size_t count, uint8_t *out, mc_error *err);
mc_status mc_write_planes(mc_sim *sim, const mc_field *field, size_t count, const uint8_t *values, mc_error *err);

/* narrow_fields.c: an Integer field that has escapes, moved to and from its declared form. `set` has its buffers. */

mc_status mc_read_narrow(mc_sim *sim, const mc_field *field, size_t first, size_t count, char *out, mc_error *err);
mc_status mc_write_narrow(mc_sim *sim, const mc_buffers *set, const mc_field *field, size_t count, const char *values,
                          mc_error *err);

/* store.c */

/* How many values a boolean or a symbol can have; 0 for any other type. */
static inline int32_t mc_choices_in(mc_field_type type) {
    return mc_element_is(type.element, MC_IS_BOOLEAN)  ? 2
           : mc_element_is(type.element, MC_IS_SYMBOL) ? type.choices
                                                       : 0;
}

/* Checks `count` values of a column and writes them in the stored form, `stride` bytes apart. `own`, unless NULL,
 * stands in for the id table of the field's population. A NULL column writes the field's default, or nothing if
 * zeros will do. */
mc_status mc_store_column(mc_sim *sim, int32_t population, int32_t field, const mc_id_table *own, const void *column,
                          int32_t count, char *out, size_t stride, mc_error *err);

/* columns.c: as mc_sim_write, but it also takes the ends of links, which the caller has checked. */
mc_status mc_write_column(mc_sim *sim, int32_t population, int32_t field, const void *column, mc_error *err);

/* links.c */

enum { MC_FROM, MC_TO };

/* Both ends of every link, by rank, as stored. Pair with mc_free_ends, also after a failure. */
typedef struct {
    uint32_t *refs[2];
} mc_ends;

/* Leaves room for `spare` more. A ref that is out of range becomes nil. */
mc_status mc_read_ends(mc_sim *sim, int32_t network, int32_t spare, mc_ends *ends, mc_error *err);
/* Checks the links of an insert, and gives the ends of the old links and then of these. */
mc_status mc_admit_links(mc_sim *sim, int32_t network, int32_t added, const void *const *columns, mc_ends *ends,
                         mc_error *err);
void mc_free_ends(mc_ends *ends);
/* Fills in the id table's `link_order`. */
mc_status mc_order_links(mc_sim *sim, int32_t network, mc_error *err);
/* As mc_read_slice and mc_write_slice, but in the order of `from` and then `to`. */
mc_status mc_read_links(mc_sim *sim, mc_slice slice, void *out, mc_error *err);
mc_status mc_write_links(mc_sim *sim, mc_slice slice, const void *values, mc_error *err);
/* To be called when kernels have run, as they may move links. */
void mc_forget_link_orders(mc_sim *sim);

#endif
