# frozen_string_literal: true

module MasCUDA
  module Files
    # Appends a file's agents. They keep its ids if the population has never given out any of them.
    class AgentImport < Import
      # The block gives the first field, packed or nil, of agents with these ids, for a file that lacks it.
      def initialize(session, population, layouts, &first_column)
        super(session, population, layouts)
        @first_column = first_column
      end

      private

      # Returns the ids, in the order of the rows.
      def store(engine)
        given, order = file_ids
        kept = given.any? && given.fetch(order&.first || 0) >= engine.next_id(@index)
        kept ? add_with_ids(engine, given, order) : add_renumbered(engine, given)
      end

      def add_with_ids(engine, ids, order)
        packed = columns(order) { |slot| confined(slot) }
        add(engine, packed, order ? ids.sort : ids, arranged(Schema::ID, order), own: ids)
        ids
      end

      def add_renumbered(engine, given)
        first = engine.next_id(@index)
        ids = Range.new(first, first + @reading.size, true).to_a
        note_renumbering(given, ids) if given.any?
        packed = columns { |slot| confined(slot) || renumbered(slot, given, ids, engine) }
        add(engine, packed, ids, nil, own: given.empty? ? ids : given)
        ids
      end

      def add(engine, packed, ids, packed_ids, own:)
        packed[0] ||= @first_column.call(engine, ids) unless packed.empty?
        insert(engine, packed, packed_ids) { check_refs(engine, own:, required:) }
      end

      def required = @population.grid ? 1 : 0

      # Also gives the rows in order of their ids, unless that is their order.
      def file_ids
        slot = Schema::ID
        packed = @reading[slot] or return [[], nil]

        ids = @reading.numbers(slot)
        if slot.highest(packed) > Limits::IDS.end
          row = ids.index { |id| !Limits::IDS.cover?(id) }.to_i
          @reading.refuse("an id is in #{Limits::IDS}, and #{ids[row]} is not", row, slot)
        end
        [ids, (order_of(ids) unless Native::Packed.ascending?(packed))]
      end

      def order_of(ids)
        order = ids.each_index.sort_by { |row| ids[row] }
        return order if Native::Packed.ascending?(arranged(Schema::ID, order))

        find_repeat(ids) { |row, other| @reading.refuse("the id #{ids[row]} is also in #{other}", row, Schema::ID) }
        order
      end

      def note_renumbering(given, ids)
        @warnings << "#{@population.name} has already used the id #{given.min}, so the file's agents got the new ids " \
                     "#{ids.first}..#{ids.last}"
      end

      # A ref to an id in the file follows that agent. Any other must be to one that is there already.
      def renumbered(slot, given, ids, engine)
        return unless given.any? && slot.type == :ref && @schema.field_of(slot).target == @index

        check_refs(engine, own: given, required:) unless @new_ids
        new_ids = @new_ids ||= given.zip(ids).to_h
        slot.pack(@reading.numbers(slot).map { |id| new_ids.fetch(id, id) })
      end

      # Nil unless this is a coordinate, and some are outside. As bits, negative numbers and NaN are above every size.
      def confined(slot)
        space = @population.space or return
        axis = @schema.fields.fetch(0).index(slot) or return
        size = space.size.fetch(axis)
        return if slot.highest(@reading.fetch(slot)) < slot.highest(slot.pack([size]))

        numbers = @reading.numbers(slot)
        row = numbers.index { |number| !number.finite? }
        @reading.refuse("a position is finite, and #{numbers[row]} is not", row, slot) if row
        note_outside(slot, numbers, size, space.wrap.fetch(axis))
        placement = Placement.new(@session.blueprint, @population, space)
        slot.pack(numbers.map { |number| placement.along(axis, number) })
      end

      def note_outside(slot, numbers, size, wraps)
        row = numbers.index { |number| number.negative? || number > size } or return

        @warnings << "#{wraps ? "wrapped" : "clamped"} the values of #{slot.name} that are outside 0...#{size}; " \
                     "the first is in #{@reading.where(row)}"
      end
    end
  end
end
