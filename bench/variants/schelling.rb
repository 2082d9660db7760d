require "mascuda"

# Schelling's model with three groups, who look two cells far in a town that does not wrap.
WideTown = MasCUDA.model do
  param side: 64, radius: 2, wanted: 0.4

  grid :lots, size: -> { [side, side] }

  agents :households, count: -> { side * side * 4 / 5 }, in: :lots, start: :distinct_cells do
    field group: %i[red green blue]

    def happy? = neighbors(radius).count { _1.group == @group } >= wanted * neighbors(radius).count

    setup { @group = pick(%i[red green blue]) }

    rule :move, rounds: 4 do
      next if happy?

      lot = lots.select { _1.households.empty? }.sample
      claim(lot) { @cell = lot }
    end
  end

  metric(:happy) { households.count(&:happy?) }
end

# The same with two groups, and room for two households in a lot.
Duplexes = MasCUDA.model do
  param side: 64, wanted: 0.5

  grid :lots, size: -> { [side, side] }, wrap: true

  agents :households, count: -> { side * side * 3 / 2 }, in: :lots do
    field group: %i[red blue]

    def similarity = neighbors(1).mean { _1.group == @group ? 1.0 : 0.0 } || 1.0

    setup do
      @group = pick(%i[red blue])
      @cell = lots[id % side, id / side % side]
    end

    rule :move, rounds: 4 do
      next if similarity >= wanted

      lot = lots.select { _1.households.count < 2 }.sample
      claim(lot) { @cell = lot }
    end
  end

  metric(:similarity) { households.mean(&:similarity) }
end
