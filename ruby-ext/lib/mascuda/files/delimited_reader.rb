# frozen_string_literal: true

module MasCUDA
  module Files
    # Reads CSV and its kin into Sheets of text.
    class DelimitedReader
      def initialize(request, separator)
        @request = request
        @separator = separator
        @names = []
      end

      def each_sheet
        TextFile.new(@request).each_block do |block, line|
          block, line = start(block) if line == 1
          cells = @rows.regular(block, @names.size) if @names.any?
          found = cells ? regular_sheet(cells, line) : irregular_sheet(block, line)
          yield found if @names.any?
        end
        start("") unless @rows
        @rows.finish
      end

      private

      # Returns the block from its header on.
      def start(block)
        header = Header.new(@request, block, @separator)
        @rows = Rows.new(@request, header.separator)
        @notation = Notation.new(@request, header.separator)
        [block.split("\n", header.skipped + 1).last.to_s, header.skipped + 1]
      end

      def regular_sheet(cells, line)
        lines = Array.new(cells.size / @names.size) { |row| line + row }
        sheet(lines) { |index| cells[(index..).step(@names.size)] } # steep:ignore UnresolvedOverloading
      end

      def irregular_sheet(block, first)
        rows = []
        lines = []
        @rows.each(block, first) do |cells, line|
          next name_columns(cells, line) if @names.empty?

          check_width(cells, line) if cells.size != @names.size
          rows << cells
          lines << line
        end
        sheet(lines) { |index| rows.map { |cells| cells[index] } }
      end

      def sheet(lines)
        columns = @names.each_with_index.map do |name, index|
          Series.new(name, :text, @wanted[index] ? yield(index) : [])
        end
        Sheet.new(columns, lines:, notation: @notation, header_line: @header_line)
      end

      # Separators at the header's end make no columns.
      def name_columns(cells, line)
        @request.refuse("it has more than #{Reading::COLUMNS} columns", line:) if cells.size > Reading::COLUMNS
        @names = cells.map { |cell| Header.name_in(cell) }
        @names.pop while @names.last&.empty?
        @wanted = @names.map { |name| @request.slot(name) }
        @header_line = line
      end

      def check_width(cells, line)
        missing = @names[cells.size]
        return if missing.nil? && cells.drop(@names.size).all? { |cell| cell.strip.empty? }

        reason = "the header has #{@names.size} columns, but this row has #{cells.size}"
        reason += "; #{advice(cells, line)}" unless missing
        @request.refuse(reason, line:, column: missing || (@names.size + 1).to_s)
      end

      # R's write.table starts each row with a name, for which the header has no cell.
      def advice(cells, line)
        row_names = line - 1 == @header_line && cells.size == @names.size + 1
        "quote a cell that holds the separator#{", or write from R with row.names = FALSE" if row_names}"
      end
    end
  end
end
