# frozen_string_literal: true

module MasCUDA
  module Files
    # Finds the header of delimited text, and with it the separator: the line near the top that names most columns.
    class Header
      SEPARATORS = [",", ";", "\t", "|"].freeze
      LINES = 100

      # `skipped` is how many lines are above it.
      attr_reader :separator, :skipped

      # `usual` is the separator that the file's name suggests.
      def initialize(request, block, usual)
        @request = request
        lines = block.split("\n", LINES + 1).first(LINES)
        usual = ";" if usual == "," && request.options[:decimal] == ","
        candidates = lines.each_with_index.flat_map do |line, index|
          marks = [usual] | SEPARATORS.select { |mark| line.include?(mark) }
          marks.map { |mark| candidate(line, index, mark) }
        end
        best = candidates.max_by { |named, filled, index, mark| [named, filled, -index, mark == usual ? 1 : 0] }
        named, _, @skipped, @separator = best || refuse(lines)
        refuse(lines) if named.zero?
      end

      # NumPy puts "# " before a header.
      def self.name_in(cell) = Vocabulary.decode(cell).delete_prefix("#").strip

      private

      # How many of the model's columns the line names, how many cells it fills, its index and the separator.
      def candidate(line, index, separator)
        cells = line.split(separator, Reading::COLUMNS)
        named = cells.grep_v(/\A[ "]*[-+\d]/).uniq.filter_map { |cell| @request.slot(Header.name_in(cell.delete('"'))) }
        [named.uniq.size, cells.count { |cell| !cell.empty? }, index, separator]
      end

      def refuse(lines)
        line = lines.index { |text| !text.strip.empty? }
        found = line ? "the first line is #{Wording.show(Vocabulary.decode(lines.fetch(line)))}" : "the file is empty"
        @request.refuse("found no header that names a column of #{@request.population.name} " \
                        "(#{Wording.list(@request.slots, 12, &:name)}); #{found}", line: line.to_i + 1)
      end
    end
  end
end
