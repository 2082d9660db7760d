require "mascuda"

# Life with a third axis, 26 neighbours and an age.
SolidLife = MasCUDA.model do
  param side: 16

  grid :cells, size: -> { [side, side, side] }, wrap: true do
    field alive: :bool, age: :byte

    setup { @alive = chance(0.2) }

    rule :live do
      around = neighbors.count(&:alive)
      @alive = around == 5 || (@alive && around.between?(4, 6))
      @age = @alive ? [@age + 1, 255].min : 0
    end
  end
end

# A stencil over float cells, with four neighbours, on a grid that does not wrap.
Heat = MasCUDA.model do
  options precision: :single
  param side: 63, conduction: 0.2

  grid :cells, size: -> { [side, side] } do
    field heat: :float

    setup { @heat = rand }

    rule(:conduct) { @heat += conduction * neighbors(1, :von_neumann).sum(0.0) { _1.heat - @heat } }
  end
end

# Brian's brain: three states, on a grid that does not wrap.
Brain = MasCUDA.model do
  param side: 75

  grid :cells, size: -> { [side, side] } do
    field state: %i[ready firing resting]

    def firing? = @state == :firing

    setup { @state = chance(0.3) ? :firing : :ready }

    rule :fire do
      @state = case @state
               when :firing then :resting
               when :resting then :ready
               else neighbors.count(&:firing?) == 2 ? :firing : :ready
               end
    end
  end

  metric(:firing) { cells.count(&:firing?) }
end
