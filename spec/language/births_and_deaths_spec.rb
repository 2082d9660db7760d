# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Births and deaths that are committed together" do
  include Variables

  def plan_of(model) = MasCUDA.const_get(:Handle).of(model).emit(:plan)[/^step$.*?^$/m]

  def state_after(steps, model, **settings)
    rows(start(model, **settings).run(steps).germs, :id, :age, :drift, :trail)
  end

  def colony(count, ...)
    MasCUDA.model do
      agents :germs, count: do
        field age: :byte, drift: :vec2, trail: list(:int, 3)

        rule(:live, ...)
      end
    end
  end

  let(:splitting) do
    proc do
      @age += 1
      hatch(age: 0, drift: @drift + vec(id, 0.5), trail: [id, step]) if chance(0.6)
      die if chance(0.2)
    end
  end

  on_backends(COMPILED_BACKENDS) do
    it "places the survivors and then the children in order, across tiles and as the buffers grow" do
      model = colony(2047, &splitting)

      expect(state_after(3, model)).to eq state_after(3, model, backend: :ruby)
      expect(plan_of(model).scan(/launch (\w+)/).flatten)
        .to start_with("rule_germs_live", "compact_germs_scan", "compact_germs_move", "end_step")
    end

    it "does so in a rule that repeats or is skipped, and in a persistent kernel" do
      [{ times: 3 }, { every: 2 }, {}].each do |options|
        model = colony(9, **options, &splitting)
        actual = with_knobs("persistent=1 unoptimised=1") { state_after(4, model) }

        expect(actual).to eq(state_after(4, model, backend: :ruby)), "with #{options}"
      end
    end

    it "moves nobody where there are only births, from either of two branches" do
      model = colony(300) { id.even? ? hatch(age: 1) : (hatch(age: 2) if chance(0.5)) }

      expect(state_after(3, model)).to eq state_after(3, model, backend: :ruby)
      expect(plan_of(model)).to include("append_germs_move").and(satisfy { !_1.include?("swap") })
    end

    it "counts first where an agent may have two children" do
      model = colony(300) do
        2.times { |twin| hatch(age: twin) if chance(0.4) }
        die if chance(0.5)
      end

      expect(state_after(3, model)).to eq state_after(3, model, backend: :ruby)
      expect(plan_of(model)).to include("launch rule_germs_live_count")
    end

    it "gives the state that separate passes give, with more tiles than a block has threads" do
      model = colony(1_100_000) { chance(0.3) ? die : (hatch(age: id % 200) if chance(0.3)) }

      expect(start(model).run(2).digest).to eq(with_knobs("plain_indexes=1") { start(model).run(2).digest })
    end
  end
end
