/* Copies a model's description from nested Hashes into the structs of mascuda_compiler.h. */
#include <string.h>

#include "binding.h"
#include "program/field_types.h"

/* A constant may contain itself, or one array so often that a copy would fill the machine. */
#define MAX_CONSTANT_DEPTH 64
#define MAX_DESCRIPTION_BYTES ((size_t)1 << 30)

static void *allocate(mc_scratch *scratch, size_t count, size_t size) {
    if (count > MAX_DESCRIPTION_BYTES || scratch->bytes + count * size > MAX_DESCRIPTION_BYTES) {
        mc_raise_refusal(&(mc_diagnostic){.message = "the model's source and constants take more than 1 GiB",
                                          .hint = "pass a large table as a param"});
    }
    return mc_scratch_allocate(scratch, count, size);
}

static VALUE expect(VALUE value, bool fits, const char *what, const char *kind) {
    if (!fits) rb_raise(rb_eTypeError, "%s must be %s, got %" PRIsVALUE, what, kind, rb_obj_class(value));
    return value;
}

int mc_choice_from(VALUE symbol, const char *const *names, const char *what) {
    expect(symbol, SYMBOL_P(symbol), what, "a Symbol");
    for (int i = 0; names[i]; i++) {
        if (symbol == ID2SYM(rb_intern(names[i]))) return i;
    }
    rb_raise(rb_eArgError, "unknown %s %+" PRIsVALUE, what, symbol);
}

mc_graph_kind mc_graph_kind_from(VALUE symbol) {
    static const char *const KINDS[] = {"random", "small_world", "scale_free", NULL};
    return MC_UNIFORM_GRAPH + mc_choice_from(symbol, KINDS, "graph");
}

static VALUE member(VALUE hash, const char *key) {
    if (!RB_TYPE_P(hash, T_HASH)) {
        rb_raise(rb_eTypeError, "expected a Hash with %s, got %" PRIsVALUE, key, rb_obj_class(hash));
    }
    return rb_hash_lookup(hash, ID2SYM(rb_intern(key)));
}

static int choice(VALUE hash, const char *key, const char *const *names) {
    return mc_choice_from(member(hash, key), names, key);
}

static bool flag(VALUE hash, const char *key) { return RTEST(member(hash, key)); }

static VALUE integer(VALUE hash, const char *key) {
    VALUE value = member(hash, key);
    return expect(value, RB_INTEGER_TYPE_P(value), key, "an Integer");
}

static int32_t int32_or(VALUE hash, const char *key, int32_t absent) {
    return NIL_P(member(hash, key)) ? absent : NUM2INT(integer(hash, key));
}

static int32_t bounded(VALUE hash, const char *key, int32_t low, int32_t high) {
    int32_t value = int32_or(hash, key, 0);
    if (value < low || value > high) rb_raise(rb_eRangeError, "%s must be in %d..%d, got %d", key, low, high, value);
    return value;
}

static uint64_t stream(VALUE hash, const char *key) {
    return NIL_P(member(hash, key)) ? 0 : NUM2ULL(integer(hash, key));
}

static double real(VALUE value, const char *what) {
    return NUM2DBL(expect(value, RB_FLOAT_TYPE_P(value) || RB_INTEGER_TYPE_P(value), what, "a Float"));
}

static const char *copy_text(VALUE value, const char *what, mc_scratch *scratch) {
    if (SYMBOL_P(value)) value = rb_sym2str(value);
    expect(value, RB_TYPE_P(value, T_STRING), what, "a String");
    size_t length = (size_t)RSTRING_LEN(value);
    char *copy = allocate(scratch, length + 1, 1);
    memcpy(copy, RSTRING_PTR(value), length);
    RB_GC_GUARD(value);
    return copy;
}

static const char *text(VALUE hash, const char *key, mc_scratch *scratch) {
    return copy_text(member(hash, key), key, scratch);
}

static const char *optional_text(VALUE hash, const char *key, mc_scratch *scratch) {
    return NIL_P(member(hash, key)) ? NULL : text(hash, key, scratch);
}

