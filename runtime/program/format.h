/* How a program is stored: MAGIC, then the members below, in this order. Any change raises MC_PROGRAM_VERSION.
 * A struct with a member that its table lacks does not compile.
 *
 *   NUMBER(member, least, most)  four bytes, little-endian, as are all counts
 *   WORD(member)                 eight bytes
 *   INDEX(member, count)         a number below the program's `count`; with _OR_NONE, also MC_NONE
 *   TEXT(member)                 a count and the bytes; with _OR_NULL, a count of -1 is NULL
 *   BYTES(member, count)         the same, for any bytes
 *   ONE(member, type)            a struct's members, or a double's eight bytes
 *   ARRAY(member, type)          each element
 *   LIST(member, type, count)    the count, then each element
 *   UNSTORED(member)             nothing: it is read as zero */
#ifndef MC_PROGRAM_FORMAT_H
#define MC_PROGRAM_FORMAT_H

#include "mascuda_runtime.h"

#define MC_MAGIC "MasCUDA program\n"
#define MC_MAX_GPU_THREADS 1024

// clang-format off
#define MEMBERS_OF_mc_field_type(X) \
    X(NUMBER, element, 0, MC_ELEMENT_COUNT - 1) \
    X(NUMBER, length, 0, INT32_MAX) \
    X(INDEX_OR_NONE, target, population_count) \
    X(NUMBER, choices, 0, UINT8_MAX + 1) \
    X(NUMBER, capacity, 0, INT32_MAX)

#define MEMBERS_OF_mc_extent(X) \
    X(NUMBER, axes, 0, MC_MAX_AXES) \
    X(ARRAY, size, double) \
    X(ARRAY, wrap, flag) \
    X(ARRAY, origin, double)

#define MEMBERS_OF_mc_planes(X) \
    X(NUMBER, count, 0, 8) \
    X(NUMBER, width, 0, INT32_MAX) \
    X(NUMBER, words, 0, INT32_MAX / 32 + 64)

#define MEMBERS_OF_mc_field(X) \
    X(TEXT, name) \
    X(ONE, type, mc_field_type) \
    X(INDEX, buffer, buffer_count) \
    X(NUMBER, offset, 0, INT32_MAX) \
    X(BYTES, initial, initial_size) \
    X(ONE, planes, mc_planes) \
    X(INDEX, escapes, buffer_count)

#define MEMBERS_OF_mc_start_graph(X) \
    X(NUMBER, kind, MC_NO_GRAPH, MC_SCALE_FREE) \
    X(WORD, stream) \
    X(ARRAY, params, int32_t) \
    X(ARRAY, numbers, double)

#define MEMBERS_OF_mc_population(X) \
    X(TEXT, name) \
    X(NUMBER, kind, MC_AGENTS, MC_NETWORK) \
    X(ONE, space, mc_extent) \
    X(NUMBER, in_grid, 0, 1) \
    X(NUMBER, directed, 0, 1) \
    X(NUMBER, varies, 0, 1) \
    X(LIST, fields, mc_field, field_count) \
    X(INDEX_OR_NONE, ranks, buffer_count) \
    X(INDEX_OR_NONE, ids, buffer_count) \
    X(ONE, start, mc_start_graph)

#define MEMBERS_OF_mc_interval(X) \
    X(WORD, low) \
    X(WORD, high)

#define MEMBERS_OF_mc_domain(X) \
    X(TEXT_OR_NULL, text) \
    X(LIST, intervals, mc_interval, interval_count) \
    X(LIST, symbols, mc_symbol, symbol_count)

#define MEMBERS_OF_mc_param(X) \
    X(TEXT, name) \
    X(NUMBER, element, 0, MC_ELEMENT_COUNT - 1) \
    X(NUMBER, rank, 0, MC_MAX_RANK) \
    X(NUMBER, word, 0, INT32_MAX) \
    X(INDEX_OR_NONE, buffer, buffer_count) \
    X(ONE, domain, mc_domain)

#define MEMBERS_OF_mc_buffer_plan(X) \
    X(TEXT, name) \
    X(NUMBER, holds, MC_HOLDS_ONE, MC_HOLDS_ROWS) \
    X(INDEX_OR_NONE, population, population_count) \
    X(NUMBER, bytes, 0, INT32_MAX)

#define MEMBERS_OF_mc_purpose(X) \
    X(TEXT_OR_NULL, name) \
    X(TEXT_OR_NULL, file) \
    X(NUMBER, line, INT32_MIN, INT32_MAX)

