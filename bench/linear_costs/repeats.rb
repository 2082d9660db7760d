# frozen_string_literal: true

# Rules under `until_stable:` whose passes grow in number with the size, while each changes few agents.

# Distances from the middle of a square grid with scattered walls. A side of n cells takes about n / 2 passes.
LinearCosts.pattern("wavefront", gpu: 16_000_000, steps: 2) do
  param count: 0

  grid :tiles, size: -> { [Integer.sqrt(count)] * 2 } do
    field distance: :int, wall: :bool, source: :bool

    setup do
      @source = [x, y].all? { _1 == Math.sqrt(count).floor / 2 }
      @wall = chance(0.2)
    end

    rule(:reset) { @distance = @source ? 0 : 1_000_000 }
    rule(:spread, until_stable: 100_000) { @distance = [@distance, neighbors.map(&:distance).min + 1].min unless @wall }
  end
end

# Shortest paths from one corner of a square mesh of roads, each of which has its own length.
LinearCosts.pattern("shortest_paths", steps: 2) do
  param count: 0

  network(:roads, among: :corners) { field length: :float }

  agents :corners, count: :count do
    field distance: :float

    setup do
      side = Math.sqrt(count).floor
      link(:roads, corners[id + 1], length: 1 + rand / 10) if (id + 1) % side > 0 && id + 1 < count
      link(:roads, corners[id + side], length: 1 + rand / 10) if id + side < count
    end

    rule(:reset) { @distance = id == 0 ? 0.0 : Float::INFINITY }

    rule :relax, until_stable: 100_000 do
      links(:roads).each { @distance = [@distance, _1.to.distance + _1.length].min }
    end
  end
end
