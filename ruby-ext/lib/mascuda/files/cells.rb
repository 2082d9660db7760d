# frozen_string_literal: true

module MasCUDA
  module Files
    # The text of values, for formats of text.
    module Cells
      # A spreadsheet would run a cell that starts so. The apostrophe is there so that `guard` can be undone.
      FORMULA = /\A(?:[[:space:]]*[=+\-@]|['\t\r])/
      # Values in a batch that is turned into text at one time.
      BATCH = 2**16

      class << self
        def guard(text) = FORMULA.match?(text) ? "'#{text}" : text

        # Yields the rows of some columns, batch after batch. `style` gives the text of one Ruby value.
        def each_batch(columns, style)
          rows = [BATCH / [columns.size, 1].max, 1].max
          0.step(columns.first&.size.to_i - 1, rows) do |first|
            yield columns.map { |series| of(series.slice(first, rows), style) }.transpose
          end
        end

        private

        def of(series, style)
          case series.type
          when :byte, :int, :long then series.numbers.map(&:to_s)
          when :single then singles(series.numbers, style)
          when :enum then series.symbols.map(&style).then { |words| series.numbers.map { |code| words[code] } }
          else series.to_a.map(&style)
          end
        end

        # As few digits as give the same single again: 0.1, not 0.10000000149011612.
        def singles(numbers, style)
          texts = Array.new(numbers.size)
          open = numbers.each_index.select { |row| numbers[row].finite? }
          %w[%.7g %.8g %.9g].each { |form| open = shorten(numbers, open, form, texts) }
          texts.each_with_index.map do |text, row|
            next style.call(numbers[row]) unless text

            text.include?(".") || text.include?("e") ? text : text << ".0"
          end
        end

        # Returns the rows for which this form is too short.
        def shorten(numbers, rows, form, texts)
          tried = rows.map { |row| format(form, numbers[row]) }
          again = tried.map(&:to_f).pack("e*").unpack("e*")
          rows.reject.with_index { |row, index| texts[row] = tried[index] if again[index] == numbers[row] }
        end
      end
    end
  end
end
