# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Counts that are shared, filtered or skipped" do
  include Variables

  def plan_of(model, stage = :plan) = MasCUDA.const_get(:Handle).of(model).emit(stage)

  # The block may change a simulation between its steps. Returns the plan, or another stage.
  def expect_as_in_ruby(model, knobs, fields, stage: :plan, &change)
    state = lambda do |sim|
      sim.run(2).tap { change&.call(_1) }.run(2)
      [rows(sim.ants, :id, :cell, *fields), sim.metrics.to_h]
    end
    expected = state.call(start(model, backend: :ruby))
    expect(expected.first.map { _1.drop(2) }.uniq.size).to be > 1
    with_knobs(knobs) do
      expect(state.call(start(model))).to eq(expected)
      plan_of(model, stage)
    end
  end

  on_backends(COMPILED_BACKENDS) do
    { "a row" => { size: [90], wrap: true }, "a plane" => { size: [21, 9], wrap: [true, false] },
      "a block" => { size: [17, 5, 4], wrap: [false, true, true] } }.each do |name, lattice|
      it "counts the neighbours in #{name} as Ruby does, also at edges, in crowds and once a radius changes" do
        model = MasCUDA.model do
          param reach: 1
          grid :lots, **lattice
          agents :ants, count: 130, in: :lots do
            field kind: %i[red green blue], ill: :bool, kin: :int, near: :int

            setup do
              @kind = pick(%i[red red green blue])
              @cell = lots[*[7, 2, 1].first(lattice[:size].size)] if id < 40
            end
            rule :look do
              @kin = (1000 * neighbors(reach).count) + neighbors(reach).count { _1.kind == @kind }
              @near = neighbors(2, :von_neumann).count(&:ill) + (100 * neighbors(1.5, :circle).count { !_1.ill })
              @ill = chance(0.4)
              @cell = @cell.neighbors.sample if chance(0.5)
              die if chance(0.02)
            end
          end
          metric(:pairs) { ants.sum { |ant| ant.neighbors(1).count { _1.kind != ant.kind } } }
        end

        plan = expect_as_in_ruby(model, "neighbor_counts=2", %i[kin near]) { _1.params[:reach] = 2 }
        expect(plan).to match(/launch counts_of_ants_by_cell_and_kind_in_\d+_cells_stencil/)
      end
    end

    [1, 3].each do |rounds|
      it "runs #{rounds} rounds of claims only for those who pass a guard, also when two come to share a cell" do
        model = MasCUDA.model do
          param wanted: 0.6
          grid :lots, size: [24, 11], wrap: true
          agents :ants, count: 200, in: :lots, start: :distinct_cells do
            field kind: %i[red blue], moves: :int

            def content? = (neighbors(1).mean { _1.kind == @kind ? 1.0 : 0.0 } || 1.0) >= wanted

            setup { @kind = pick(%i[red blue]) }
            rule(:move, rounds:) do
              next if content? || chance(0.1)

              lot = lots.select { _1.ants.count < 2 }.sample
              claim(lot) do
                @cell = lot
                @moves += 1
              end
            end
          end
          metric(:content) { ants.count(&:content?) }
        end

        knobs = "neighbor_counts=2 worklist=512 items=16 simd_width=#{rounds == 1 ? 1 : 8}"
        plan = expect_as_in_ruby(model, knobs, %i[moves]) { _1.params[:wanted] = 0.8 }
        expect(plan[/^step$.*?^$/m].scan(/launch \S+_(?:filter|stencil)$/).size).to eq 2
      end
    end

    [true, false].each do |wrap|
      it "skips the empty cells of a row that #{wrap ? "wraps" : "has ends"}, in both directions" do
        model = MasCUDA.model do
          param sight: 40
          grid :lots, size: [53, 3], wrap: [wrap, false]
          agents :ants, count: 32, in: :lots do
            field ill: :bool, ahead: :int, behind: :int, patient: :int

            setup { @cell = lots[30, 1] if id < 18 }
            rule :look do
              @ahead = (1..sight).find { |d| @cell.neighbor(d, 0)&.ants&.any? } || -1
              @behind = (2..(@ahead + 30)).find { |d| @cell.neighbor(-d, 0)&.ants&.any? } || -1
              @patient = (-sight..-1).find { |d| @cell.neighbor(d, 0)&.ants&.any?(&:ill) } || 1
              @ill = chance(0.3)
              @cell = @cell.neighbor(rand(-9..9), rand(-1..1)) || @cell
            end
          end
        end

        code = expect_as_in_ruby(model, nil, %i[ahead behind patient], stage: :ir) { _1.params[:sight] = 3 }
        expect(code.scan("mc_empty_run").size).to be >= 3
      end
    end
  end
end
