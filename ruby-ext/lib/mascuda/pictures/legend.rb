# frozen_string_literal: true

module MasCUDA
  module Pictures
    # A frame's legend and caption as a strip of pixels. Its pieces flow from line to line, as words do.
    class Legend
      PADDING = 8
      LINE = Lettering::HEIGHT + 6
      MOST_LINES = 8
      RAMP_PIXELS = 96
      SWATCH_PIXELS = 12
      LONGEST_TEXT = 40

      def self.height(lines) = lines.zero? ? 0 : lines * LINE + PADDING

      # `lines` is how many it has, or nil for as many as it needs.
      def initialize(frame, lines = nil)
        @width = frame.width
        flowed = flow(frame.legend.flat_map { |entry| pieces(entry) } << text(frame.caption))
        @lines = Array.new(lines || [flowed.size, MOST_LINES].min) { |index| flowed[index] || blank(0) }
      end

      def lines = @lines.size

      def pixels
        spacing = fill(Colors::BACKGROUND, @width * (LINE - Lettering::HEIGHT))
        body = @lines.flat_map { |line| [spacing, *join([blank(PADDING), line, blank(@width)]).map { cut(_1) }] }
        body.join + fill(Colors::BACKGROUND, @width * PADDING)
      end

      private

      # A piece is the rows of its pixels.
      def pieces(entry)
        colors = entry[:colors].map { |css| css.delete("#").to_i(16) }
        title = text("#{entry[:title]} ")
        parts = if entry[:kind] == :ramp then [ramp(colors, entry[:labels])]
                else entry[:labels].zip(colors).map { |label, color| swatch(color.to_i, label) }
                end
        first, *rest = parts
        [join([title, *([first] if first)]), *rest].then { |all| [*all[...-1], join([all.fetch(-1), blank(24)])] }
      end

      def swatch(color, label) = join([bar(fill(color, SWATCH_PIXELS)), blank(4), text("#{label} ")])

      # The bar is broken at each label.
      def ramp(colors, labels)
        parts = labels.size - 1
        each = RAMP_PIXELS / parts
        bars = Array.new(parts) do |part|
          bar(Array.new(each) { |x| fill(between(colors, (part + x.fdiv(each - 1)) / parts), 1) }.join)
        end
        join(labels.map { |label| join([blank(3), text(label), blank(3)]) }.zip(bars).flatten(1).compact)
      end

      def between(colors, share)
        place, rest = (share * (colors.size - 1)).divmod(1)
        Colors.mix(colors.fetch(place), colors[place + 1] || colors.fetch(place), rest.to_f)
      end

      def bar(row)
        edge = [fill(Colors::BACKGROUND, row.bytesize / 3)] * 2
        edge + [row] * (Lettering::HEIGHT - 4) + edge
      end

      def text(words) = Lettering.rows(words[0, LONGEST_TEXT].to_s)

      def blank(pixels) = [fill(Colors::BACKGROUND, pixels)] * Lettering::HEIGHT

      def fill(color, pixels) = Colors.split(color).pack("C*") * pixels

      def join(pieces) = pieces.transpose.map { |row| row.join.b }

      def cut(row) = row.byteslice(0, 3 * @width).to_s

      def flow(pieces)
        pieces.each_with_object([]) do |piece, lines|
          longer = lines.last && join([lines.last, piece])
          next lines << piece unless longer && longer.fetch(0).bytesize / 3 <= @width - 2 * PADDING

          lines[-1] = longer
        end
      end
    end
  end
end
