# frozen_string_literal: true

require "json"

module MasCUDA
  module Files
    # JSON Lines: an object for each row. JSON has no NaN or infinity, so they are the strings "NaN", "Infinity"
    # and "-Infinity". On reading, a vector or an array may also be nested: {"pos": [1, 2]}.
    module JsonLines
      def self.options = []

      def self.read(request, &) = Reader.new(request).each_sheet(&)

      def self.writer(io) = Writer.new(io)

      # A key that a row leaves out is nil there.
      class Reader
        # The parser would turn such a number into infinity.
        HUGE = /\d[eE]\+?0*[3-9]\d\d|\d[eE]\+?\d{4}|\d{300}/

        def initialize(request)
          @request = request
          @slots = {}
          @parts = {}
        end

        def each_sheet
          yield Sheet.new([], lines: [])
          TextFile.new(@request).each_block do |block, first|
            texts = block.split("\n")
            lines = texts.each_index.reject { |index| texts[index].strip.empty? }.map { |index| first + index }
            yield sheet(lines.map { |line| parse(texts[line - first], line) }, lines)
          end
        end

        private

        def parse(text, line)
          options = HUGE.match?(text) ? { allow_nan: true, decimal_class: String } : { allow_nan: true }
          row = JSON.parse(Vocabulary.decode(text), options)
          refuse_kind(row, line) unless row.is_a?(Hash)
          row.any? { |_, value| value.is_a?(Array) || value.is_a?(Hash) } ? flatten(row, line) : row
        rescue JSON::ParserError
          @request.refuse("this is not one valid JSON object: #{Wording.show(Vocabulary.decode(text))}", line:)
        end

        def refuse_kind(value, line)
          @request.refuse("each line holds one JSON object, but this is #{Wording.kind(value)}", line:)
        end

        def flatten(row, line)
          pairs = row.flat_map { |key, value| leaves(key, value) }
          twice, = pairs.map(&:first).tally.find { |_, count| count > 1 }
          twice ? @request.refuse("it is given twice", line:, column: twice) : pairs.to_h
        end

        # What the model has no use for stays nested, so that the warning names it once.
        def leaves(key, value)
          return [[key, value]] unless value.is_a?(Array) || value.is_a?(Hash)

          vector = slot("#{key}_x")
          return [[key, value]] unless vector || slot("#{key}_0") || slot("#{key}_0_x")

          parts = value.is_a?(Hash) ? value.to_a : value.each_with_index.map { |item, index| [index, item] }
          parts.flat_map do |part, item|
            leaves("#{key}_#{(Series::AXES[part] if vector && part.is_a?(Integer)) || part}", item)
          end
        end

        def slot(key) = @parts.fetch(key) { @parts[key] = @request.slot(key) }

        # Only the first key for a Slot gets values; a second is refused.
        def sheet(rows, lines)
          fresh = rows.flat_map(&:keys).uniq.reject { |key| @slots.key?(key) }
          fresh.each { |key| @slots[key] = @request.slot(key) }
          @request.refuse("it has more than #{Reading::COLUMNS} keys") if @slots.size > Reading::COLUMNS
          filled = {}
          columns = (@slots.compact.keys | fresh).map do |key|
            wanted = @slots[key] && (filled[@slots[key]] ||= key) == key
            Series.new(Vocabulary.decode(key), :values, wanted ? rows.map { |row| row[key] } : [])
          end
          Sheet.new(columns, lines:)
        end
      end

      # Puts cells that are already JSON into one template.
      class Writer
        def initialize(io)
          @io = io
        end

        def append(columns)
          template = "{#{columns.map { |series| "#{cell(series.name).gsub("%", "%%")}:%s" }.join(",")}}\n"
          Cells.each_batch(columns, ->(value) { cell(value) }) do |rows|
            @io.write(rows.map { |row| template % row }.join)
          end
        end

        def finish = nil

        private

        def cell(value)
          case value
          when nil then "null"
          when true, false, Integer then value.to_s
          when Float then value.finite? ? value.to_s : "\"#{value}\""
          else JSON.generate(Quotation.readable(value.to_s))
          end
        end
      end
    end
  end
end
