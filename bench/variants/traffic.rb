require "mascuda"

# Traffic with more fields: each car has its own top speed and an odometer, and is slow to start.
MixedTraffic = MasCUDA.model do
  param count: 200, length: 1000, slowdown: 0.15, hesitation: 0.5

  agents :cars, count: :count do
    field position: :int, speed: :byte, top_speed: :byte, travelled: :int, leader: ref(:cars)

    setup do
      @position = id * length / count
      @top_speed = rand(3..7)
      @leader = cars[(id + 1) % count]
    end

    rule :drive do
      gap = (@leader.position - @position - 1) % length
      dawdles = chance(@speed == 0 ? hesitation : slowdown)
      @speed = [@speed + 1, @top_speed, gap].min
      @speed -= 1 if dawdles && @speed > 0
      @position = (@position + @speed) % length
      @travelled += @speed
    end
  end
end

# Traffic with a second population: a light at the end of every block.
LitTraffic = MasCUDA.model do
  param count: 200, length: 1000, block: 250, vmax: 4, slowdown: 0.2

  agents :lights, count: -> { length / block + 1 } do
    field phase: :int

    setup { @phase = rand(60) }

    rule(:change) { @phase = (@phase + 1) % 60 }

    def red? = phase >= 40
  end

  agents :cars, count: :count do
    field position: :int, speed: :int, leader: ref(:cars)

    setup do
      @position = id * length / count
      @leader = cars[(id + 1) % count]
    end

    rule :drive do
      gap = (@leader.position - @position - 1) % length
      gap = [gap, block - 1 - @position % block].min if lights[@position / block].red?
      @speed = [@speed + 1, vmax, gap].min
      @speed -= 1 if @speed > 0 && chance(slowdown)
      @position = (@position + @speed) % length
    end
  end
end
