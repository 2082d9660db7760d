/* Validates a program: checks how its members relate, where format.h checks the range of each alone. A field must lie
 * inside its buffer, for example, and a swap must name two buffers of one size. The runtime takes all this for granted.
 */
#include <math.h>

#include "kernels/bit_planes.h"
#include "kernels/turn_state.h"
#include "program/field_types.h"
#include "program/format.h"
#include "program/params.h"

static bool is_buffer(const mc_program *program, int32_t buffer, mc_holds holds, int32_t population, int64_t bytes) {
    if (buffer == MC_NONE) return false;
    const mc_buffer_plan *plan = &program->buffers[buffer];
    return plan->holds == holds && plan->population == population && plan->bytes >= bytes;
}

static bool has_fixed_buffers(const mc_program *program) {
    int64_t headers = (int64_t)sizeof(mc_population_header) * program->population_count;
    if (program->buffer_count < MC_FIXED_BUFFERS) return false;
    int32_t row = program->buffers[MC_BUFFER_ROW].bytes;
    return is_buffer(program, MC_BUFFER_CONTROL, MC_HOLDS_ONE, MC_NONE, sizeof(mc_control)) &&
           is_buffer(program, MC_BUFFER_HEADERS, MC_HOLDS_ONE, MC_NONE, headers) &&
           is_buffer(program, MC_BUFFER_PARAMS, MC_HOLDS_ONE, MC_NONE, 0) &&
           is_buffer(program, MC_BUFFER_ROW, MC_HOLDS_ONE, MC_NONE, 0) && row % sizeof(mc_tagged) == 0 &&
           is_buffer(program, MC_BUFFER_ROWS, MC_HOLDS_ROWS, MC_NONE, row);
}

static bool has_owner(const mc_buffer_plan *plan) {
    bool needs_none = plan->holds == MC_HOLDS_ONE || plan->holds == MC_HOLDS_PARAM || plan->holds == MC_HOLDS_ROWS;
    return needs_none || plan->population != MC_NONE;
}

static bool planes_fit(const mc_program *program, int32_t population, const mc_field *field) {
    mc_planes planes = field->planes;
    return program->populations[population].kind == MC_GRID && program->populations[population].ranks == MC_NONE &&
           (field->escapes || mc_field_bytes(field->type, program->precision) == 1) && field->offset == 0 &&
           planes.width > 0 && planes.width <= (int64_t)MC_CELLS_IN_WORD * planes.words &&
           is_buffer(program, field->buffer, MC_HOLDS_KEY_TILES, population, mc_plane_bytes_in_tile(planes));
}

static bool escapes_fit(const mc_program *program, int32_t population, const mc_field *field) {
    const mc_population *owner = &program->populations[population];
    int32_t record = program->buffers[field->escapes].bytes;
    bool has_codes = field->planes.count || (is_buffer(program, field->buffer, MC_HOLDS_AGENTS, population, 1) &&
                                             program->buffers[field->buffer].bytes == 1);
    return has_codes && owner->kind != MC_NETWORK && owner->ranks == MC_NONE && field->offset == 0 &&
           (field->type.element == MC_INT || field->type.element == MC_BYTE) && !field->type.length &&
           (record == 4 || record == 8) && is_buffer(program, field->escapes, MC_HOLDS_AGENTS, population, record);
}

static bool field_fits(const mc_program *program, int32_t population, const mc_field *field) {
    mc_field_type type = field->type;
    int64_t bytes = (int64_t)mc_record_layout(type, program->precision).bytes;
    if (type.capacity && (type.length == 0 || type.length % type.capacity != 0)) return false;
    if (field->initial_size && (size_t)field->initial_size != mc_column_layout(type, program->precision).bytes)
        return false;
    if (mc_element_is(type.element, MC_IS_AGENT) && type.target == MC_NONE) return false;
    if (field->planes.count && !planes_fit(program, population, field)) return false;
    if (field->escapes) return escapes_fit(program, population, field);
    if (field->planes.count) return true;
    return is_buffer(program, field->buffer, MC_HOLDS_AGENTS, population, field->offset + bytes);
}

