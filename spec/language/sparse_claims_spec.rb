# frozen_string_literal: true

require "spec_helper"

RSpec.describe "The forms of claims for a grid that is mostly empty" do
  include Variables

  def ir_of(model) = with_knobs("sparse_claims=1") { MasCUDA.const_get(:Handle).of(model).emit(:ir) }

  def state_of(sim) = [rows(sim.goats, :id, :cell, :meals), columns(sim.lots, :last), sim.env[:bites]]

  def expect_as_in_ruby(model, knobs = "")
    actual = [1, 2].map do |form|
      with_knobs("sparse_claims=#{form} unoptimised=1 #{knobs}") { state_of(start(model).run(3)) }
    end
    expect(actual).to all(eq(state_of(start(model, backend: :ruby).run(3))))
    expect(ir_of(model)).to include("mc_mark_claim")
  end

  def pasture(**options, &eating)
    MasCUDA.model do
      environment { field bites: :int }
      grid(:lots, size: [9, 7], wrap: true) { field last: :int }
      agents :goats, count: 90, in: :lots do
        field meals: :byte

        rule(:eat, **options, &eating)
        rule(:live) { chance(0.2) ? die : (hatch if chance(0.3)) }
      end
    end
  end

  on_backends(COMPILED_BACKENDS) do
    it "runs each winner's block with its own fields, locals and draws" do
      model = pasture do
        patch = @cell
        bite = rand(5)
        next if id % 7 == 0

        claim(patch) do
          @meals += bite + rand(3)
          patch.last = id
          env.add(bites: bite)
        end
      end

      expect_as_in_ruby(model)
      expect_as_in_ruby(model, "private_adds=1 worklist=512 persistent=1")
    end

    it "lets the losers try again, on cells that they draw" do
      model = pasture(rounds: 3) do
        rand if id.odd?
        claim(chance(0.9) ? @cell.neighbors.sample : nil) do |lot|
          @cell = lot
          lot.last = id
          die if id % 11 == 0
        end
      end

      expect_as_in_ruby(model)
      expect_as_in_ruby(model, "worklist=512")
    end

    it "names the winner whose block fails" do
      model = pasture { claim(lots.first) { @meals = 256 + id } }
      ids = [backend, :ruby].map do |used|
        with_knobs("sparse_claims=1") { start(model, backend: used).step }
      rescue MasCUDA::RuleError => e
        e.id
      end

      expect(ids).to all(eq(ids.last).and(be > 0))
    end
  end
end
