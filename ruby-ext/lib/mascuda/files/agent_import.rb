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
        packed = @reading[Schema::ID]
        return add_renumbered(engine, []) if packed.nil? || packed.empty?

        check_ids(packed)
        order = (order_of(file_ids) unless Native::Packed.ascending?(packed))
        sorted = arranged(Schema::ID, order)
        unused = Integer(sorted.unpack1("q<")) >= engine.next_id(@index)
        unused ? add_with_ids(engine, sorted, order) : add_renumbered(engine, file_ids)
      end

      # The Array of ids is made last, as every garbage collection would go through it.
      def add_with_ids(engine, sorted, order)
        packed = columns(order) { |slot| confined(slot) }
        place(engine, packed) { Native::Packed.integers(sorted) }
        insert(engine, packed, sorted) { check_refs(engine, own: file_ids, required:) }
        file_ids
      end

      def add_renumbered(engine, given)
        first = engine.next_id(@index)
        ids = Range.new(first, first + @reading.size, true)
        note_renumbering(given, ids) if given.any?
        packed = columns { |slot| confined(slot) || renumbered(slot, given, ids, engine) }
        place(engine, packed) { ids.to_a }
        insert(engine, packed) { check_refs(engine, own: given.empty? ? ids.to_a : given, required:) }
        ids.to_a
      end

      # The block gives the new agents' ids.
      def place(engine, packed)
        packed[0] ||= @first_column.call(engine, yield) unless packed.empty?
      end

      def required = @population.grid ? 1 : 0

      def file_ids = @reading.numbers(Schema::ID)

      def check_ids(packed)
        return if Schema::ID.highest(packed) <= Limits::IDS.end

        ids = file_ids
        row = ids.index { |id| !Limits::IDS.cover?(id) }.to_i
        @reading.refuse("an id is in #{Limits::IDS}, and #{ids[row]} is not", row, Schema::ID)
      end

      # The rows in order of their ids.
      def order_of(ids)
        order = ids.each_index.sort_by { |row| ids[row] }
        return order if Native::Packed.ascending?(arranged(Schema::ID, order))

        find_repeat(ids) { |row, other| @reading.refuse("the id #{ids[row]} is also in #{other}", row, Schema::ID) }
        order
      end

      def note_renumbering(given, ids)
        @warnings << "#{@population.name} has already used the id #{given.min}, so the file's agents got the new ids " \
                     "#{ids.begin}..#{ids.end - 1}"
      end

      # A ref to an id in the file follows that agent. Any other must be to one that is there already.
      def renumbered(slot, given, ids, engine)
        return unless given.any? && slot.type == :ref && @schema.field_of(slot).target == @index

        check_refs(engine, own: given, required:) unless @new_ids
        new_ids = @new_ids ||= given.zip(ids.to_a).to_h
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
