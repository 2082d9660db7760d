# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Removals, lists and worklists that do only what a step needs" do
  include Variables

  def plan_of(model) = MasCUDA.const_get(:Handle).of(model).emit(:plan)[/^step$.*?^$/m]

  def state_of(sim, fields) = fields.to_h { |name, compared| [name, rows(sim.public_send(name), :id, *compared)] }

  # `fields` names what to compare, by population.
  def expect_as_in_ruby(model, knobs: [nil], **fields)
    expected = state_of(start(model, backend: :ruby).run(4), fields)
    expect(expected.values).to all(satisfy { !_1.empty? })
    knobs.each do |setting|
      actual = with_knobs("#{setting} unoptimised=1".strip) { state_of(start(model).run(4), fields) }
      expect(actual).to eq(expected), "with #{setting}"
    end
  end

  let(:hunter) do
    proc do
      field meals: :int, seen: :int

      rule :hunt, rounds: 3 do
        ill = neighbors(0).count + @cell.mice.count(&:ill)
        claim(@cell.mice.sample) do |mouse|
          @meals = (@meals * 7) + mouse.id + ill
          mouse.die
          hatch if chance(0.2)
        end
      end
      rule(:roam) { @cell = @cell.neighbors.sample }
    end
  end

  # Owls and foxes hunt mice. The block adds what comes between that and the mice's own deaths and births.
  def hunt(&between)
    hunting = hunter
    MasCUDA.model do
      grid :lots, size: [8, 5], wrap: true
      %i[owls foxes].each { agents(_1, count: 14, in: :lots, &hunting) }
      instance_exec(&between) if between
      agents :mice, count: 120, in: :lots do
        field ill: :bool, age: :int

        rule :live do
          @age += @cell.mice.count
          @ill = chance(0.5)
          die if chance(0.05)
          hatch(age: 0) if chance(0.3)
        end
      end
    end
  end

  let(:compared) { { owls: %i[cell meals], foxes: %i[cell meals], mice: %i[cell age] } }

  on_backends(COMPILED_BACKENDS) do
    it "removes the prey of all rounds and hunters together with those that die later" do
      expect_as_in_ruby(hunt, knobs: [nil, "marked_cells=1 worklist=512"], **compared)
      expect(plan_of(hunt).scan("launch compact_mice_move").size).to eq 1
    end

    it "removes them before a rule that counts them, and at once if a ref may point to them" do
      counted = hunt do
        agents :wardens, count: 1 do
          field seen: :int

          rule(:count) { @seen += mice.count }
        end
      end
      tracked = hunt do
        agents :wardens, count: 20 do
          field pet: ref(:mice), losses: :int

          setup { @pet = mice[id] }
          rule(:look) { @losses += 1 unless @pet }
        end
      end

      expect_as_in_ruby(counted, wardens: %i[seen], **compared)
      expect_as_in_ruby(tracked, wardens: %i[pet losses], **compared)
      expect(plan_of(counted)).to match(/end_repeat\S*\n  launch compact_mice_scan/)
    end

    it "lists only the agents in cells that someone asks about, as those who ask move and die" do
      model = MasCUDA.model do
        grid :lots, size: [16, 6], wrap: true
        agents :mice, count: 150, in: :lots do
          rule(:run, every: 2) { @cell = @cell.neighbors.sample }
        end
        agents :owls, count: 30, in: :lots do
          field seen: :int

          rule(:look) { @cell.mice.each { @seen = ((@seen * 31) + _1.id) % 1_000_003 } }
          rule(:fly) { @cell = @cell.neighbor(1, id % 2) }
          rule(:look_again) { @seen += @cell.mice.to_a.last&.id || 0 }
          rule(:live) { chance(0.5) ? hatch : (die if chance(0.5)) }
        end
      end

      expect_as_in_ruby(model, knobs: %w[marked_cells=1 marked_cells=2], owls: %i[cell seen])
      expect(with_knobs("marked_cells=2") { plan_of(model) }).to include("launch join_owls_with_mice_link\n")
    end

    it "gives the same state in many blocks and tiles as with whole lists and prompt removals" do
      model = MasCUDA.model do
        grid :lots, size: [300, 256], wrap: true
        agents :owls, count: 4500, in: :lots do
          field seen: :int

          rule :hunt, rounds: 3 do
            claim(mice.within(2).min_by(&:id), priority: id % 3) do |mouse|
              @seen += mouse.id
              mouse.die
            end
          end
        end
        agents :mice, count: 9001, in: :lots do
          field kind: %i[grey brown]

          rule(:live) { chance(0.1) ? die : (hatch(kind: :brown) if chance(0.3)) }
          rule :move, rounds: 2 do
            lot = lots.select { _1.mice.none? }.sample if neighbors(3).count { _1.kind == @kind } < 5
            claim(lot) { @cell = lot }
          end
        end
      end

      digests = ["plain_indexes=1 marked_cells=0 worklist=0", "marked_cells=1 worklist=2048"].map do |knobs|
        with_knobs(knobs) { start(model).run(3).digest }
      end
      expect(digests.uniq.size).to eq 1
    end
  end
end
