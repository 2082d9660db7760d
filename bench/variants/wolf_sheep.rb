require "mascuda"

# Wolves and sheep with a third species and a hunter that is hunted: hares eat clover, stoats eat hares, and owls eat
# stoats or else hares. The grid does not wrap, and hunters go further in a step.
FoodChain = MasCUDA.model do
  param side: 64

  environment { field kills: :int }

  grid :meadow, size: -> { [side, side] } do
    field bare: :int

    rule(:grow) { @bare -= 1 if @bare > 0 }
  end

  animal = lambda do |reach, meal, fertility|
    proc do
      field energy: :float

      setup { @energy = rand * 2 * meal }

      rule :move do
        @cell = @cell.neighbors(reach).sample
        @energy -= 1
      end

      rule :live do
        die if @energy < 0
        next unless chance(fertility)

        @energy /= 2
        hatch
      end
    end
  end

  agents :hares, count: -> { side * side / 25 }, in: :meadow do
    instance_exec(&animal.call(1, 4.0, 0.04))

    rule :eat do
      patch = @cell
      next if patch.bare > 0

      claim(patch) do
        @energy += 4
        patch.bare = 30
      end
    end
  end

  agents :stoats, count: -> { side * side / 60 }, in: :meadow do
    instance_exec(&animal.call(1, 25.0, 0.04))

    rule :eat, rounds: 3 do
      claim(@cell.hares.sample) do |hare|
        @energy += 25
        hare.die
        env.add(kills: 1)
      end
    end
  end

  agents :owls, count: -> { side * side / 200 }, in: :meadow do
    instance_exec(&animal.call(2, 30.0, 0.02))

    rule :eat, rounds: 2 do
      claim(@cell.stoats.sample || @cell.hares.sample) do |prey|
        @energy += 30
        prey.die
        env.add(kills: 1)
      end
    end
  end

  schedule :move, :eat, :live, :grow

  metric(:hares) { hares.count }
  metric(:stoats) { stoats.count }
  metric(:owls) { owls.count }
end