static VALUE array(VALUE hash, const char *key) {
    VALUE value = member(hash, key);
    return NIL_P(value) ? rb_ary_new() : expect(value, RB_TYPE_P(value, T_ARRAY), key, "an Array");
}

/* Sets `items` and `count` from the Array under `key`; `convert` takes an element and the scratch. */
#define CONVERT_LIST(items, count, type, hash, key, convert)                                                           \
    do {                                                                                                               \
        VALUE list = array(hash, key);                                                                                 \
        long length = RARRAY_LEN(list);                                                                                \
        void *copies = allocate(scratch, (size_t)length, sizeof(type));                                                \
        for (long i = 0; i < length; i++) ((type *)copies)[i] = convert(rb_ary_entry(list, i), scratch);               \
        (items) = (type *)copies;                                                                                      \
        (count) = (int32_t)length;                                                                                     \
    } while (0)

static int64_t constant_integer(VALUE hash) {
    VALUE value = member(hash, "integer");
    if (!RTEST(value) || value == Qtrue) return value == Qtrue;
    return NUM2LL(integer(hash, "integer"));
}

static bool is_array_of_pairs(const mc_constant *pairs) {
    for (int32_t i = 0; i < pairs->item_count; i++)
        if (pairs->items[i].kind != MC_CONSTANT_ARRAY || pairs->items[i].item_count != 2) return false;
    return pairs->kind == MC_CONSTANT_ARRAY;
}

static mc_constant constant_from(VALUE hash, mc_scratch *scratch, int depth) {
    static const char *const kinds[] = {"nil",  "bool",   "integer", "float", "symbol",   "array",
                                        "hash", "vector", "range",   "math",  "unusable", NULL};
    if (depth > MAX_CONSTANT_DEPTH) rb_raise(rb_eArgError, "a constant is nested over %d deep", MAX_CONSTANT_DEPTH);
    mc_constant constant = {.kind = choice(hash, "kind", kinds), .integer = constant_integer(hash)};
    if (constant.kind == MC_CONSTANT_FLOAT) constant.real = real(member(hash, "real"), "real");
    if (constant.kind == MC_CONSTANT_SYMBOL || constant.kind == MC_CONSTANT_UNUSABLE) {
        constant.text = text(hash, "text", scratch);
    }
    bool is_vector = constant.kind == MC_CONSTANT_VECTOR, is_range = constant.kind == MC_CONSTANT_RANGE;
    bool is_hash = constant.kind == MC_CONSTANT_HASH;
    if (constant.kind != MC_CONSTANT_ARRAY && !is_hash && !is_vector && !is_range) return constant;

    VALUE list = array(hash, "items");
    long length = RARRAY_LEN(list);
    if (((is_range || is_hash) && length != 2) || (is_vector && length != 2 && length != 3)) {
        rb_raise(rb_eArgError, "a %s cannot have %ld items", kinds[constant.kind], length);
    }
    mc_constant *items = allocate(scratch, (size_t)length, sizeof *items);
    for (long i = 0; i < length; i++) items[i] = constant_from(rb_ary_entry(list, i), scratch, depth + 1);
    constant.items = items;
    constant.item_count = (int32_t)length;
    if (is_hash && !is_array_of_pairs(items)) rb_raise(rb_eArgError, "a hash needs an array of pairs");
    return constant;
}

static mc_capture capture_from(VALUE hash, mc_scratch *scratch) {
    mc_capture capture = {.name = text(hash, "name", scratch)};
    if (!NIL_P(member(hash, "value"))) capture.value = constant_from(member(hash, "value"), scratch, 0);
    return capture;
}

static mc_override override_from(VALUE hash, mc_scratch *scratch) {
    static const char *const receivers[] = {"nil",    "boolean",    "integer", "float", "symbol",
                                            "vector", "range",      "array",   "hash",  "enumerator",
                                            "math",   "collection", "agent",   "model", NULL};
    return (mc_override){.receiver = choice(hash, "receiver", receivers),
                         .population = int32_or(hash, "population", MC_NONE),
                         .name = text(hash, "name", scratch),
                         .origin = optional_text(hash, "origin", scratch)};
}

