# frozen_string_literal: true

module MasCUDA
  module Files
    # CSV and TSV. Files are written as RFC 4180 has it, in UTF-8 and with "\n".
    class Delimited
      def initialize(separator)
        @separator = separator
      end

      def options = [:decimal]

      def read(request, &) = DelimitedReader.new(request, @separator).each_sheet(&)

      def writer(io) = Writer.new(io, @separator)

      # Writes the header with the first batch.
      class Writer
        def initialize(io, separator)
          @io = io
          @separator = separator
          @started = false
        end

        def append(columns)
          write([columns.map { |series| cell(series.name) }]) unless @started
          @started = true
          Cells.each_batch(columns, ->(value) { cell(value) }) { |rows| write(rows) }
        end

        def finish = nil

        private

        # A row of one empty cell must not look like a blank line.
        def write(rows) = @io.write(rows.map { |cells| cells == [""] ? '""' : cells.join(@separator) }.join("\n"), "\n")

        # Any separator is quoted, as a spreadsheet may be set to cut at another than ours.
        def cell(value)
          return value.to_s unless value.is_a?(String) || value.is_a?(Symbol)

          text = Cells.guard(Quotation.readable(value.to_s))
          text.empty? || text.match?(/[",;\t\r\n]|\A | \z/) ? "\"#{text.gsub('"', '""')}\"" : text
        end
      end
    end
  end
end
