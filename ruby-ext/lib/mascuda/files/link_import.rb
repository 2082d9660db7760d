# frozen_string_literal: true

module MasCUDA
  module Files
    # Appends a file's links to a network.
    class LinkImport < Import
      private

      def store(engine)
        ends = @schema.fields.first(2).flatten
        missing = ends.find { |slot| !@reading[slot] } if @reading.size.positive?
        @reading.refuse_header("it is missing, and a link needs both ends", missing.name) if missing
        insert(engine, columns) do
          check_refs(engine, required: 2)
          check_pairs(engine, ends)
        end
      end

      def check_pairs(engine, ends)
        last = ends.fetch(1)
        given = pairs(@reading.numbers(ends.fetch(0)), @reading.numbers(last))
        taken = pairs(stored(engine, 0), stored(engine, 1)).tally
        given.each_with_index do |pair, row|
          @reading.refuse("the agent #{pair.first} cannot link to itself", row, last) if pair.first == pair.last
          @reading.refuse("#{describe(pair)} exists already", row, last) if taken.key?(pair)
        end
        find_repeat(given) { |row, other| @reading.refuse("#{describe(given[row])} is also in #{other}", row, last) }
      end

      def stored(engine, field) = Native::Packed.integers(engine.read(@index, field))

      def pairs(from, to) = [from, to].transpose.then { |all| @population.directed? ? all : all.map(&:sort) }

      def describe(pair)
        "the link #{@population.directed? ? "from #{pair.join(" to ")}" : "between #{pair.join(" and ")}"}"
      end
    end
  end
end