static mc_source plain_source_from(VALUE hash, mc_scratch *scratch) {
    static const char *const forms[] = {"block", "lambda", "method", NULL};
    VALUE body = member(hash, "text");
    expect(body, RB_TYPE_P(body, T_STRING), "text", "a String");
    mc_source source = {.length = (size_t)RSTRING_LEN(body)};
    source.text = copy_text(body, "text", scratch);
    source.file = NIL_P(member(hash, "file")) ? "" : text(hash, "file", scratch);
    source.line = int32_or(hash, "line", 1);
    source.column = int32_or(hash, "column", 1);
    source.form = choice(hash, "form", forms);
    source.implicit_it = flag(hash, "implicit_it");
    CONVERT_LIST(source.locals, source.local_count, mc_capture, hash, "locals", capture_from);
    CONVERT_LIST(source.constants, source.constant_count, mc_capture, hash, "constants", capture_from);
    CONVERT_LIST(source.refinements, source.refinement_count, mc_override, hash, "refinements", override_from);
    return source;
}

/* The refinements that a refined method calls in turn have no text, so this goes one level deep. */
static mc_override refinement_from(VALUE hash, mc_scratch *scratch) {
    mc_override refinement = override_from(hash, scratch);
    if (NIL_P(member(hash, "source"))) return refinement;
    mc_source *source = allocate(scratch, 1, sizeof *source);
    *source = plain_source_from(member(hash, "source"), scratch);
    refinement.source = source;
    return refinement;
}

mc_source mc_source_from(VALUE hash, mc_scratch *scratch) {
    mc_source source = plain_source_from(hash, scratch);
    CONVERT_LIST(source.refinements, source.refinement_count, mc_override, hash, "refinements", refinement_from);
    return source;
}

static mc_source optional_source(VALUE hash, const char *key, mc_scratch *scratch) {
    VALUE source = member(hash, key);
    return NIL_P(source) ? (mc_source){.file = ""} : mc_source_from(source, scratch);
}

static mc_helper_description helper_from(VALUE hash, mc_scratch *scratch) {
    mc_helper_description helper = {.name = text(hash, "name", scratch),
                                    .source = optional_source(hash, "source", scratch),
                                    .is_private = flag(hash, "is_private"),
                                    .is_protected = flag(hash, "is_protected"),
                                    .problem = optional_text(hash, "problem", scratch)};
    if (!helper.source.text && !helper.problem) rb_raise(rb_eArgError, "a helper needs a source or a problem");
    return helper;
}

static mc_element element(VALUE hash) {
    const char *names[MC_ELEMENT_COUNT + 1] = {NULL};
    for (int i = 0; i < MC_ELEMENT_COUNT; i++) names[i] = MC_ELEMENT_TYPES[i].name;
    return choice(hash, "element", names);
}

typedef const char *symbol_name;
static symbol_name symbol_from(VALUE symbol, mc_scratch *scratch) { return copy_text(symbol, "a symbol", scratch); }

/* Only an array of arrays has a `shape`. */
static void take_shape(mc_field_description *field, VALUE hash) {
    VALUE shape = array(hash, "shape");
    int64_t elements = field->shape[0] = field->type.length;
    field->rank = RARRAY_LEN(shape) ? RARRAY_LENINT(shape) : field->type.length > 0;
    for (int32_t axis = 0; axis < RARRAY_LEN(shape) && axis < MC_MAX_RANK && elements <= INT32_MAX; axis++) {
        field->shape[axis] = NUM2INT(rb_ary_entry(shape, axis));
        elements = field->shape[axis] < 1 ? INT64_MAX : (axis ? elements : 1) * field->shape[axis];
    }
    if (field->rank > MC_MAX_RANK || elements != field->type.length ||
        (field->type.capacity && field->type.capacity != field->shape[0]))
        rb_raise(rb_eArgError, "the shape of field %s does not agree with its length", field->name);
}

