# frozen_string_literal: true

require_relative "sources/captures"
require_relative "sources/receiver"
require_relative "sources/refinements"
require_relative "sources/redefinitions"

module MasCUDA
  # A Blueprint in the form of mc_description, with the text of each block and what that text refers to.
  class Description
    REACHES = [1, 2, 3, 4].freeze
    # A has_many is large if its groups average this many members, unless all of them fit one block of threads.
    LARGE_GROUP = 32
    FEW_MEMBERS = 1024
    # From this many agents on, an Integer field is narrowed if the params make its values likely to be small.
    LARGE_POPULATION = 1_000_000
    LIMITS = [8, 127].freeze
    SHORT_LENGTHS = (1..16)
    # The keys of params and populations that decide speed alone, and that a sweep's journal leaves out.
    HINTS = %i[likely_limit likely_length large].freeze

    # A description, or other plain data, as nested Arrays of ASCII text and Integers that are fit for hashing.
    # Locations are left out: a model is the same in another file or on other lines. Sweeps' journals store hashes of
    # this form, so it must never change.
    def self.canonical(part)
      case part
      when Hash then canonical(part.except(:file, :line, :column, :implicit_it).to_a)
      when Array then part.map { |item| canonical(item) }
      when String, Symbol then part.to_s.unpack1("H*")
      when Float then [part].pack("E").unpack1("H*")
      else part
      end
    end

    # The texts of all blocks and helpers, and the values that they had captured when `to_h` read them.
    attr_reader :excerpts, :captures

    def initialize(blueprint)
      @blueprint = blueprint
      @values = Sources::Values.new
      @refinements = Sources::Refinements.new(@values) { receivers }
      @excerpts = []
      @captures = Sources::Captures.new
      # The blocks that each population runs, and under nil those that no agent runs.
      @blocks = Hash.new { |all, population| all[population] = [] }
    end

    def to_h
      code = {
        setups: @blueprint.setups.map { |setup| rule(setup) }, rules: @blueprint.rules.map { |entry| rule(entry) },
        metrics: @blueprint.metrics.map { |metric| query(metric) }, stops: @blueprint.stops.map { |stop| query(stop) },
        **member_queries
      }
      {
        precision: @blueprint.precision, fast_math: @blueprint.math == :fast,
        params: @blueprint.params.map { param(_1) },
        populations: @blueprint.populations.map { |entry| population(entry) },
        **code, helpers: helpers(Module.new, [], nil), redefinitions: Sources::Redefinitions.describe(excerpts)
      }
    end

    private

    # A grid's rules are faster for knowing how far they look, and arrays need their lengths. Other values stay out,
    # so that they share a program.
    def param(param)
      may_be_reach = param.element == :int && REACHES.any?(param.value) && @blueprint.populations.any?(&:lattice)
      is_length = param.value.is_a?(Integer) && @blueprint.lengths.include?(param.name)
      known = { likely: (param.value if may_be_reach), constant: (param.value if is_length) }
      param.declared.type.description.merge(known, hints(param)).compact
    end

    def hints(param)
      value = param.value
      populations = @blueprint.populations
      if value.is_a?(Integer) && param.element == :int && populations.any? { large?(_1) }
        { likely_limit: LIMITS.find { value.between?(0, _1) } }
      elsif value.is_a?(Array) && param.rank == 1 && populations.any?(&:lattice)
        { likely_length: (value.size if SHORT_LENGTHS.cover?(value.size)) }
      else
        {}
      end
    end

    def large?(population) = population.count >= LARGE_POPULATION

    def population(population)
      {
        name: population.name.name, kind: population.kind, **location(population),
        **{ start: population.start&.to_h, large: (true if large?(population)) }.compact,
        fields: population.fields.map { |entry| field(entry) },
        has_many: population.has_many.map { |entry| members(entry, population) },
        helpers: helpers(population.helpers, Sources::Helpers.own_names(population), population.index)
      }
    end

    # Large groups are counted in one pass over all members, and small ones are quicker to loop over.
    def members(entry, owners)
      count = @blueprint.populations.fetch(entry.population).count
      large = count > FEW_MEMBERS && owners.count.between?(1, count / LARGE_GROUP)
      { name: entry.name.name, population: entry.population, field: entry.field, large: (true if large) }.compact
    end

    def location(population)
      {
        space: population.space&.index, extent: extent(population.space),
        grid: population.grid, distinct_cells: population.distinct_cells?,
        placement_stream: population.placement_stream, lattice: extent(population.lattice),
        over: population.over&.index, over_extent: extent(population.over), directed: population.directed?,
        **(population.hex? ? { is_hexagonal: true } : {})
      }
    end

    def extent(region)
      return { axes: 0, size: [], wrap: [] } unless region

      { axes: region.axes, size: region.size.map(&:to_f), wrap: region.wrap,
        origin: (region.origin if region.is_a?(Blueprint::Space) && region.shifted?) }.compact
    end

    # What a field does not use is left out, so that its canonical form stays as journals have it.
    def field(field)
      type = { element: field.element, length: field.length, target: field.target, choices: field.choices.size }
      {
        name: field.name.name, symbols: field.choices.map { |symbol| UTF8.string(symbol) },
        type: field.list? ? type.merge(capacity: field.shape.first) : type,
        shape: (field.shape if field.shape.size > 1), initial: field.initial
      }.compact
    end

    def helpers(owner, own_names, population)
      Sources::Helpers.new(owner, model_names + own_names) { describe(_1) }.describe(@blocks[population])
    end

    def model_names = @blueprint.params.map(&:name) + @blueprint.populations.map(&:name)

    def receivers
      shared = model_names + Sources::Helpers::BUILT_INS - Sources::Redefinitions::OF_OBJECT
      agents = @blueprint.populations.map do |entry|
        Sources::Receiver.agent(entry.helpers, [*shared, *Sources::Helpers.own_names(entry), :==], entry.index)
      end
      [*agents, Sources::Receiver.agent(Module.new, shared, nil)]
    end

    def describe(excerpt)
      @excerpts << excerpt
      excerpt.to_h(@values, @refinements).tap { @captures.add(excerpt) }
    end

    def rule(rule)
      subject = rule.name ? "rule :#{rule.name}" : "this setup"
      {
        name: rule.name&.name, population: rule.population, stream: rule.stream, every: rule.every,
        rounds: rule.rounds, until_stable: rule.until_stable, in_id_order: rule.order == :id,
        body: source(rule.block, subject, rule.population),
        condition: rule.condition&.then { |condition| source(condition, "the `if:` of #{subject}", nil) },
        **{ times: rule.times, tolerance: rule.tolerance }.reject { |_, value| value.zero? },
        **order(rule, subject)
      }
    end

    # What a rule does not use is left out, so that its canonical form stays as journals have it.
    def order(rule, subject)
      { in_random_order: (true if rule.order == :random), joins_previous: (true if rule.joins_previous),
        key: rule.key&.then { |key| source(key, "the `order:` of #{subject}", rule.population) } }.compact
    end

    def query(query)
      subject = query.name ? "metric :#{query.name}" : "this stop_when"
      { name: query.name&.name, stream: query.stream, body: source(query.block, subject, nil) }
    end

    # A key that is always there would change the digest of every model in a sweep's journal.
    def member_queries
      placings = @blueprint.placings.map { |entry| member_query(entry, "draw_at") }
      colorings = @blueprint.colorings.map { |entry| member_query(entry, "color_by") }
      colorings.empty? ? { placings: } : { placings:, colorings: }
    end

    def member_query(query, word)
      helper = (UTF8.string(query.block.name) if query.block.is_a?(UnboundMethod))
      { name: helper, population: query.population, stream: query.stream,
        body: source(query.block, helper ? "the helper `#{helper}`" : word, query.population) }.compact
    end

    def source(block, subject, population)
      excerpt = Sources::Excerpt.new(block)
      @blocks[population] << excerpt
      describe(excerpt)
    rescue Sources::Unavailable => e
      file, line = block.source_location
      error = CompileError.at(file:, line:, message: "#{subject} #{e.message}", hint: e.hint)
      raise @blueprint.quote(error), cause: nil
    end
  end

  private_constant :Description
end
