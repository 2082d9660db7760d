/* Every reason for which the compiler refuses a model, one to a row: an id, a kind, a message and a hint.
 *
 * A MISTAKE is wrong on every backend, so :ruby refuses it too. What is UNSUPPORTED is good Ruby that merely does not
 * compile, and :ruby runs it. The message and the hint are printf formats that share one list of arguments, the
 * message's first. The C compiler checks that list:
 *
 *     X(POINT_AXES, UNSUPPORTED, "%s is not a point in %d dimensions", "give it a vec%d")
 *     REFUSE_AT(c, where, POINT_AXES, "a vec2", 3, 3);
 */
#ifndef MC_DIAGNOSTICS_H
#define MC_DIAGNOSTICS_H

#include "support/compilation.h"

// clang-format off
#define DIAGNOSTICS(X) \
    /* Syntax. A message takes at most one %s, for the words that it is about. */ \
    X(UNEXPECTED, UNSUPPORTED, "`%s` does not compile here", "write this in a simpler way, with parentheses around each call's arguments") \
    X(UNFINISHED, UNSUPPORTED, "the code ends too early", "check that its file has not changed since Ruby loaded it") \
    X(LINE_BREAK, UNSUPPORTED, "a line break does not compile here", "join this line with the next") \
    X(TOO_LARGE, UNSUPPORTED, "this code is longer than %s", "split it into helper methods, and move data into a param") \
    X(TOO_DEEP, UNSUPPORTED, "this code nests more than %s levels deep", "split it up with local variables or helper methods") \
    X(OUT_OF_MEMORY, UNSUPPORTED, "there is not enough memory to read this code", "split it into helper methods") \
    X(NUL_BYTE, UNSUPPORTED, "a NUL byte does not compile", "remove it from the file") \
    X(ENCODING, UNSUPPORTED, "this text is not valid UTF-8", "save the file as UTF-8") \
    X(UNKNOWN_CASE, UNSUPPORTED, "the first letter of `%s` does not compile", "start the name with a Latin, Greek or Cyrillic letter, or with _") \
    X(LONG_PATH, UNSUPPORTED, "this constant's path is too long", "give the constant a shorter name outside the rule") \
    X(INTERPOLATION, UNSUPPORTED, "string interpolation does not compile", "give `raise` a fixed message; the error names the agent and the step") \
    X(ESCAPE, UNSUPPORTED, "the escape `%s` does not compile", "write the character itself") \
    X(HEREDOC, UNSUPPORTED, "heredocs do not compile", "use a quoted string; to shift bits, put a space after `<<`") \
    X(CHARACTER, UNSUPPORTED, "character literals such as `?a` do not compile", "for `test ? a : b`, put a space after the `?`") \
    X(PERCENT, UNSUPPORTED, "`%%` literals other than %%i[] do not compile", "use symbols, as in %%i[red blue]; for a remainder, put a space after `%%`") \
    X(SYMBOL_LIST, UNSUPPORTED, "`%s` does not compile inside %%i[]", "write the array out, as in [:red, :blue]") \
    X(REGEXP, UNSUPPORTED, "regular expressions do not compile", "compare symbols or numbers; to divide, put a space after `/`") \
    X(SHELL, UNSUPPORTED, "shell commands do not compile", "run the command outside the model and pass its result as a param") \
    X(BARE_HASH, UNSUPPORTED, "a hash without braces does not compile here", "put braces around it") \
    X(REPEATED_KEY, UNSUPPORTED, "the key `%s` is given twice", "remove one of them") \
    X(ARROW, UNSUPPORTED, "pattern matching with `=>` does not compile", "assign with `name = value`, or `a, b = array`") \
    X(SPLAT, UNSUPPORTED, "splats (`%s`) do not compile here", "splat only inside `[ ]` or among a call's arguments, and else name each value; for arithmetic, put a space on both sides of the operator") \
    X(BLOCK_ARGUMENT, UNSUPPORTED, "passing a block with `&` does not compile, except as `&:name`", "write the block out, as in `{ |other| other.energy }`; for a bitwise and, put a space after `&`") \
    X(TWO_BLOCKS, UNSUPPORTED, "this call has two blocks", "keep either the `&:name` or the block") \
    X(BLOCK_KEYWORD, UNSUPPORTED, "keyword parameters of a block do not compile", "use positional parameters, or a helper method") \
    X(REPEATED_KEYWORD, UNSUPPORTED, "the keyword `%s:` is given twice", "remove one of them") \
    X(SHORTHAND, UNSUPPORTED, "`%s:` without a value does not compile", "write the value after the colon") \
    X(YIELD, UNSUPPORTED, "`yield` does not compile", "return a value or a collection from the helper, and let the caller work on it") \
    X(SUPER, UNSUPPORTED, "`super` does not compile", "give the other method its own name and call that") \
    X(FOR_VARIABLE, UNSUPPORTED, "`for` compiles only with plain local variables", "loop with a local, and assign from that") \
    X(RESCUE, UNSUPPORTED, "`%s` does not compile, because a rule cannot catch errors", "test for the problem first, with `if`") \
    X(REDO, UNSUPPORTED, "`redo` does not compile", "use a `while` loop") \
    X(PATTERN, UNSUPPORTED, "pattern matching with `in` does not compile", "use `case` with `when`, or `if`") \
    X(LAMBDA, UNSUPPORTED, "lambdas do not compile inside a rule", "define a helper method with `def`") \
    X(GLOBAL, UNSUPPORTED, "global variables do not compile", "use a param, a constant or a field") \
    X(CLASS_VARIABLE, UNSUPPORTED, "class variables do not compile", "use a param, a constant or a field") \
    X(DEFINED, UNSUPPORTED, "`defined?` does not compile", "give the variable a value first, such as nil, and test that") \
    X(DEFINITION, UNSUPPORTED, "`%s` does not compile inside a rule or helper", "move it out; helpers are defined beside the rules") \
    X(SOURCE_KEYWORD, UNSUPPORTED, "`%s` does not compile", "leave it out; an error already names its file and line") \
    X(RATIONAL, UNSUPPORTED, "rational numbers do not compile", "use a Float, such as 0.5") \
    X(COMPLEX, UNSUPPORTED, "complex numbers do not compile", "use a vector, such as vec(0, 1)") \
    X(BIG_INTEGER, UNSUPPORTED, "this Integer does not fit in 64 bits", "use a Float, such as 1e20") \
    X(LONG_FLOAT, UNSUPPORTED, "this Float has more than %s digits", "round it to 17 digits, and use an exponent, as in 1e-70") \
    X(CONSTANT_ASSIGNMENT, UNSUPPORTED, "assigning a constant does not compile", "use a local variable, whose name starts in lower case") \
    X(COMPUTED_CONSTANT, UNSUPPORTED, "looking up `%s` in a computed value does not compile", "write the constant's whole path, as in Math::PI") \
    X(FLIP_FLOP, UNSUPPORTED, "a range as a condition (a flip-flop) does not compile", "use `x.between?(low, high)`") \
    X(DISPUTED_CALL, UNSUPPORTED, "Ruby may read `%s` here as a method call", "put a space on both sides of the operator after it, or none before a `[`") \
    X(MIXED_PARAMETERS, UNSUPPORTED, "`%s` cannot be both an implicit parameter and a variable, or stand beside named parameters", "name the block's parameters, as in `{ |other| ... }`") \
    X(REPEATED_PARAMETER, UNSUPPORTED, "`%s` names more than one parameter", "give the one that you use its own name") \
    X(SHADOWED_DEFAULT, UNSUPPORTED, "the parameter `%s` hides a variable that an earlier default uses", "rename the parameter") \
    /* Calls, helpers and blocks. */ \
    X(UNKNOWN_NAME, UNSUPPORTED, "`%s` is not a local, field, param, helper or built-in that compiles here", "%s") \
    X(UNKNOWN_METHOD, UNSUPPORTED, "`%s` does not compile on %s", "%s") \
    X(ARGUMENT_COUNT, UNSUPPORTED, "`%s` does not compile with %d argument%s", "%s") \
    X(UNKNOWN_KEYWORD, UNSUPPORTED, "`%s` has no keyword `%s:`", "%s") \
    X(UNWANTED_BLOCK, UNSUPPORTED, "`%s` does not compile with a block", "%s") \
    X(MISSING_BLOCK, UNSUPPORTED, "`%s` does not compile without a block", "give it a block; for an index too, write `each_with_index` in front of it") \
    X(RAISE_FORM, UNSUPPORTED, "`raise` compiles only with a plain string", "write `raise \"message\"`") \
    X(MISLEADING_NAME, MISTAKE, "`%s` is not a local, field, param, helper or built-in that compiles here", "%s") \
    X(MISLEADING_METHOD, MISTAKE, "`%s` does not compile on %s", "%s") \
    X(HELPER_WITHOUT_TEXT, UNSUPPORTED, "`%s` %s", "write it with `def`") \
    X(PRIVATE_HELPER, MISTAKE, "`%s` is private", "make it public") \
    X(PROTECTED_HELPER, MISTAKE, "`%s` is protected", "make it public") \
    X(LOOP_FORM, UNSUPPORTED, "this `loop` does not compile", "write `loop do ... end`") \
    X(HELPER_ARGUMENT_COUNT, UNSUPPORTED, "`%s` is given %d argument%s, but takes %s", "compare the call with its parameters") \
    X(HELPER_BLOCK, UNSUPPORTED, "a helper cannot be given a block", "pass what the block would compute") \
    X(HELPER_KEYWORD, UNSUPPORTED, "`%s` has no keyword `%s:`", "compare the call with its parameters") \
    X(MISSING_KEYWORD, UNSUPPORTED, "`%s` needs the keyword `%s:`", "pass it, or give it a default") \
    X(RECURSION, UNSUPPORTED, "`%s` calls itself, and recursion does not compile", "write it as a loop") \
    X(HELPER_DEPTH, UNSUPPORTED, "helpers call each other more than %d deep", "flatten them") \
    X(BLOCK_PARAMETERS, UNSUPPORTED, "a block with optional or keyword parameters does not compile", "use plain parameters") \
    X(OVERRIDDEN_METHOD, UNSUPPORTED, "`%s` on %s is changed by %s%s%s, which does not compile", "give that method a name of its own, as a helper") \
    X(REFINED_HELPER, MISTAKE, "the helper `%s` cannot be changed by a refinement", "define it among the helpers instead") \
    X(ARGUMENT_TYPE, UNSUPPORTED, "`%s` needs %s, not %s", "give it %s") \
    /* Expressions, constants and variables. */ \
    X(LONG_ARRAY, UNSUPPORTED, "an array written in a rule has at most %d elements", "keep it in a constant or a param") \
    X(NOTHING_TO_LEAVE, UNSUPPORTED, "there is nothing to leave here", "use `return`, or move it into the loop's body") \
    X(STRING, UNSUPPORTED, "strings do not compile, except as the message of `raise`", "use a symbol, such as :red") \
    X(UNEXPECTED_NODE, UNSUPPORTED, "this does not compile here", "write it another way") \
    X(SEVERAL_INDEXES, UNSUPPORTED, "only `a[i] =` compiles", "assign one element at a time, or give a part one value with `fill(value, start, count)`") \
    X(DESTRUCTURED_TO_ARY, UNSUPPORTED, "an agent that defines `to_ary` cannot be taken apart", "call that helper by name") \
    X(ASSIGNED_OUTER_LOCAL, MISTAKE, "`%s` is a local from outside this block, and cannot be assigned", "use another name, or keep what changes in a field") \
    X(LOCAL_HIDES_FIELD, MISTAKE, "`%s =` makes a local that hides the field", "write `@%s =` to assign the field, or give the local another name") \
    X(CONSTANT_RANGE, UNSUPPORTED, "`%s` holds a range that does not compile", "use a range of numbers") \
    X(UNUSABLE_CONSTANT, UNSUPPORTED, "`%s` %s", "%s") \
    X(LOCAL_HIDES_DECLARATION, MISTAKE, "`%s` is a local from outside this block, and hides what the model declares", "rename the local") \
    X(UNDEFINED_CONSTANT, UNSUPPORTED, "`%s` is not defined", "define it before the simulation is created") \
    X(LOST_VALUE, UNSUPPORTED, "%s", "compute what you need from it earlier, or keep an array of its own, made by `.to_a.dup`") \
    X(RULE_TOO_LARGE, UNSUPPORTED, "this is too large to compile, once its helpers and blocks are written out", "split it into several rules, or nest fewer loops and helpers") \
    X(UNSTABLE_TYPE, UNSUPPORTED, "a variable gets a new type in every iteration of this loop", "keep each variable's arrays the same depth") \
    /* Fields, and arrays that are written to. */ \
    X(FIELD_WITHOUT_AGENT, MISTAKE, "`@%s` needs an agent, and there is none here", "ask a population, as in `boids.sum(&:energy)`") \
    X(ID_AS_FIELD, MISTAKE, "`@id` is not a field", "read it as `id`; it never changes") \
    X(UNKNOWN_FIELD, MISTAKE, "`@%s` is not a field of the %s", "%s") \
    X(ASSIGNED_IN_OTHERS_HELPER, MISTAKE, "this assigns `@%s` of another agent", "a helper that is called on another agent may only read; give the rule `order: :random`, so that agents take turns, or use `claim` or `add`") \
    X(UNKNOWN_SYMBOL, MISTAKE, ":%s is not a symbol of `@%s`", "%s") \
    X(FIELD_TYPE, UNSUPPORTED, "%s", "%s") \
    X(FIELD_LENGTH, UNSUPPORTED, "this array has %d elements, but `@%s` holds %d", "give it that length, or declare the field as a `list`") \
    X(REPLACED_ARRAY, UNSUPPORTED, "this array is replaced while it is still in use", "assign a copy, as in `@a, @b = @b.dup, @a.dup`") \
    X(ELEMENT_TYPE, UNSUPPORTED, "an array that is stored cannot hold %s", "store numbers, booleans, symbols, vectors, agents or arrays of those; `to_a` makes an array") \
    X(UNBOUNDED_ARRAY, UNSUPPORTED, "this array must be stored, and so needs a bound on its length that is known when compiling, but there is none on %s", "limit it with `first(n)`, where n is a constant, or leave it a chain such as `select { }`, which is not stored") \
    X(UNBOUNDED_GROWTH, UNSUPPORTED, "this array needs a bound on its length that is known when compiling, but it grows in the loop of line %d, and there is none on %s", "loop with `n.times` or over `first(n)`, where n is a constant; or use `select` or `filter_map`, which store nothing") \
    X(LONG_STORED_ARRAY, UNSUPPORTED, "this array must be stored, and may have %d elements, but at most %d fit", "limit it with `first(n)`, or leave it a chain such as `select { }`, which is not stored") \
    X(RESIZED_WHILE_ITERATING, UNSUPPORTED, "this block changes the length of the array that it goes over", "go over a `.dup`") \
    X(ASSIGNED_MEMO, UNSUPPORTED, "the second parameter of `each_with_object` cannot be assigned or taken apart", "change it in place, or use `reduce`") \
    X(STALE_ROW, UNSUPPORTED, "this reads an array within a copy, and the original has been changed since, which Ruby would show here too", "copy the arrays within as well, as in `rows.map(&:dup)`, or read it before the change") \
    X(COPIED_FIELD_ARRAY, UNSUPPORTED, "this puts a field's array among arrays that are copied, where it would not see later changes to the field", "put in a `.dup` of it") \
    X(ALIASED_ROW, UNSUPPORTED, "the arrays within this one may be the same array, or have another name, which would see the change", "make each of them anew, as in `Array.new(n) { Array.new(m, 0) }` or `rows.map(&:dup)`") \
    X(READ_ONLY_ARRAY, UNSUPPORTED, "this array cannot be changed or assigned to, as it is a param, a constant, another agent's field or a result of a call", "an array changes only as in `@field[i] =` or `@field << x`, or through a local that has an array of its own; in a claim's block, assign the target a new one, as in `target.list += [x]`") \
    X(ALIASED_ARRAY, UNSUPPORTED, "this array has another name too, which would see the change", "change it through its first name only, and not as a helper's parameter; or if the original is to stay as it is, change a `.dup`, or a `.map(&:dup)` of an array of arrays") \
    /* Numbers, vectors and random numbers. */ \
    X(VECTOR_PLUS_NUMBER, UNSUPPORTED, "a vector cannot be added to a number", "start a sum of vectors from a vector, as in `sum(vec(0, 0)) { ... }`") \
    X(UNORDERED, UNSUPPORTED, "%s cannot be put in order", "compare numbers, symbols, or arrays of them") \
    X(COMPARED_COLLECTIONS, UNSUPPORTED, "%s and %s cannot be compared", "compare their members or sizes") \
    X(LABEL_COMPARISON, MISTAKE, "a label is never equal to %s", "compare it with another label, such as a field of the environment that is declared with `default: \"text\"`") \
    X(CUSTOM_EQUALITY, UNSUPPORTED, "agents that define their own equality cannot be compared here", "give that helper another name") \
    X(MIXED_VECTORS, UNSUPPORTED, "`%s` cannot mix a vec2 with a vec3", "give both the same number of components") \
    X(VECTOR_AXES, UNSUPPORTED, "%s has no `%s`", "it needs a vec%d") \
    X(TWO_WEIGHTS, MISTAKE, "`pick` has both `weights:` and a block", "keep one of them") \
    X(RAND_OF_ENUMERATOR, UNSUPPORTED, "`rand` needs an Integer or a range, not an Enumerator", "use `pick`") \
    /* Collections. */ \
    X(ENDLESS_RANGE, UNSUPPORTED, "an endless range does not compile here", "give it an end, or use `loop`") \
    X(SPLAT_LENGTH, UNSUPPORTED, "a splat among arguments needs an array whose length is known when compiling", "give each argument by itself") \
    X(COMPUTED_DEPTH, UNSUPPORTED, "`flatten` needs a depth that is known when compiling", "write the number out") \
    X(COMPARATOR_BOUND, UNSUPPORTED, "`sort` with a block needs a bound of at most %d on the length, known when compiling", "use `sort_by`, which needs none") \
    X(RANGE_IN_RANGE, UNSUPPORTED, "`%s` of a range does not compile", "test both its ends") \
    X(LONE_PARAMETER, UNSUPPORTED, "after `each_with_index`, one block parameter is ambiguous", "give the block two, as in `|item, index|`") \
    X(WRITE_WHILE_ITERATING, UNSUPPORTED, "this block writes to the array that it goes over", "use `each` or `each_with_index`, or go over a `.dup`") \
    X(DEATH_WHILE_ENUMERATING, UNSUPPORTED, "this block may kill members of the collection that it goes over in runs", "call `to_a` on the collection first, which keeps the dead") \
    X(BIRTH_WHILE_ENUMERATING, UNSUPPORTED, "this block may add to the population that its Enumerator goes over", "call `to_a` on the population first") \
    X(NOT_IN_RUBY, UNSUPPORTED, "%s has no `%s` in Ruby", "use `size` or `none?`") \
    X(REDUCE_FORM, UNSUPPORTED, "`%s` needs a block or a symbol", "write `reduce(0) { |sum, x| sum + x }` or `reduce(:+)`") \
    X(STEP_KEYWORD, UNSUPPORTED, "`step` has no keyword `%s:`", "its keywords are `by:` and `to:`") \
    /* Hashes. */ \
    X(LONG_HASH, UNSUPPORTED, "a Hash written in a rule has at most %d pairs", "keep it in a constant") \
    X(HASH_DEFAULT_BLOCK, UNSUPPORTED, "a Hash with a default block does not compile", "write `h[key] ||= value` before each use of a key") \
    X(HASH_BLOCK_FORM, UNSUPPORTED, "`%s` on a Hash does not compile with `&:name`", "write `%s { |key, value| ... }`") \
    X(HASH_AS_KEY, UNSUPPORTED, "a Hash cannot be a key, or be compared by `eql?`", "use an array of its values") \
    X(MERGE_BLOCK, UNSUPPORTED, "`merge` takes a block only with one Hash of at most %d constant keys", "loop over the other Hash, and assign to a `dup` of this one") \
    X(FROZEN_VARIABLE, UNSUPPORTED, "`freeze` does not compile on what a rule changes", "leave it out") \
    X(ALIASED_HASH, UNSUPPORTED, "this Hash has another name too, which would see the change", "change it through one local only; start from a `.dup` to leave the original as it is") \
    X(UNBOUNDED_HASH, UNSUPPORTED, "this Hash needs a bound on its keys that is known when compiling, but it grows in the loop of line %d, and there is none on these keys or on %s", "use `tally` or `group_by`, which store nothing; or keys such as symbols or `x %% 10`") \
    X(UNSPILLABLE_HASH, UNSUPPORTED, "`%s` holds a Hash that is changed or made of a collection, which cannot be carried into a claim's block", "look up what the block needs beforehand") \
    X(READ_ONLY_HASH, UNSUPPORTED, "only a Hash that a local holds can be changed", "assign it to a local first, with `.dup` if it is a constant") \
    /* Spaces, grids and networks. */ \
    X(NO_SPACE, MISTAKE, "`%s` needs a space, and the %s are in none", "declare a space, and put them there with `in:`") \
    X(POINT_AXES, UNSUPPORTED, "%s is not a point in %d dimensions", "give it a vec%d") \
    X(OTHER_SPACE, UNSUPPORTED, "%s is not in the same space or grid", "pass a point instead") \
    X(NO_CENTRE, MISTAKE, "`within` has no agent to start from here", "add `of: point`") \
    X(POSITION_IN_GRID, MISTAKE, "`random_position` needs a space, not a grid", "use the grid's `sample`") \
    X(COORDINATE_COUNT, MISTAKE, "`%s` needs %d, as the %s have that many axes", "give one Integer for each axis") \
    X(MISSING_AXIS, MISTAKE, "the %s have no `%s`", "give the grid another axis") \
    X(OTHER_GRID, UNSUPPORTED, "%s is not in the %s", "add `of:` with a cell or a point") \
    X(NEIGHBORHOOD_SHAPE, UNSUPPORTED, "`%s` does not know this shape", "write :moore, :von_neumann or :circle") \
    X(SHAPE_IN_SPACE, MISTAKE, "in a space, `%s` takes only a radius", "leave the shape out, as it searches a circle; only a grid's windows have others") \
    X(NOT_A_NETWORK, MISTAKE, "`%s` needs a network, which :%s is not", "name a network") \
    X(NOT_LINKED, MISTAKE, "%s has no links in :%s", "ask one of the %s") \
    X(LINK_DIRECTION, UNSUPPORTED, "`%s` does not know this direction", "write :in or :out") \
    X(LINK_TO_OTHER_POPULATION, UNSUPPORTED, "%s cannot be the other end of this link", "give one of the %s") \
    X(LINK_AGAINST_DIRECTION, MISTAKE, "the links of :%s lead from the %s to the %s", "make links at their first end, ask their second with :in, or leave out `directed: true`") \
    X(LINK_IN_SPACE, MISTAKE, "`%s` needs a place, and a link has none", "use one of its ends, `from` or `to`") \
    X(HATCHED_LINK, MISTAKE, "a link cannot be hatched", "an agent makes one with `link(:%s, other)`") \
    X(ASSIGNED_LINK_END, MISTAKE, "`%s` cannot be assigned: a link keeps its ends", "remove the link, and make another with `link`") \
    X(EDGES_WITHOUT_NETWORK, MISTAKE, "`edges` needs a network, and the model has none", "declare one with `network`") \
    X(EDGES_OF_SEVERAL, MISTAKE, "`edges` could mean any of several networks", "name one, as in `edges(:%s)`") \
    /* Effects and claims. */ \
    X(EFFECT_IN_QUERY, MISTAKE, "`%s` changes the model, which only a rule or a setup may", "do it in a rule") \
    X(EFFECT_FOR_OTHER, MISTAKE, "`%s` is called for another agent", "an agent acts only for itself; to act on another, give the rule `order: :random`, or use `claim` or `add`") \
    X(EFFECT_IN_ORDERED_RULE, MISTAKE, "`%s` cannot be used with `until_stable:`", "do it in a rule of its own") \
    X(CLAIM_IN_TURN, MISTAKE, "`claim` cannot be used with `order:`", "agents that take turns do not compete, so a plain test and assignment will do") \
    X(ORDER_KEY_TYPE, UNSUPPORTED, "the key of `order:` is %s", "give a number, or an array of at most %d numbers whose length is known") \
    X(NAME_TYPE, MISTAKE, "`%s` needs a Symbol, not %s", "write it out, as in :eggs") \
    X(COMPUTED_NAME, UNSUPPORTED, "`%s` needs a name that is known when compiling", "write it out, as in :eggs") \
    X(UNKNOWN_POPULATION, MISTAKE, "the model has nothing called :%s", "%s") \
    X(CANNOT_DIE, MISTAKE, "%s cannot die", "give it a field that says so instead") \
    X(UNKNOWN_FIELD_KEYWORD, MISTAKE, "`%s:` is not a field of the %s", "%s") \
    X(CANNOT_HATCH, MISTAKE, "there cannot be more of the %s", "name a population of agents, as in `hatch(:eggs)`") \
    X(USED_UNBORN, MISTAKE, "what `hatch` returns can only be stored in a field or linked to", "the newborn appears when the rule ends; give its fields to `hatch`, or use it in a later rule") \
    X(ADD_FIELD_TYPE, MISTAKE, "`add` needs a field of numbers or vectors, which `%s` is not", "use `claim` to assign it") \
    X(ADD_BY, MISTAKE, "`add` does not know this `by:`", "write :max or :min, or leave it out for the total") \
    X(EXTREME_OF_VECTORS, MISTAKE, "`%s` holds vectors, which have no maximum or minimum", "keep each component in a :float field") \
    X(MIXED_ADDS, MISTAKE, "this rule also adds to `%s` with another `by:`", "do that in a rule of its own") \
    X(ADD_AXES, UNSUPPORTED, "%s cannot be added to `%s`", "give it a vec%d") \
    X(AFTER_CLAIM, MISTAKE, "this can come after a `claim`, which must be the last thing that a rule does", "move it before the claim, or into its block") \
    X(OUTSIDE_CLAIM, MISTAKE, "with `rounds:`, %s is allowed only in a claim's block", "move it into the claim's block, or into a rule of its own") \
    X(SHARED_TARGET, MISTAKE, "with `capacity:` several winners share the target, so %s is not allowed", "`add` to the target, or leave the change to a rule of its own") \
    X(NESTED_CLAIM, MISTAKE, "a claim's block cannot claim", "claim in a later rule") \
    X(CLAIM_FORM, UNSUPPORTED, "`claim` needs a block that is written out", "write `claim(target) do ... end`") \
    X(ASSIGNED_COMPONENT, MISTAKE, "a vector never changes, so `%s` cannot be assigned", "make a new one, as in `@pos = vec(3, @pos.y)`") \
    X(ASSIGNED_OTHER_AGENT, MISTAKE, "`%s` of another agent cannot be assigned", "an agent assigns its own @fields; to act on another, give the rule `order: :random`, or use `claim` or `add`") \
    X(UNKNOWN_TARGET_FIELD, MISTAKE, "`%s` is not a field of the %s", "declare it with `field`") \
    X(PRINT_AFTER_CLAIM, UNSUPPORTED, "this can come after a `claim`, which must be the last thing that a rule does", "move it before the claim, or into its block") \
    X(TOO_MANY_SPILLS, UNSUPPORTED, "claims carry at most %d values", "use fewer of the rule's locals in the block") \
    X(UNSPILLABLE_LOCAL, MISTAKE, "`%s` holds %s, which cannot be carried into a claim's block", "work out what the block needs from it beforehand, or ask again inside the block") \
    /* Metrics and draw_at. */ \
    X(METRIC_LENGTH, UNSUPPORTED, "an array or a Hash inside a metric needs a small bound on its size", "record it as a metric of its own") \
    X(METRIC_NESTING, MISTAKE, "a metric's arrays and Hashes nest at most %d deep", "record the inner ones as metrics of their own") \
    X(METRIC_KEY, MISTAKE, "%s cannot be in a metric's key", "a key is a symbol, boolean, Integer, agent, label, nil, or an array of those; `floor` makes a Float an Integer") \
    X(METRIC_KEYS_ALIKE, UNSUPPORTED, "this key may be %s or %s, which would both be recorded as Integers", "record them in two metrics") \
    X(METRIC_TYPE, MISTAKE, "%s cannot be recorded%s", "a metric is a number, vector, boolean or nil, or an array or Hash of those; `id` gives a number for an agent, and `tally` counts symbols") \
    X(COLOR_TYPE, MISTAKE, "%s cannot give a colour", "give a number, a boolean, a symbol, a label, a vector, an agent or nil") \
    X(COLOR_MIX, MISTAKE, "`color_by` gives both %s and %s, which cannot share a legend", "give one kind of value, and nil for the members that have none") \
    X(DRAW_AT_TYPE, UNSUPPORTED, "%s is no place to draw at", "give a number, a vector, or nil for an agent that is not to be drawn") \
    X(DRAW_AT_AXES, UNSUPPORTED, "these places do not all have the same number of axes", "give a number, a vector, or nil for an agent that is not to be drawn") \
    /* The limits of later passes, and their broken invariants. */ \
    X(TOO_MANY_BUFFERS, UNSUPPORTED, "this uses more than %d fields and array params", "split it into several rules") \
    X(KERNEL_TOO_LARGE, UNSUPPORTED, "this is too large to compile, once its helpers and blocks are written out", "split it into several rules, or turn repeated lines into a loop") \
    X(TOO_MANY_REDUCTIONS, UNSUPPORTED, "this has %d reductions over agents, such as `count` or `sum`, and at most %d compile", "split it into several rules, or turn repeated lines into a loop") \
    X(MODEL_TOO_LARGE, UNSUPPORTED, "with this, the model is too large to compile", "use fewer or smaller rules and metrics") \
    X(ARRAYS_TOO_LARGE, UNSUPPORTED, "this needs arrays of more than %d numbers for each agent while it runs", "write to fewer or shorter arrays in one rule") \
    X(COMPILER_BUG, UNSUPPORTED, "the compiler failed: %s", "this is a bug in MasCUDA: please report it with the model; backend: :ruby still runs it")
// clang-format on

#define DIAGNOSTIC_ID(id, kind, message, hint) DIAG_##id,
typedef enum { DIAGNOSTICS(DIAGNOSTIC_ID) } diagnostic_id;

#define DIAGNOSTIC_FORMAT(id, kind, message, hint) static const char DIAG_FORMAT_##id[] = message hint;
DIAGNOSTICS(DIAGNOSTIC_FORMAT)

/* Ends the compilation. Nothing but arena memory may be held across a call that can refuse. */
#define REFUSE_AT(c, where, id, ...) refuse_checked(c, where, DIAG_##id, DIAG_FORMAT_##id, ##__VA_ARGS__)
_Noreturn void refuse_checked(compilation *c, location where, diagnostic_id id, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Only fills in `why`. It serves the parser, which picks ids at run time and needs no compilation. */
void diagnose(mc_diagnostic *why, location where, int id, ...);

#endif
