# frozen_string_literal: true

module MasCUDA
  module Files
    # What a reader may know about an import.
    class Request
      # `path` names a regular file that can be read. `slots` are the columns that the model can take, `options` the
      # keywords of `import`, and `population` the Blueprint's, which has the `lattice` of a grid.
      attr_reader :path, :slots, :options, :population

      def initialize(path, population, slots, options)
        @path = path
        @population = population
        @slots = slots
        @options = options
        @names = Vocabulary.new(slots.to_h { |slot| [slot.name, slot] })
      end

      # The Slot that a header means, in any letter case or spacing, or nil.
      def slot(header) = @names[header]

      # Raises a DataError that says where: "in.csv:12: column pos_x: ...". Rows and lines count from 1.
      def refuse(reason, line: nil, row: nil, column: nil)
        place = [[Quotation.readable(path), line].compact.join(":"), row && "row #{row}", column && "column #{column}"]
        raise DataError.in_file([*place.compact, reason].join(": "), file: path, line:, column:), cause: nil
      end
    end
  end
end
