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
          [usual, *SEPARATORS.select do |mark|
            line.include?(mark)
          end].uniq.map { |mark| [score(line, mark), index, mark] }
        end
        best, @skipped, @separator = candidates.max_by { |score, index, mark| [*score, -index, mark == usual ? 1 : 0] }
        refuse(lines) unless best&.first&.positive?
      end

      # NumPy puts "# " before a header.
      def self.name_in(cell) = Vocabulary.decode(cell).delete_prefix("#").strip

      private

      def score(line, separator)
        cells = line.split(separator, Reading::COLUMNS)
        named = cells.grep_v(/\A[ "]*[-+\d]/).uniq.filter_map { |cell| @request.slot(Header.name_in(cell.delete('"'))) }
        [named.uniq.size, cells.count { |cell| !cell.empty? }]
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
