# frozen_string_literal: true

module MasCUDA
  module Files
    # The flat columns of a population: its id, a cell's coordinates, and the Slots of each field.
    class Schema
      ID = Slot.new("id", :long)

      # `id` is nil for links and the environment.
      attr_reader :id, :coordinates, :fields

      def initialize(population, layouts)
        @population = population
        @layouts = layouts
        @fields = layouts.map { |layout| Slot.of(layout) }
        @id = (ID if %i[agents grid].include?(population.kind))
        axes = Series::AXES.first(population.lattice&.axes || 0)
        @coordinates = axes.intersect?(fields.flatten.map(&:name)) ? [] : axes.map { |axis| Slot.new(axis, :int) }
        Files.check_names(slots.map(&:name))
      end

      def slots = [id, *coordinates, *fields.flatten].compact

      def field_of(slot) = @layouts.fetch(fields.index { |slots| slots.include?(slot) }.to_i).field

      # The id or one coordinate of every cell, packed.
      def places(slot)
        sides = @population.lattice&.size || []
        axis = coordinates.index(slot) or return slot.pack((0...sides.inject(1, :*)).to_a)

        run = sides.first(axis).inject(1, :*)
        Array.new(sides.fetch(axis)) { |along| slot.pack([along]) * run }.join * sides.drop(axis + 1).inject(1, :*)
      end

      # The Series for these Symbols, or for all.
      def read(engine, names)
        known = [id, *coordinates].compact.map { |slot| slot.name.to_sym } + @population.fields.map(&:name)
        (names || known).flat_map do |name|
          next read_one(engine, name) if known.include?(name)

          raise DataError, "#{@population.name} has no field #{Wording.show(name)}; #{Wording.choices(name, known)}"
        end
      end

      private

      def read_one(engine, name)
        index = @population.fields.index { |field| field.name == name }
        return Slot.split(fields.fetch(index), engine.read(@population.index, index)) if index
        return [ID.series(engine.ids(@population.index))] if name == :id

        coordinates.select { |slot| slot.name == name.to_s }.map { |slot| slot.series(places(slot)) }
      end
    end
  end
end
