# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Lists for only the cells in which someone asks" do
  include Variables

  def plan_of(model) = with_knobs("marked_cells=2") { MasCUDA.const_get(:Handle).of(model).emit(:plan) }

  def state_of(sim, names) = names.map { rows(sim.public_send(_1), :id, :seen) }

  def expect_as_in_ruby(model, *names, knobs: "")
    actual = with_knobs("marked_cells=2 unoptimised=1 #{knobs}") { state_of(start(model).run(3), names) }
    expect(actual).to eq(state_of(start(model, backend: :ruby).run(3), names)).and(all(satisfy { !_1.empty? }))
  end

  let(:hunter) do
    proc do
      field seen: :int

      rule :hunt, rounds: 3 do
        claim(@cell.mice.sample) do |mouse|
          @seen = ((@seen * 31) + mouse.id) % 1_000_003
          mouse.die
        end
      end
      rule(:look) { @cell.mice.each { @seen = ((@seen * 31) + _1.id) % 1_000_003 } }
      rule(:roam) { chance(0.1) ? hatch : @cell = @cell.neighbors.sample }
    end
  end

  # `crowding` is the share of all animals that start in two cells.
  def chain(crowding)
    hunting = hunter
    MasCUDA.model do
      grid :lots, size: [16, 6], wrap: true
      { owls: 300, foxes: 20, mice: 700 }.each do |name, count|
        agents name, count:, in: :lots do
          setup { @cell = lots[id % 2, 0] if chance(crowding) }
          next instance_exec(&hunting) unless name == :mice

          field seen: :int

          rule(:live) { chance(0.4) ? hatch : (die if chance(0.1)) }
        end
      end
    end
  end

  on_backends(COMPILED_BACKENDS) do
    it "keeps each hunter's lists through rounds, and drops the prey of all from them" do
      model = chain(0.0)

      expect_as_in_ruby(model, :owls, :foxes, :mice)
      expect(plan_of(model)[/^  repeat.*?end_pass/m].scan(/launch (join\w+)/)).to eq [%w[join_owls_with_mice_prune]]
    end

    it "sorts the lists of crowded cells, also within a fused kernel" do
      expect_as_in_ruby(chain(0.5), :owls, :foxes, :mice, knobs: "persistent=1")
    end

    it "serves agents that ask about their own kind, or about the cell of another agent" do
      model = MasCUDA.model do
        grid :lots, size: [16, 6], wrap: true
        agents :mice, count: 150, in: :lots do
          field seen: :int, friend: ref(:mice)

          setup { @friend = mice[(id * 7) % 150] }
          rule(:look) { @seen = @cell.mice.sample.id + (@friend ? @friend.cell.mice.sample.id : 0) }
          rule(:run) { chance(0.1) ? die : @cell = @cell.neighbors.sample }
        end
      end

      expect_as_in_ruby(model, :mice)
      expect(plan_of(model)).to include("launch join_mice_with_mice_enter")
    end

    it "lists members that move in a space under the grid, and are sorted in it" do
      model = MasCUDA.model do
        space :pond, size: [16, 6], wrap: true
        grid :lots, size: [16, 6], over: :pond
        agents :fish, count: 200, in: :pond do
          field seen: :int

          rule :swim do
            @seen = neighbors(1.0).count
            @pos += vec(rand, rand)
          end
        end
        agents :herons, count: 30, in: :lots do
          field seen: :int

          rule(:look) { @cell.fish.each { @seen = ((@seen * 31) + _1.id + _1.seen) % 1_000_003 } }
        end
      end

      expect_as_in_ruby(model, :herons)
      expect(plan_of(model)).to include("launch join_herons_with_fish_link")
    end
  end
end
