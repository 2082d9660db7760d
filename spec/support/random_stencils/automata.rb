# frozen_string_literal: true

require_relative "../random_worlds/layout"

module RandomStencils
  # Writes a cellular automaton of booleans, enums and a byte, in the operations that have circuits.
  class Automata
    WIDTHS = [64, 65, 95, 96, 97, 127, 128, 129, 130, 160, 191, 256, 257].freeze

    attr_reader :knobs

    # Every fourth model has hexagons.
    def initialize(seed:, number:)
      @dice = RandomWorlds::Dice.new((seed << 32) + number)
      @shape = number % 4 == 3 ? :hex : :square
      axes = @shape == :hex ? 2 : one_of(1, 2, 2, 2, 3)
      @size = [one_of(*WIDTHS) + (axes == 1 ? one_of(0, 256, 1000) : 0), *lengths(axes)]
      @wrap = Array.new(axes) { one_of(true, false) }
      @size[1] += @size[1] % 2 if @shape == :hex && @wrap[1]
      @knobs = "narrow_fields=1 persistent=#{pick(0..1)} words=#{one_of(1, 2, 4, 4, 8, 16)} " \
               "rows=#{one_of(1, 2, 4, 8)} alternate=#{pick(0..1)} fuse_metrics=#{one_of(0, 1, 1)}"
    end

    def source = @source ||= <<~RUBY
      MasCUDA.model do
        param limit: #{one_of(-1, 0, 2, 5, 2**31 - 1)}, share: 0.3, weights: [3, -1, 4, 1], reach: #{reach}, code: 110
        table = [1, 0, 20, 7, 5, 3, 9, 2]

        grid :cells, size: #{@size}, wrap: #{@wrap}, shape: :#{@shape} do
          field on: :bool, kind: %i[ash tree fire], level: :byte, mood: :#{one_of("int", "byte")}
          setup { @on = chance(0.4); @kind = pick(%i[ash tree fire]); @level = rand(256) }
          setup { @mood = rand(3) }

          rule :first do
            @on = #{truth(2)}
            #{statement}
          end

          rule :second#{one_of("", "", ", every: 2", ", times: 3")} do
            #{statement}
            #{statement}
          end
        end

        metric(:on) { cells.count(&:on) }
        metric(:total) { cells.sum { (_1.kind == :fire ? 5 : -2) + (_1.level & 3) } }
        metric(:extreme) { cells.map { _1.on ? _1.level : 300 - _1.level }.#{one_of("min", "max")} }
        metric(:found) { cells.#{one_of("any?", "all?")} { _1.on || _1.kind != :ash } }
      end
    RUBY

    private

    def one_of(*choices) = @dice.one_of(choices)
    def pick(range) = @dice.number(range)
    def any(*makers) = one_of(*makers).then { _1.is_a?(Proc) ? _1.call : _1 }

    def lengths(axes) = axes == 2 ? [one_of(1, 2, 3, 5, 8, 9, 35)] : Array.new(axes - 1) { pick(1..4) }

    def reach = @size.size == 3 ? 1 : pick(1..2)

    def statement
      line = any(-> { "@on = #{truth(2)}" }, -> { "@level = #{number(2)} & 255" }, "@level -= 1 if @level > 0",
                 -> { "@kind = #{truth(1)} ? :fire : #{truth(1)} ? #{other}.kind : :tree" },
                 -> { "@level += #{count}" }, -> { "@mood = #{truth(0)} ? #{other}.mood : (@mood + 1) % 3" },
                 "@kind = { ash: :tree, tree: :fire, fire: :ash }[@kind]")
      line = "(#{line}) if @level < #{one_of(200, 200, 250)}" if line.start_with?("@level +=")
      any(line, line, -> { "(#{one_of(line, "next")}) if #{truth(1)}" })
    end

    def offsets = @size.map { one_of(0, 0, 1, -1, 1, -1, 2, -3, 7, "reach") }.join(", ")

    def coordinate = one_of(*%w[x y z].first(@size.size))

    def other = "(neighbor(#{offsets}) || self)"

    def window
      radius = @size.size == 3 ? 1 : one_of(1, 2, "reach")
      one_of("neighbors", "neighbors(#{radius})", "neighbors(#{radius}, :von_neumann)", "cells.within(1.8, :circle)")
    end

    def count
      "#{window}.#{one_of("count(&:on)", "count { _1.kind == :fire }", "count { _1.kind == @kind }", "count")}"
    end

    def simple_truths
      ["@on", "@kind == :tree", -> { "#{other}.on" }, -> { "#{window}.#{one_of("any?", "all?")}(&:on)" },
       -> { "neighbor(#{offsets})&.kind == :ash" }, -> { "#{count} #{one_of("==", "<", ">")} limit" },
       -> { "#{coordinate} #{one_of("==", "<", ">")} #{one_of(0, 1, 3, 40, "limit")}" },
       -> { "#{count} / 8.0 > share" }, -> { "[2, 3].include?(#{count})" }, "code[@level & 7] == 1"]
    end

    def truth(depth)
      return any(*simple_truths) if depth == 0

      comparison = -> { "#{number(depth - 1)} #{one_of(*%w[== != < <= > >=])} #{any(-> { number(0) }, pick(0..4))}" }
      any(*simple_truths, *[comparison] * 4,
          -> { "((#{truth(depth - 1)}) #{one_of("&&", "||", "^")} !(#{truth(0)}))" })
    end

    def number(depth)
      simple = ["@level", "(@level & 7)", -> { count }, -> { count }, -> { "(#{other}.level >> 5)" },
                -> { "#{window}.sum(&:mood)" }, "@mood", -> { "((#{coordinate} + #{coordinate}) % 4)" },
                "table[@level & 7]", "[weights[@level & 3], 9].min.clamp(0, 9)", -> { "(#{count} % 3)" }]
      return any(*simple) if depth == 0

      x, y = Array.new(2) { number(depth - 1) }
      any(*simple, "(#{x} #{one_of(*%w[+ + - & | ^])} #{y})", "[#{x}, #{y}].#{one_of("min", "max")}", "(#{x} / 4)",
          "(#{x} * #{one_of(3, -2, "(@level & 3)")})", -> { "(#{truth(depth - 1)} ? #{x} : #{y})" })
    end
  end
end
