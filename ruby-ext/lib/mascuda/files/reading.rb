# frozen_string_literal: true

module MasCUDA
  module Files
    # Reads a whole file into one packed column for each Slot that it has, and remembers where each row came from.
    # It touches no simulation.
    class Reading
      COLUMNS = 2**19 # more than any population has

      # `size` is the number of rows.
      attr_reader :request, :size

      def initialize(request, format)
        @request = request
        @size = 0
        @columns = {}
        @headers = {}
        @slots = Hash.new { |known, header| known[header] = request.slot(header) }
        @converters = Hash.new { |known, slot| known[slot] = Converter.new(slot) }
        @lines = "".b
        @notation = Notation.new(request)
        format.read(request) { |sheet| take(sheet) }
        @notation.finish
      end

      # Nil if the file lacks it.
      def [](slot) = @columns[slot]

      def fetch(slot) = @columns.fetch(slot)

      def numbers(slot) = slot.series(fetch(slot)).numbers

      # The file's columns that the model does not have.
      def ignored = @slots.reject { |_, slot| slot }.keys

      # Rows count from 0 here.
      def refuse(reason, row, slot) = request.refuse(reason, **place(row), column: @headers.fetch(slot, slot.name))

      def refuse_header(reason, column = nil) = request.refuse(reason, line: @header_line, column:)

      # "line 7", or "row 6" in a binary file.
      def where(row) = place(row).first.to_a.join(" ")

      private

      def place(row) = @lines.empty? ? { row: row + 1 } : { line: @lines.unpack1("q<", offset: 8 * row) }

      def take(sheet)
        @notation = sheet.notation || @notation
        @header_line = sheet.header_line
        sheet.lines&.pack("q<*", buffer: @lines)
        wanted = match(sheet.columns)
        rows = count_rows(sheet, wanted.values)
        append(wanted, sheet.lines)
        @size += rows
      end

      def match(columns)
        columns.each_with_object({}) do |series, wanted|
          slot = @slots[series.name] or next
          twin = wanted[slot]
          refuse_header("it and the column #{twin.name} both mean #{slot.name}", series.name) if twin
          @headers[slot] = series.name
          wanted[slot] = series
        end
      end

      def count_rows(sheet, columns)
        rows = sheet.lines&.size || columns.first&.size || sheet.columns.sum(&:size)
        odd = columns.find { |series| series.size != rows }
        refuse_header("it has #{odd.size} values, but #{columns.fetch(0).name} has #{rows}", odd.name) if odd
        request.refuse("it has more than #{most_rows} rows", **place(most_rows)) if @size + rows > most_rows
        rows
      end

      def most_rows = request.population.lattice&.cells || Limits::AGENTS.end

      # Of several mistakes, the one in the earliest row is named.
      def append(wanted, lines)
        mistakes = wanted.filter_map { |slot, series| append_column(slot, series, lines) }
        mistakes.min_by { |row, _, _| row }&.then { |row, reason, slot| refuse(reason, @size + row, slot) }
      end

      # Returns the first mistake, or nil. A file's only batch is not copied, as `dup` shares the bytes.
      def append_column(slot, series, lines)
        @columns[slot] ||= nils(slot) if @size.positive?
        packed = @converters[slot].pack(series, @notation, lines) { |row, reason| return [row, reason, slot] }
        @size.zero? ? @columns[slot] = packed.dup : fetch(slot) << packed
        nil
      end

      # For the rows before a column's first, which JSON may leave out.
      def nils(slot)
        nothing = Series.new(slot.name, :values, [nil])
        @converters[slot].pack(nothing, @notation, nil) { |_, reason| refuse(reason, 0, slot) } * @size
      end
    end
  end
end
