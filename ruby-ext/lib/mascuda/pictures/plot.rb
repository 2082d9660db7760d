# frozen_string_literal: true

module MasCUDA
  module Pictures
    # Recorded metrics as SVG: a panel for each, over the steps. A vector or array has a line for each element.
    class Plot
      WIDTH = 720
      PANEL = 170
      LEFT = 80
      RIGHT = WIDTH - 24
      TOP = 28
      BOTTOM = PANEL - 26
      MOST_LINES = 8
      PEN = %(stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round")
      # Okabe and Ito's that show on white.
      INKS = %w[#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #000000 #999999].freeze

      # `columns` is what `metrics.to_h` gives.
      def initialize(columns)
        @steps = columns.fetch(:step)
        @series = columns.except(:step)
        raise ModelError, "this model has no metric to plot" if @series.empty?

        @time = Scale.new(0.0, [@steps.last.to_f, 1.0].max)
      end

      def to_svg
        height = PANEL * @series.size + 16
        panels = @series.each_with_index.map do |(name, values), index|
          %(<g transform="translate(0 #{index * PANEL})">\n#{panel(name, values).join("\n")}\n</g>)
        end
        <<~SVG
          <svg xmlns="http://www.w3.org/2000/svg" width="#{WIDTH}" height="#{height}" viewBox="0 0 #{WIDTH} #{height}" font-family="sans-serif" font-size="12">
          <rect width="100%" height="100%" fill="white"/>
          #{panels.join("\n")}
          #{text((LEFT + RIGHT) / 2, height - 6, "middle", "step")}
          </svg>
        SVG
      end

      private

      def panel(name, values)
        lines = lines_of(name, values)
        finite = lines.values.flatten.compact
        scale = Scale.new.tap { |own| own.fit(finite.min || 1.0, finite.max || 0.0) }
        titles = lines.keys.zip(INKS).map { |title, ink| %(<tspan fill="#{ink}">#{Notebook.escape(title)}</tspan>) }
        [*grid(scale), *lines.values.zip(INKS).map { |line, ink| path(line, scale, ink.to_s) },
         %(<text x="#{LEFT}" y="#{TOP - 9}" font-weight="bold">#{titles.join(" ")}</text>)]
      end

      def lines_of(name, values)
        rows = values.map { |value| value.is_a?(Array) || value.is_a?(Vector) ? value.to_a : nil }
        return { name.to_s => values.map { |value| number(value) } } if rows.none?

        parts = values.any?(Vector) ? %w[x y z] : []
        Array.new([rows.compact.map(&:size).max.to_i, MOST_LINES].min) do |index|
          ["#{name}_#{parts[index] || index}", rows.map { |row| number(row&.[](index)) }]
        end.to_h
      end

      def number(value)
        return value ? 1.0 : 0.0 if [true, false].include?(value)

        value.to_f.clamp(-Scale::LARGEST, Scale::LARGEST) if value&.finite?
      end

      def grid(scale)
        levels = scale.ticks.flat_map do |level|
          y = y_of(level, scale)
          [%(<path d="M#{LEFT} #{y}H#{RIGHT}" stroke="#ddd"/>), text(LEFT - 6, y + 4, "end", Scale.label(level))]
        end
        steps = @time.ticks(8).select { |step| (step % 1).zero? }
        levels + steps.map { |step| text(x_of(step), BOTTOM + 16, "middle", Scale.label(step)) }
      end

      # A gap in the values is a gap in the line. A point alone shows by its round caps.
      def path(line, scale, ink)
        strokes = thinned(line).chunk { |row| line.fetch(row) ? true : :_separator }.map do |_, rows|
          "M#{rows.map { |row| "#{x_of(@steps.fetch(row))} #{y_of(line.fetch(row).to_f, scale)}" }.join("L")}h0"
        end
        %(<path d="#{strokes.join}" fill="none" stroke="#{ink}" #{PEN}/>)
      end

      # The rows of each pixel's least and greatest value, so that no peak is lost.
      def thinned(line)
        line.each_index.each_slice(line.size / (RIGHT - LEFT) + 1).flat_map do |rows|
          known = rows.select { |row| line[row] }
          known.empty? ? rows.first(1) : known.minmax_by { |row| line.fetch(row).to_f }.compact.uniq.sort
        end
      end

      def x_of(step) = (LEFT + (RIGHT - LEFT) * step.to_f / @time.span).round(1).to_f

      def y_of(value, scale) = (BOTTOM - (BOTTOM - TOP) * ((value - scale.low) / scale.span)).round(1).to_f

      def text(left, top, anchor, words) = %(<text x="#{left}" y="#{top}" text-anchor="#{anchor}">#{words}</text>)
    end
  end
end
