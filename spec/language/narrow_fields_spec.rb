# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Integer fields that are stored as bytes" do
  include NarrowStorage

  odd_values = [0, 127, 128, 129, 255, 256, -1, -128, 2**31 - 2, -2**31 + 9, 5]

  # `n` is double-buffered, and `left` is not.
  ["coarsen=16 swar=1", "coarsen=32", "coarsen=1 persistent=1"].each do |knobs|
    it "hold any value that a param or the host brings into a grid, with #{knobs}" do
      model = MasCUDA.model do
        param states: 9, wait: 5
        grid :cells, size: [45, 6], wrap: true do
          field n: :int, left: :int
          color_by :n
          setup { @n = rand(states) }
          setup { @left = rand(0..wait) }
          rule(:turn) { @n = neighbor(1, 0).n > @n ? neighbor(0, 1).n : (@n + 1) % states }
          rule(:copy, every: 2) { @n = neighbor(-1, 1).n }
          rule(:wait) { @left -= 1 unless @left.zero? }
        end
        agents :sheep, count: 20, in: :cells do
          rule :eat do
            patch = @cell = @cell.neighbors.sample
            claim(patch) { patch.left = wait } if patch.left.zero?
          end
        end
        metric(:total) { cells.sum { _1.n + _1.left } }
      end
      expect(buffers_of(model)).to include("n, escapes: 8 bytes", "left, escapes: 4 bytes")
      expect_as_in_ruby(model, "#{NarrowStorage::FORCED} #{knobs}", steps: 7) do |sim, step|
        sim.params[:states] = sim.params[:wait] = 130 if step == 1
        %i[n left].each { sim.cells[_1] = Array.new(270) { |i| i < 99 ? odd_values[i % 11] : 126 } } if step == 3
        [sim.cells[:n].to_a, cell_of(sim, 8), (picture_and_checkpoint(model, sim) if step == 4)]
      end
    end
  end

  it "keep their values when the host inserts and deletes agents" do
    model = MasCUDA.model do
      param top: 5
      agents :cars, count: 100 do
        field speed: :int, default: 30
        rule :drive do
          @speed = [@speed + 1, top].min if id.even?
          @speed -= 1 if @speed > 0 && chance(0.3)
        end
      end
    end
    expect(buffers_of(model)).to include("speed, escapes")
    expect_as_in_ruby(model) do |sim, step|
      sim.cars.insert(speed: odd_values) if step == 1
      sim.cars.delete([0, 3, 104]) if step == 2
      sim.cars[:speed].to_a
    end
  end

  it "are chosen only in a large population, if all that is stored is likely to be small" do
    model = MasCUDA.model do
      param count: 2_000_000, top: 5
      agents :things, count: :count do
        field capped: :int, falling: :int, rising: :int, copied: :int, drawn: :int
        setup { @falling = rand(1..top) }
        rule :act do
          @capped += 1 if @capped < top
          @falling -= 1 unless @falling.zero?
          @copied = @rising += 1
          @drawn = rand(200)
        end
      end
    end
    chosen = ->(**settings) { buffers_of(model, "", **settings).scan(/(\w+), escapes/).flatten }
    expect([chosen.call, chosen.call(top: 1000), chosen.call(count: 1000)]).to eq([%w[capped falling], [], []])
  end
end