static mc_field_description field_from(VALUE hash, mc_scratch *scratch) {
    VALUE type = member(hash, "type");
    mc_field_description field = {.name = text(hash, "name", scratch),
                                  .type = {.element = element(type),
                                           .length = bounded(type, "length", 0, INT32_MAX),
                                           .target = int32_or(type, "target", MC_NONE),
                                           .choices = bounded(type, "choices", 0, 256),
                                           .capacity = bounded(type, "capacity", 0, INT32_MAX)},
                                  .initial = optional_text(hash, "initial", scratch)};
    field.initial_size = field.initial ? NUM2INT(rb_funcall(member(hash, "initial"), rb_intern("bytesize"), 0)) : 0;
    take_shape(&field, hash);
    int32_t symbol_count = 0;
    CONVERT_LIST(field.symbols, symbol_count, symbol_name, hash, "symbols", symbol_from);
    if (MC_ELEMENT_TYPES[field.type.element].category == MC_IS_SYMBOL && symbol_count != field.type.choices) {
        rb_raise(rb_eArgError, "field %s has %d choices but %d symbols", field.name, field.type.choices, symbol_count);
    }
    return field;
}

static mc_extent extent_from(VALUE hash) {
    mc_extent extent = {.axes = NIL_P(hash) ? 0 : bounded(hash, "axes", 0, MC_MAX_AXES)};
    for (int32_t axis = 0; axis < extent.axes; axis++) {
        extent.size[axis] = real(rb_ary_entry(array(hash, "size"), axis), "size");
        extent.wrap[axis] = RTEST(rb_ary_entry(array(hash, "wrap"), axis));
        if (!NIL_P(member(hash, "origin")))
            extent.origin[axis] = real(rb_ary_entry(array(hash, "origin"), axis), "origin");
    }
    return extent;
}

static mc_has_many_description has_many_from(VALUE hash, mc_scratch *scratch) {
    return (mc_has_many_description){.name = text(hash, "name", scratch),
                                     .population = int32_or(hash, "population", MC_NONE),
                                     .field = int32_or(hash, "field", MC_NONE),
                                     .is_large = flag(hash, "large")};
}

static mc_start_graph start_from(VALUE hash) {
    if (NIL_P(hash)) return (mc_start_graph){MC_NO_GRAPH};
    mc_start_graph start = {.kind = mc_graph_kind_from(member(hash, "kind")), .stream = stream(hash, "stream")};
    for (int i = 0; i < MC_GRAPH_NUMBERS; i++) {
        VALUE param = rb_ary_entry(array(hash, "params"), i), number = rb_ary_entry(array(hash, "numbers"), i);
        start.params[i] = NIL_P(param) ? MC_NONE : NUM2INT(param);
        start.numbers[i] = NIL_P(number) ? 0 : real(number, "a graph's number");
    }
    return start;
}

static mc_population_description population_from(VALUE hash, mc_scratch *scratch) {
    static const char *const kinds[] = {"agents", "grid", "environment", "network", NULL};
    mc_population_description population = {.name = text(hash, "name", scratch),
                                            .kind =
                                                NIL_P(member(hash, "kind")) ? MC_AGENTS : choice(hash, "kind", kinds),
                                            .space = int32_or(hash, "space", MC_NONE),
                                            .extent = extent_from(member(hash, "extent")),
                                            .grid = int32_or(hash, "grid", MC_NONE),
                                            .distinct_cells = flag(hash, "distinct_cells"),
                                            .is_large = flag(hash, "large"),
                                            .placement_stream = stream(hash, "placement_stream"),
                                            .lattice = extent_from(member(hash, "lattice")),
                                            .is_hexagonal = flag(hash, "is_hexagonal"),
                                            .over = int32_or(hash, "over", MC_NONE),
                                            .over_extent = extent_from(member(hash, "over_extent")),
                                            .directed = flag(hash, "directed")};
    population.start = start_from(member(hash, "start"));
    CONVERT_LIST(population.fields, population.field_count, mc_field_description, hash, "fields", field_from);
    CONVERT_LIST(population.helpers, population.helper_count, mc_helper_description, hash, "helpers", helper_from);
    CONVERT_LIST(population.has_many, population.has_many_count, mc_has_many_description, hash, "has_many",
                 has_many_from);
    return population;
}

