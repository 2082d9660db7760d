# frozen_string_literal: true

module MasCUDA
  module Checkpoints
    # How a model's populations and fields differ from those that were saved. Their order does not matter.
    class Changes
      def initialize(saved, blueprint)
        @saved = saved
        @blueprint = blueprint
      end

      # ["boids[:age] is new", "boids[:vel] was :vec2 and is now :vec3"]
      def to_a
        declared = @blueprint.populations.map { |population| Schema.population(population) }
        changes = compare(@saved, declared, Schema.method(:show_population), &:itself)
        changes + @blueprint.populations.flat_map { |population| field_changes(population) }
      end

      private

      def field_changes(population)
        name = Schema.text(population.name)
        saved = @saved.find { |entry| entry[:name] == name } or return []
        declared = population.fields.map { |field| Schema.field(field, @blueprint) }
        compare(saved[:fields], declared, Schema.method(:show_field)) { |field| "#{name}[:#{field}]" }
      end

      # The block makes a label of a name.
      def compare(saved, declared, show)
        before = saved.to_h { |entry| [entry[:name], entry] }
        changes = declared.filter_map do |now|
          old = before.delete(now[:name])
          next "#{yield now[:name]} is new" unless old

          "#{yield now[:name]} was #{show.call(old)} and is now #{show.call(now)}" unless now <= old
        end
        changes + before.keys.map { |name| "#{yield name} is gone" }
      end
    end
  end
end
