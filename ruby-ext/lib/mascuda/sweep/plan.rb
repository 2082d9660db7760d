# frozen_string_literal: true

require "digest/sha2"
require "json"

module MasCUDA
  class Sweep
    # The checked arguments of `sweep`, from which the Blueprint of each point (one combination of values) is made.
    class Plan
      MAX_RUNS = 10_000_000
      # How many points are resolved at once, to check the arguments and to estimate the size of a run.
      SAMPLED_POINTS = 16

      # `options` are those of `new` that the user gave.
      attr_reader :declarations, :design, :steps, :options, :block
      # The Blueprints of a sample of points, spread over the whole sweep. There is at least one.
      attr_reader :blueprints

      def initialize(declarations, settings, location, vary:, seeds:, steps:, &block)
        @declarations = declarations
        @settings = settings
        @location = location
        @block = block
        @options = given_options
        @design = Design.new(check_vary(vary), list(seeds, :seeds).each { |seed| check_seed(seed) })
        @steps = check_steps(steps)
        location.refuse("a sweep has at most #{MAX_RUNS} runs, not #{size}", hint: "split it") if size > MAX_RUNS
        @blueprints = sample
        @design = design.recording(blueprint.metrics.filter_map(&:name), blueprint.record_every)
      end

      # The number of runs.
      def size = design.size

      def resolve(point) = Resolver.new(declarations, @settings.merge(design.values_at(point)), @location).blueprint

      def blueprint = blueprints.fetch(0)

      def in_precision(precision)
        return self if precision == blueprint.precision

        settings = @settings.merge(options: @settings[:options].to_h.merge(precision:))
        Plan.new(declarations, settings, @location, vary: design.vary, seeds: design.seeds, steps:, &block)
      end

      # Digests of all that decides the rows, in two parts so that a message can say which differs. Journals
      # hold the first, so it must stay the same in every release.
      def identity
        @identity ||= {
          "sweep" => digest([design.vary.to_a, design.seeds, steps, blueprint.params.map(&:value), block_text,
                             blueprint.options.values_at(:record_every, :precision, :math)]),
          "model" => digest([VERSION, described, blueprints.map { _1.populations.map(&:count) }])
        }
      end

      private

      # Without the values of params, which belong to the other digest.
      def described
        description = blueprint.description
        parts = description.slice(:params, :populations)
        description.merge(parts.transform_values { |all| all.map { _1.except(:constant, *Description::HINTS) } })
      end

      def given_options
        names = declarations.params.map(&:name)
        nested = @settings[:options]
        given = @settings.except(*names).slice(*Options::NAMES).merge(nested.is_a?(Hash) ? nested : {})
        valid = Options.check(given, @location)
        @location.refuse("a sweep takes seeds:, not seed:", hint: "write `seeds: [1]`", at: :seed) if valid.key?(:seed)
        declarations.options.merge(valid)
      end

      def check_vary(vary)
        unless vary.is_a?(Hash)
          @location.refuse("vary: takes params with their values, not #{Message.show(vary)}",
                           hint: "write it as in `vary: { vision: [3.0, 5.0] }`", at: :vary)
        end
        precision = options.fetch(:precision, :double)
        vary.to_h do |name, values|
          param = varied_param(UTF8.symbol(name))
          [param.name, list(values, param.name).map { |value| param.type.check(value, precision, @location) }]
        end
      end

      def varied_param(name)
        @location.refuse("param :#{name} is both set and varied", hint: "leave one out", at: name) if
          @settings.key?(name)
        declarations.params.find { |param| param.name == name } or
          @location.refuse("there is no param #{Message.show(name)} to vary",
                           hint: Message.choices(name, declarations.params.map(&:name)), at: name)
      end

      # A single value stands for a list of one.
      def list(values, name)
        found = values.is_a?(Enumerable) ? values.first(MAX_RUNS + 1) : [values]
        return found if found.size.between?(1, MAX_RUNS)

        @location.refuse("#{name}: takes 1 to #{MAX_RUNS} values, not #{Message.show(values)}", at: name)
      rescue TypeError, RangeError
        @location.refuse("#{name}: cannot count through #{Message.show(values)}",
                         hint: "list the values, or give a step, as in `(0.1..0.5).step(0.1)`", at: name)
      end

      def check_seed(seed)
        range, noun = Options::NUMBERS.fetch(:seed)
        return if seed.is_a?(Integer) && range.cover?(seed)

        @location.refuse("a seed cannot be #{Message.show(seed)}", hint: "give #{noun}", at: :seeds)
      end

      def check_steps(steps)
        return steps if steps.is_a?(Integer) && steps >= 0 && Limits::STEPS.cover?(steps)

        @location.refuse("steps: takes a number from 0 to 2**47, not #{Message.show(steps)}", at: :steps)
      end

      # A point that cannot be made fails in its own rows. If none of these can, the sweep itself is at fault.
      def sample
        spread = Array.new(SAMPLED_POINTS) { |index| index * (design.points - 1) / (SAMPLED_POINTS - 1) }.uniq
        made = spread.filter_map do |point|
          resolve(point)
        rescue ModelError
          nil
        end
        made.empty? ? [resolve(0)] : made
      end

      def block_text
        block&.then { |code| Sources::Excerpt.new(code).text }
      rescue Sources::Unavailable
        true
      end

      def digest(facts) = Digest::SHA256.hexdigest(JSON.generate(Description.canonical(facts), max_nesting: false))
    end
  end
end
