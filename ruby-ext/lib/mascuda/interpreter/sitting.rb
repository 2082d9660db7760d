# frozen_string_literal: true

module MasCUDA
  module Interpreter
    # Shows a World's members to the runtime's painter, in the form that Native.paint takes.
    class Sitting
      def initialize(setting, blueprint)
        @double = blueprint.precision == :double
        @directive = "#{Reals.directive(blueprint.precision)}*"
        @placings = blueprint.placings.map do |placing|
          kind = setting.species.fetch(placing.population)
          [placing.stream, kind.agent_class.adopt(placing.block), Blame.new("draw_at", placing.block, population: kind.name)]
        end
      end

      def subject(world, layer)
        kind = world.species.fetch(layer.population.index)
        place = layer.place == :placing ? placed(world, kind, layer.index) : column(world, kind, (layer.index unless layer.place == :rank))
        [world.table(kind).count, @double, aligned(world.table(kind).ids.pack("q<*")), *place,
         *column(world, kind, layer.coloring.field)]
      end

      private

      # A short String lies inside its object, where it need not be aligned.
      def aligned(packed) = String.new(packed, capacity: [packed.bytesize, 1024].max)

      def column(world, kind, index)
        return [nil, 0] unless index

        storage = kind.storages.fetch(index)
        values = world.table(kind).columns.fetch(index)
        targets = storage.field.target&.then { |target| world.tables.fetch(target) }
        packed = targets ? values.map { |id| (id && targets.rank(id))&.succ || 0 }.pack("l<*") : storage.pack(values)
        [aligned(packed), Checkpoints::Schema::ELEMENTS.index(storage.field.element)]
      end

      def placed(world, kind, index)
        places = places_of(world, kind, index)
        axes = places.compact.first&.size || 1
        [aligned(places.flat_map { |place| place || [Float::NAN] * axes }.pack(@directive)), Checkpoints::Schema::ELEMENTS.index(:float).to_i + axes - 1]
      end

      def places_of(world, kind, index)
        stream, body, blame = @placings.fetch(index)
        axes = []
        world.table(kind).ids.zip(world.agents(kind)).map do |id, agent|
          world.setting.turn = Turn.new(world.draws_for(stream, id))
          blame.watch(step: world.step, id:) { coordinates(body.bind_call(agent), axes) }
        end
      end

      def coordinates(place, axes)
        return if place.nil?
        raise TypeError, "#{Wording.kind(place)} is no place to draw at" unless place.is_a?(Vector) || place.is_a?(Numeric)

        found = place.is_a?(Vector) ? place.to_a : [place.to_f]
        axes << found.size if axes.empty?
        axes == [found.size] ? found : raise(TypeError, "these places do not all have the same number of axes")
      end
    end
  end
end