static bool has_single(const mc_population *population, int32_t field, mc_category category, int32_t components) {
    if (field >= population->field_count || population->fields[field].type.length > 0) return false;
    const mc_element_type *type = &MC_ELEMENT_TYPES[population->fields[field].type.element];
    return type->category == category && type->components == components;
}

static bool has_first_fields(const mc_population *population) {
    if (population->kind == MC_NETWORK)
        return has_single(population, 0, MC_IS_AGENT, 1) && has_single(population, 1, MC_IS_AGENT, 1);
    if (population->in_grid) return has_single(population, 0, MC_IS_AGENT, 1);
    if (population->kind != MC_AGENTS || population->space.axes == 0) return true;
    return has_single(population, 0, MC_IS_REAL, population->space.axes);
}

static bool start_fits(const mc_program *program, const mc_population *population) {
    if (population->start.kind == MC_NO_GRAPH) return true;
    for (int i = 0; i < MC_GRAPH_NUMBERS; i++) {
        int32_t param = population->start.params[i];
        if (param != MC_NONE && (param < 0 || param >= program->param_count || program->params[param].rank > 0))
            return false;
    }
    return population->kind == MC_NETWORK;
}

static const char *population_problem(const mc_program *program, int32_t number) {
    const mc_population *population = &program->populations[number];
    for (int32_t i = 0; i < population->field_count; i++)
        if (!field_fits(program, number, &population->fields[i])) return "a field does not fit its buffer";
    for (int32_t i = 0; i < population->space.axes; i++)
        if (!(population->space.size[i] > 0) || !isfinite(population->space.origin[i] + population->space.size[i]))
            return "a space has no size";
    if (!has_first_fields(population)) return "a population lacks the fields of its kind";
    if (!start_fits(program, population)) return "a population cannot start with its graph";
    if (population->ranks != MC_NONE && !is_buffer(program, population->ranks, MC_HOLDS_AGENTS, number, 4))
        return "a population has no room for its ranks";
    if (population->kind == MC_NETWORK && population->ids == MC_NONE) return NULL;
    return is_buffer(program, population->ids, MC_HOLDS_IDS, number, 8) ? NULL : "a population has no room for its ids";
}

static bool param_fits(const mc_program *program, const mc_param *param) {
    int64_t words = (int64_t)param->word + (param->rank ? param->rank : 1);
    const mc_element_type *type = &MC_ELEMENT_TYPES[param->element];
    if ((type->category > MC_IS_REAL && type->category != MC_IS_SYMBOL) || type->components > 1 ||
        words * MC_PARAM_WORD_BYTES > program->buffers[MC_BUFFER_PARAMS].bytes)
        return false;
    return param->rank == 0 || is_buffer(program, param->buffer, MC_HOLDS_PARAM, MC_NONE,
                                         mc_element_bytes(param->element, program->precision));
}

static bool can_swap(const mc_program *program, int32_t first, int32_t second) {
    if (first < MC_FIXED_BUFFERS || first >= program->buffer_count) return false;
    if (second < MC_FIXED_BUFFERS || second >= program->buffer_count) return false;
    const mc_buffer_plan *x = &program->buffers[first], *y = &program->buffers[second];
    return x->holds == y->holds && x->population == y->population && x->bytes == y->bytes &&
           x->holds != MC_HOLDS_PARAM && x->holds != MC_HOLDS_IDS && first != program->turn_scratch &&
           second != program->turn_scratch;
}

static const char *routine_problem(const mc_program *program, mc_routine routine) {
    for (int32_t i = 0, end_of_repeat = 0; i < routine.op_count; i++) {
        const mc_op *op = &routine.ops[i];
        if (op->kind == MC_LAUNCH && op->first >= program->kernel_count) return "a launch has no kernel";
        if (op->kind == MC_SWAP && !can_swap(program, op->first, op->second)) return "a swap has no two like buffers";
        if (op->kind != MC_REPEAT) continue;
        if (i < end_of_repeat || op->first >= routine.op_count - i || op->second < 1) return "a repeat does not fit";
        end_of_repeat = i + 1 + op->first;
    }
    return NULL;
}

static bool fusion_fits(const mc_program *program, const mc_fusion *fusion) {
    if (fusion->routine == MC_NONE) return fusion == program->fusions;
    return fusion->op_count > 0 && fusion->op_count <= program->routines[fusion->routine].op_count - fusion->first_op;
}

