# frozen_string_literal: true

require "spec_helper"
require_relative "../support/random_stencils/automata"

# For a longer sweep:  MASCUDA_STENCILS_SEED=7 MASCUDA_STENCILS_COUNT=500 rspec spec/language/bit_planes_spec.rb
RSpec.describe "Fields that are stored as bit planes" do
  seed = Integer(ENV.fetch("MASCUDA_STENCILS_SEED", 1))
  first = Integer(ENV.fetch("MASCUDA_STENCILS_FIRST", 0))
  count = Integer(ENV.fetch("MASCUDA_STENCILS_COUNT", 8))

  include ModelSources
  include NarrowStorage

  def automaton(size: [70, 4], wrap: true, &rule)
    MasCUDA.model do
      param born: [3, 6], rate: 0.5
      grid(:cells, size:, wrap:) do
        field on: :bool, heat: :float
        setup { @on = chance(0.4) }
        rule(:act, &rule)
      end
      metric(:on) { cells.count(&:on) }
    end
  end

  # Brings in values that escape, and then another radius than the first.
  def fail_guards(sim, step)
    moods = sim.cells[:mood].each_with_index.map { |mood, id| id % 97 == 63 ? 4 + id % 9 : mood }
    sim.cells[:mood] = moods if step == 2
    sim.params[:reach] = 0 if step == 3
    moods
  end

  (first...(first + count)).each do |number|
    it "give Ruby's cells, metrics and errors for automaton #{number}" do
      generator = RandomStencils::Automata.new(seed:, number:)
      with_model_file(generator.source) do |model|
        expect(buffers_of(model)).to include("on as bits") if seed == 1 && number < 4
        expected = history(model, :ruby, nil) { |sim, step| fail_guards(sim, step) }
        COMPILED_BACKENDS.each do |backend|
          same = history(model, backend, generator.knobs) { |sim, step| fail_guards(sim, step) } == expected
          expect(same).to be(true), "On :#{backend} with #{generator.knobs}, this differs:\n#{generator.source}"
        end
      end
    end
  end

  it "are read and written by setup, agents, the host, pictures and checkpoints" do
    model = MasCUDA.model do
      grid :cells, size: [75, 6], wrap: [true, false] do
        field state: %i[ready firing resting], default: :resting
        field wall: :bool
        color_by :state
        setup { @wall = chance(0.1) }
        setup { @state = pick(%i[ready firing]) unless neighbors(1, :von_neumann).any?(&:wall) }
        rule :fire do
          excited = !@wall && neighbors.count { _1.state == :firing } == 2
          @state = { ready: excited ? :firing : :ready, firing: :resting, resting: :ready }[@state]
        end
      end
      agents :sparks, count: 150, in: :cells do
        field seen: :long
        rule :jump do
          @seen += @cell.neighbors.count { _1.state == :firing }
          spot = @cell = @cell.neighbors.sample
          claim(spot) { spot.state = spot.wall ? :resting : :firing }
        end
      end
      metric(:firing) { cells.count { _1.state == :firing } }
    end
    expect(buffers_of(model)).to include("state as bits", "wall as bits")
    expect_as_in_ruby(model) do |sim, step|
      sim.cells[:state] = Array.new(450) { %i[firing ready ready resting ready][_1 * _1 % 7 % 5] } if step == 1
      [sim.cells[:state].to_a, cell_of(sim, 449), cell_of(sim, 183), (picture_and_checkpoint(model, sim) if step == 2)]
    end
  end

  it "follow a list among the params, also once it has another length" do
    model = automaton { @on = born.include?(neighbors.count(&:on)) }
    expect(buffers_of(model)).to include("on as bits")
    expect_as_in_ruby(model) { |sim, step| sim.params[:born] = [[3, 6], [2, 4], [1, 3, 5], []][step] }
  end

  it "raise for the first cell that fails" do
    model = automaton(wrap: false) { raise "crowded" if (@on = !@on) && neighbors.count(&:on) > 5 && step > 0 }
    expect(buffers_of(model)).to include("on as bits")
    expect(expect_as_in_ruby(model, fails: true)).to match([1, be_between(70, 210)])
  end

  it "are chosen only for a large grid whose every pass has a circuit" do
    life = proc { @on = neighbors.count(&:on) == 3 }
    chosen = ->(size = [2048, 2048], &rule) { buffers_of(automaton(size:, &rule), "").include?("as bits") }
    expect([[2048, 2048], [100, 100], [8, 1 << 20]].map { chosen.call(_1, &life) }).to eq([true, false, false])
    expect(chosen.call { @on = chance(rate) && neighbors.any?(&:on) }).to be(false)
    expect(chosen.call { @heat += neighbors.count(&:on) }).to be(false)
  end
end
