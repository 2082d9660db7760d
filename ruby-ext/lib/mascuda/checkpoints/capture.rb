# frozen_string_literal: true

module MasCUDA
  module Checkpoints
    # Copies all that a run depends on out of an engine.
    class Capture
      def initialize(blueprint, engine)
        @blueprint = blueprint
        @engine = engine
      end

      # Raises what has spoiled the simulation, as its fields may then hold anything.
      def to_h(params)
        @engine.check
        { run:, params: params.map { |name, value| values(name, [value]) },
          populations: @blueprint.populations.map { |entry| population(entry) }, metrics: }
      end

      private

      def run = Schema.run(@blueprint).merge(step: @engine.steps, stopped: Schema.flag(@engine.stopped?))

      def values(name, list) = { name: Schema.text(name), cells: Native::Checkpoint.pack(list) }

      # A first step that was interrupted may have left a row, which the next attempt takes again.
      def metrics
        @blueprint.metrics.each_with_index.map do |metric, index|
          values(metric.name, @engine.steps.zero? ? [] : @engine.recorded(index, 0))
        end
      end

      def population(entry)
        index = entry.index
        fields = entry.fields.each_with_index.map do |field, place|
          Schema.field(field, @blueprint).merge(column: @engine.read(index, place))
        end
        Schema.population(entry).merge(count: @engine.count(index), fields:,
                                       next_id: entry.kind == :network ? 0 : @engine.next_id(index),
                                       ids: entry.kind == :agents ? @engine.ids(index) : "")
      end
    end
  end
end