static const char *computed_column_problem(const mc_program *program, const mc_computed_column *column) {
    int32_t bytes = column->components * mc_real_bytes(program->precision);
    if (!is_buffer(program, column->buffer, MC_HOLDS_AGENTS, column->population, bytes))
        return "a computed column has no room";
    return routine_problem(program, column->routine);
}

static bool is_single_record(const mc_program *program, int32_t buffer, int64_t bytes) {
    return buffer >= MC_FIXED_BUFFERS && is_buffer(program, buffer, MC_HOLDS_ONE, MC_NONE, bytes);
}

static bool takes_buffer(const mc_kernel *kernel, int32_t buffer) {
    for (int32_t i = 0; i < kernel->buffer_count; i++)
        if (kernel->buffers[i] == buffer) return true;
    return false;
}

static const char *kernel_problem(const mc_program *program, const mc_kernel *kernel) {
    if (kernel->over != MC_OVER_ONE && kernel->population == MC_NONE) return "a kernel has no population";
    if (kernel->exchange_bytes &&
        (program->target == MC_TARGET_CPU || program->fusion_count == 0 || program->fusions->routine != MC_NONE ||
         kernel != &program->kernels[program->fusions->kernel]))
        return "a replicated kernel makes no whole steps on a GPU";
    if (kernel->turns && !is_single_record(program, kernel->turns, sizeof(mc_turns)))
        return "a rule has no room to count its turns";
    if (kernel->runs_on_host && (!kernel->turns || kernel->over != MC_OVER_ONE))
        return "a kernel for the host is no loop over turns";
    if (kernel->runs_on_host &&
        (!takes_buffer(kernel, MC_BUFFER_HEADERS) || kernel->buffer_count > program->buffer_count))
        return "a kernel for the host takes the wrong buffers";
    for (int32_t i = 0; i < kernel->written_count; i++)
        if (!takes_buffer(kernel, kernel->written[i])) return "a kernel writes a buffer that it does not take";
    return NULL;
}

const char *mc_validate_program(const mc_program *program) {
    if (program->target != MC_TARGET_CPU && program->code_count == 0) return "it has no PTX";
    if (!has_fixed_buffers(program)) return "its first buffers are wrong";
    for (int32_t i = 0; i < program->buffer_count; i++)
        if (!has_owner(&program->buffers[i])) return "a buffer has no population";
    for (int32_t i = 0; i < program->param_count; i++)
        if (!param_fits(program, &program->params[i])) return "a param does not fit its buffer";
    for (int32_t i = 0; i < program->fusion_count; i++)
        if (!fusion_fits(program, &program->fusions[i])) return "a fused kernel does not fit its routine";
    size_t values = (size_t)program->buffers[MC_BUFFER_ROW].bytes / sizeof(mc_tagged);
    for (int32_t i = 0; i < program->metric_count; i++)
        if ((size_t)program->metrics[i].first_value >= values ||
            (i > 0 && program->metrics[i].first_value <= program->metrics[i - 1].first_value))
            return "a metric lies outside the row";
    if (program->heap && (program->heap < MC_FIXED_BUFFERS ||
                          !is_buffer(program, program->heap, MC_HOLDS_ROWS, MC_NONE, sizeof(mc_tagged))))
        return "its heap of metrics is no buffer of values";
    if (program->turn_scratch && !is_single_record(program, program->turn_scratch, MC_TURN_SCRATCH_START))
        return "its scratch of turns has no header";

    const char *problem = NULL;
    for (int32_t i = 0; i < program->kernel_count && !problem; i++)
        problem = kernel_problem(program, &program->kernels[i]);
    for (int32_t i = 0; i < program->population_count && !problem; i++) problem = population_problem(program, i);
    for (int32_t i = 0; i < program->metric_count && !problem; i++)
        problem = routine_problem(program, program->metrics[i].routine);
    for (int32_t i = 0; i < program->computed_column_count && !problem; i++)
        problem = computed_column_problem(program, &program->computed_columns[i]);
    for (int32_t i = 0; i < MC_ROUTINE_COUNT && !problem; i++) problem = routine_problem(program, program->routines[i]);
    return problem;
}
