# frozen_string_literal: true

module MasCUDA
  module Files
    # Overwrites the fields that a file has, in every cell of a grid or in the environment.
    class GridImport < Import
      private

      def store(engine)
        check_count(engine.count(@index))
        packed = columns(order)
        @reading.refuse_header("it has no field of #{@population.name}") if packed.none?
        check_refs(engine)
        Thread.handle_interrupt(Object => :never) do # steep:ignore UnexpectedBlockGiven
          packed.each_with_index { |column, field| engine.write(@index, field, column) if column }
        end
      end

      def check_count(count)
        return if @reading.size == count

        shape = @population.lattice&.then { |lattice| ", one for each cell of #{lattice.size.join(" by ")}" }
        @reading.request.refuse("#{@population.name} needs #{count} #{count == 1 ? "row" : "rows"}#{shape}, " \
                                "but the file has #{@reading.size}")
      end

      # The row of each cell, or nil if they are in order.
      def order
        places = [@schema.id, *@schema.coordinates].compact.select { |slot| @reading[slot] }
        return if places.all? { |slot| @reading[slot] == @schema.places(slot) }

        cells = places.last == Schema::ID ? bounded(Schema::ID, @reading.size) : cells_at_coordinates
        rows = []
        cells.each_with_index do |cell, row|
          @reading.refuse("this cell is also in #{@reading.where(rows[cell])}", row, places.fetch(0)) if rows[cell]
          rows[cell] = row
        end
        rows
      end

      def cells_at_coordinates
        cells = Array.new(@reading.size, 0)
        @schema.coordinates.zip(@population.lattice&.size.to_a).reverse_each do |slot, side|
          bounded(slot, side.to_i).each_with_index { |along, row| cells[row] = cells[row] * side.to_i + along }
        end
        check_ids(cells) if @reading[Schema::ID]
        cells
      end

      def bounded(slot, limit)
        numbers = @reading.numbers(slot)
        row = numbers.index { |number| number.negative? || number >= limit } or return numbers

        @reading.refuse("#{numbers[row]} is outside the grid's 0..#{limit - 1}", row, slot)
      end

      def check_ids(cells)
        ids = @reading.numbers(Schema::ID)
        row = ids.each_index.find { |index| ids[index] != cells[index] } or return

        @reading.refuse("the cell at these coordinates has the id #{cells[row]}, not #{ids[row]}", row, Schema::ID)
      end
    end
  end
end