static int64_t interval_end(VALUE number) {
    if (!RB_FLOAT_TYPE_P(number)) return NUM2LL(number);
    int64_t bits;
    memcpy(&bits, &(double){NUM2DBL(number)}, sizeof bits);
    return bits;
}

static mc_interval interval_from(VALUE ends, MC_UNUSED mc_scratch *scratch) {
    Check_Type(ends, T_ARRAY);
    return (mc_interval){interval_end(rb_ary_entry(ends, 0)), interval_end(rb_ary_entry(ends, 1))};
}

static mc_symbol choice_from(VALUE symbol, mc_scratch *scratch) { return (mc_symbol){symbol_from(symbol, scratch)}; }

static mc_domain domain_from(VALUE hash, mc_scratch *scratch) {
    mc_domain domain = {.text = optional_text(hash, "allowed", scratch)};
    CONVERT_LIST(domain.intervals, domain.interval_count, mc_interval, hash, "intervals", interval_from);
    CONVERT_LIST(domain.symbols, domain.symbol_count, mc_symbol, hash, "symbols", choice_from);
    return domain;
}

mc_param_description mc_param_description_from(VALUE hash, mc_scratch *scratch) {
    return (mc_param_description){.name = text(hash, "name", scratch),
                                  .element = element(hash),
                                  .rank = bounded(hash, "rank", 0, MC_MAX_RANK),
                                  .is_constant = !NIL_P(member(hash, "constant")),
                                  .value = NIL_P(member(hash, "constant")) ? 0 : NUM2LL(integer(hash, "constant")),
                                  .domain = domain_from(hash, scratch),
                                  .likely = int32_or(hash, "likely", int32_or(hash, "likely_length", 0)),
                                  .likely_limit = int32_or(hash, "likely_limit", 0)};
}

static mc_order order_from(VALUE hash) {
    if (flag(hash, "key")) return MC_KEY_ORDER;
    if (flag(hash, "in_random_order")) return MC_RANDOM_ORDER;
    return flag(hash, "in_id_order") ? MC_ID_ORDER : MC_ALL_AT_ONCE;
}

static mc_rule_description rule_from(VALUE hash, mc_scratch *scratch) {
    mc_rule_description rule = {.name = optional_text(hash, "name", scratch),
                                .population = int32_or(hash, "population", MC_NONE),
                                .stream = stream(hash, "stream"),
                                .every = NIL_P(member(hash, "every")) ? 1 : NUM2LL(integer(hash, "every")),
                                .rounds = bounded(hash, "rounds", 0, INT32_MAX),
                                .until_stable = bounded(hash, "until_stable", 0, INT32_MAX),
                                .times = bounded(hash, "times", 0, INT32_MAX),
                                .order = order_from(hash),
                                .joins_previous = flag(hash, "joins_previous"),
                                .body = mc_source_from(member(hash, "body"), scratch),
                                .condition = optional_source(hash, "condition", scratch),
                                .key = optional_source(hash, "key", scratch)};
    if (!NIL_P(member(hash, "tolerance"))) rule.tolerance = real(member(hash, "tolerance"), "tolerance");
    if (rule.every < 1) rb_raise(rb_eRangeError, "every must be at least 1");
    return rule;
}

static mc_query_description query_from(VALUE hash, mc_scratch *scratch) {
    return (mc_query_description){.name = optional_text(hash, "name", scratch),
                                  .stream = stream(hash, "stream"),
                                  .body = mc_source_from(member(hash, "body"), scratch)};
}

static mc_member_query member_query_from(VALUE hash, mc_scratch *scratch) {
    return (mc_member_query){int32_or(hash, "population", MC_NONE), query_from(hash, scratch)};
}

static bool is_ref(mc_field_type type) { return MC_ELEMENT_TYPES[type.element].category == MC_IS_AGENT; }

static void check_population_index(const mc_description *model, int32_t index) {
    if (index < 0 || index >= model->population_count) rb_raise(rb_eRangeError, "there is no population %d", index);
}

