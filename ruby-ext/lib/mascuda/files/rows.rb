# frozen_string_literal: true

require "strscan"

module MasCUDA
  module Files
    # Cuts blocks of delimited text into rows of cells, as RFC 4180 has it. Spaces may surround a quoted cell, and a
    # quote inside an unquoted one is an ordinary character.
    class Rows
      OPENING = / *"/
      QUOTED = / *"((?>[^"]+|"")*+)" */

      def initialize(request, separator)
        @request = request
        @separator = separator
        mark = Regexp.escape(separator)
        @bare = /[^#{mark}\n]*/
        @needless_quotes = /\A(?>(?:"[^"#{mark}\n]*+"|[^"#{mark}\n]*+)[#{mark}\n])*+\z/
        @blank_row = /^[#{mark} \t]*+\n/
        @unfinished = nil
      end

      # The cells of a block, row after row, if each line is a row of `width` plain cells. This is the quick way.
      def regular(block, width)
        return if @unfinished || (block.include?('"') && !@needless_quotes.match?(block))

        text = block.delete('"')
        return if @blank_row.match?(text)

        skeleton = text.delete("^#{@separator}\n")
        return unless skeleton.bytesize == width * text.count("\n")
        return unless skeleton == "#{@separator * (width - 1)}\n" * (skeleton.bytesize / width)

        text.tr("\n", @separator).split(@separator, -1).tap(&:pop)
      end

      # Yields the cells and first line of each row that is not blank. An open quote goes on in the next block.
      def each(block, line)
        text, line = @unfinished&.then { |start, first| [start << block, first] } || [block, line]
        @unfinished = nil
        scanner = StringScanner.new(text)
        until scanner.eos?
          line += scanner.skip(/\n+/).to_i
          start = scanner.pos
          cells = scanner.eos? ? [] : row(scanner, line)
          return keep(text.byteslice(start..).to_s, line) unless cells

          yield cells, line unless cells.all? { |cell| cell.strip.empty? }
          line += text.byteslice(start...scanner.pos).to_s.count("\n")
        end
      end

      def finish
        _, line = @unfinished
        @request.refuse("a quote opens in this row and never closes", line:) if line
      end

      private

      def keep(text, line)
        @unfinished = [text, line]
        finish if text.bytesize > TextFile::LINE_BYTES
      end

      def row(scanner, line)
        plain = scanner.scan(/[^"\n]*+\n/)
        return plain.chop.split(@separator, -1) if plain

        cells = []
        while (found = cell(scanner))
          cells << found
          ending = scanner.get_byte
          return cells if ending == "\n"
          next if ending == @separator

          column = cells.size.to_s
          @request.refuse('text follows the closing quote; write a quote inside quotes as ""', line:, column:)
        end
      end

      def cell(scanner)
        return scanner.scan(@bare) unless scanner.match?(OPENING)

        scanner[1].to_s.gsub('""', '"') if scanner.skip(QUOTED)
      end
    end
  end
end