#define MEMBERS_OF_mc_kernel(X) \
    X(TEXT, name) \
    X(NUMBER, over, MC_OVER_ONE, MC_OVER_KEYS) \
    X(INDEX_OR_NONE, population, population_count) \
    X(NUMBER, items_per_block, 1, INT32_MAX) \
    X(NUMBER, max_blocks, 1, INT32_MAX) \
    X(NUMBER, threads, 1, MC_MAX_GPU_THREADS) \
    X(LIST, buffers, buffer_index, buffer_count) \
    X(ONE, purpose, mc_purpose) \
    X(NUMBER, runs_on_host, 0, 1) \
    X(INDEX, turns, buffer_count) \
    X(LIST, written, buffer_index, written_count) \
    X(NUMBER, shared_bytes, 0, INT32_MAX) \
    X(NUMBER, exchange_bytes, 0, INT32_MAX)

#define MEMBERS_OF_mc_code(X) \
    X(BYTES, bytes, size) \
    X(NUMBER, processor, 0, MC_PROCESSOR_COUNT - 1)

#define MEMBERS_OF_mc_op(X) \
    X(NUMBER, kind, MC_LAUNCH, MC_REPEAT) \
    X(NUMBER, first, 0, INT32_MAX) \
    X(NUMBER, second, INT32_MIN, INT32_MAX)

#define MEMBERS_OF_mc_routine(X) \
    X(LIST, ops, mc_op, op_count)

#define MEMBERS_OF_mc_metric(X) \
    X(TEXT, name) \
    X(NUMBER, first_value, 0, INT32_MAX) \
    X(ONE, routine, mc_routine)

#define MEMBERS_OF_mc_symbol(X) \
    X(TEXT, name)

#define MEMBERS_OF_mc_computed_column(X) \
    X(INDEX, population, population_count) \
    X(NUMBER, components, 1, MC_MAX_AXES) \
    X(INDEX, buffer, buffer_count) \
    X(ONE, routine, mc_routine)

#define MEMBERS_OF_mc_site(X) \
    X(TEXT, file) \
    X(NUMBER, line, INT32_MIN, INT32_MAX) \
    X(NUMBER, column, 0, INT32_MAX) \
    X(TEXT, message) \
    X(TEXT_OR_NULL, owner) \
    X(INDEX_OR_NONE, population, population_count)

#define MEMBERS_OF_mc_quadratic_loop(X) \
    X(ONE, purpose, mc_purpose) \
    X(INDEX, outer, population_count) \
    X(INDEX, inner, population_count) \
    X(NUMBER, is_conditional, 0, 1) \
    X(NUMBER, in_turns, 0, 1)

#define MEMBERS_OF_mc_knob(X) \
    X(TEXT_OR_NULL, kernel) \
    X(TEXT, name) \
    X(NUMBER, value, INT32_MIN, INT32_MAX) \
    X(LIST, values, int32_t, value_count)

#define MEMBERS_OF_mc_fusion(X) \
    X(NUMBER, routine, MC_NONE, MC_ROUTINE_STOP) \
    X(NUMBER, first_op, 0, INT32_MAX) \
    X(NUMBER, op_count, 0, INT32_MAX) \
    X(INDEX, kernel, kernel_count)

#define MEMBERS_OF_mc_program(X) \
    X(NUMBER, version, MC_PROGRAM_VERSION, MC_PROGRAM_VERSION) \
    X(NUMBER, target, 0, MC_TARGET_COUNT - 1) \
    X(NUMBER, precision, MC_SINGLE, MC_DOUBLE) \
    X(UNSTORED, host_kernels) \
    X(NUMBER, awaits_previous, 0, 1) \
    X(LIST, populations, mc_population, population_count) \
    X(LIST, params, mc_param, param_count) \
    X(LIST, metrics, mc_metric, metric_count) \
    X(LIST, buffers, mc_buffer_plan, buffer_count) \
    X(LIST, kernels, mc_kernel, kernel_count) \
    X(LIST, sites, mc_site, site_count) \
    X(LIST, knobs, mc_knob, knob_count) \
    X(LIST, fusions, mc_fusion, fusion_count) \
    X(LIST, computed_columns, mc_computed_column, computed_column_count) \
    X(LIST, codes, mc_code, code_count) \
    X(INDEX, heap, buffer_count) \
    X(LIST, symbols, mc_symbol, symbol_count) \
    X(INDEX, turn_scratch, buffer_count) \
    X(LIST, quadratic_loops, mc_quadratic_loop, quadratic_loop_count) \
    X(ARRAY, routines, mc_routine)
// clang-format on

/* What is wrong between members that are each in range, or NULL. */
const char *mc_validate_program(const mc_program *program);

#endif