static void check_ref_field(const mc_description *model, int32_t population, int32_t field) {
    check_population_index(model, population);
    const mc_population_description *owner = &model->populations[population];
    if (field >= 0 && field < owner->field_count && is_ref(owner->fields[field].type)) return;
    rb_raise(rb_eArgError, "field %d of %s must be a ref", field, owner->name);
}

static void check_population(const mc_description *model, int32_t index) {
    const mc_population_description *population = &model->populations[index];
    if (population->extent.axes > 0 && population->field_count == 0) {
        rb_raise(rb_eArgError, "population %s is in a space but has no pos", population->name);
    }
    for (int32_t f = 0; f < population->field_count; f++) {
        mc_field_type type = population->fields[f].type;
        if (is_ref(type)) check_population_index(model, type.target);
        size_t initial_size = (size_t)population->fields[f].initial_size;
        if (initial_size && initial_size != mc_column_layout(type, model->precision).bytes)
            rb_raise(rb_eArgError, "the default of field %s is not one value", population->fields[f].name);
    }
    if (population->grid != MC_NONE) check_population_index(model, population->grid);
    if (population->grid != MC_NONE || population->kind == MC_NETWORK) check_ref_field(model, index, 0);
    if (population->kind == MC_NETWORK) check_ref_field(model, index, 1);
    for (int32_t i = 0; i < population->has_many_count; i++) {
        check_ref_field(model, population->has_many[i].population, population->has_many[i].field);
    }
}

static void check_joins(const mc_rule_description *rules, int32_t count) {
    for (int32_t i = 0; i < count; i++) {
        bool can_join = i > 0 && rules[i].order == MC_RANDOM_ORDER && rules[i - 1].order == MC_RANDOM_ORDER;
        if (rules[i].joins_previous && !can_join) rb_raise(rb_eArgError, "only rules in random order can be joined");
    }
}

/* The compiler indexes with these without looking. */
static void check_indexes(const mc_description *model) {
    for (int32_t i = 0; i < model->setup_count; i++) check_population_index(model, model->setups[i].population);
    for (int32_t i = 0; i < model->rule_count; i++) check_population_index(model, model->rules[i].population);
    for (int32_t i = 0; i < model->placing_count; i++) check_population_index(model, model->placings[i].population);
    for (int32_t i = 0; i < model->coloring_count; i++) check_population_index(model, model->colorings[i].population);
    for (int32_t i = 0; i < model->population_count; i++) check_population(model, i);
    check_joins(model->setups, model->setup_count);
    check_joins(model->rules, model->rule_count);
}

mc_description mc_description_from(VALUE hash, mc_scratch *scratch) {
    static const char *const precisions[] = {"single", "double", NULL};
    mc_description model = {.precision = choice(hash, "precision", precisions), .fast_math = flag(hash, "fast_math")};
    CONVERT_LIST(model.params, model.param_count, mc_param_description, hash, "params", mc_param_description_from);
    CONVERT_LIST(model.populations, model.population_count, mc_population_description, hash, "populations",
                 population_from);
    CONVERT_LIST(model.setups, model.setup_count, mc_rule_description, hash, "setups", rule_from);
    CONVERT_LIST(model.rules, model.rule_count, mc_rule_description, hash, "rules", rule_from);
    CONVERT_LIST(model.metrics, model.metric_count, mc_query_description, hash, "metrics", query_from);
    CONVERT_LIST(model.stops, model.stop_count, mc_query_description, hash, "stops", query_from);
    CONVERT_LIST(model.helpers, model.helper_count, mc_helper_description, hash, "helpers", helper_from);
    CONVERT_LIST(model.placings, model.placing_count, mc_member_query, hash, "placings", member_query_from);
    CONVERT_LIST(model.colorings, model.coloring_count, mc_member_query, hash, "colorings", member_query_from);
    CONVERT_LIST(model.redefinitions, model.redefinition_count, mc_override, hash, "redefinitions", override_from);
    check_indexes(&model);
    return model;
}
