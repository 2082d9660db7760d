# frozen_string_literal: true

module MasCUDA
  module Files
    # How one file writes its numbers: 1234.5, 1234,5, 1,234.5, 1.234,5 or 1 234,5.
    #
    # A number such as 1,234 could be either. It is read as a fraction, and `finish` refuses the file unless its
    # other numbers or its separator bear that out.
    class Notation
      OTHER = { "." => ",", "," => "." }.freeze
      DOUBTFUL = OTHER.keys.to_h { |mark| [mark, /^[^\d.,\n]*+[1-9]\d{0,2}[#{mark}]\d{3}[^\deE.,\n]*+$/] }.freeze
      DECIMAL = DOUBTFUL.to_h { |mark, doubtful| [mark, /^(?!#{doubtful})[^#{mark}\n]*+[#{mark}][^.,\n]*+$/] }.freeze
      PLAIN = /\A(?<sign>[-+]?)(?=[.,]?\d)(?<whole>\d*)(?:(?<mark>[.,])(?<part>\d*))?(?:[eE](?<power>[-+]?\d+))?\z/
      GROUPED = /\A(?<sign>[-+]?)(?<whole>[1-9]\d{0,2}(?<gap>[.,' ])\d{3}(?:\k<gap>\d{3})*)
                 (?:(?!\k<gap>)(?<mark>[.,])(?<part>\d*))?(?<power>)\z/x
      LONGEST = 1100 # every digit of the smallest double

      def initialize(request, separator = ",")
        @request = request
        @decimal = request.options[:decimal]
        known = [nil, *OTHER.keys].include?(@decimal)
        raise DataError, "decimal: is \".\" or \",\", not #{Wording.show(@decimal)}" unless known

        @usual = separator == ";" ? "," : "."
        @seen = {}
        @certain = {}
        @doubts = {}
      end

      # The cells as Ruby writes numbers, if they have nothing but digits, signs, exponents and one kind of mark.
      def simple(cells, joined)
        mark = @decimal || (joined.include?(",") ? "," : ".")
        return unless joined.count("^0-9eE+\n#{mark}-").zero?

        mark == "." ? cells : joined.tr(",", ".").split("\n", -1).then { |plain| plain if plain.size == cells.size }
      end

      # The sign, the digits before and after the mark, and the power of ten; or nil if this is no number.
      def parts(text)
        return if text.bytesize > LONGEST

        found = PLAIN.match(text)
        found = grouped(text) unless found && decimal?(found[:mark])
        [found[:sign].to_s, found[:whole].to_s.delete("^0-9"), found[:part].to_s, found[:power].to_i] if found
      end

      # Notes what a column of numbers says about the marks.
      def observe(column, joined, lines)
        return if @decimal

        OTHER.each_key do |mark|
          next unless joined.include?(mark)

          @seen[mark] = true
          @certain[mark] ||= DECIMAL.fetch(mark).match?(joined)
          @doubts[mark] ||= (doubt(column, lines, DOUBTFUL.fetch(mark)) if DOUBTFUL.fetch(mark).match?(joined))
        end
      end

      # For a value that was refused: the option that would read its mark as one of thousands, if there is one.
      def advice(text)
        mark = GROUPED.match(text)&.then { |found| found[:gap] unless found[:mark] }
        return unless mark && OTHER.key?(mark) && decimal?(mark)

        "if #{mark.inspect} marks thousands, import with decimal: #{OTHER[mark].inspect}"
      end

      def finish
        @doubts.compact.each do |mark, (text, line, column)|
          other = OTHER.fetch(mark)
          next if @certain[mark] ? !@certain[other] : mark == @usual && !@seen[other]

          @request.refuse("#{Wording.show(text)} is ambiguous, as #{mark.inspect} may mark decimals or thousands; " \
                          'import with decimal: "." or decimal: ","', line:, column:)
        end
      end

      private

      def decimal?(mark) = mark.nil? || @decimal.nil? || mark == @decimal

      def grouped(text)
        found = GROUPED.match(text)
        found if found && found[:gap] != @decimal && decimal?(found[:mark])
      end

      def doubt(column, lines, pattern)
        row = column.data.index { |cell| pattern.match?(cell) }
        [Vocabulary.decode(column.data[row]), lines&.at(row), column.name]
      end
    end
  end
end
