# frozen_string_literal: true

RSpec.describe "The environment" do
  include Variables

  market = MasCUDA.model do
    environment do
      field price: :int, demand: :int, dearest: ref(:buyers)

      def cheap? = @price < 12

      setup { @price = 10 }

      rule :adjust do
        @price += @demand
        @demand = 0
        @dearest = buyers.max_by(&:paid)
      end
    end

    agents :buyers, count: 3 do
      field paid: :int

      rule :buy, if: -> { env.cheap? } do
        @paid += env.price * id
        env.add(demand: 1) if id == 0
      end
    end

    schedule :buy, :adjust
    metric(:price) { env.price }
    stop_when { env.price > 100 }
  end

  on_backends do
    it "has setups, rules and helpers, and is read by rules, conditions and metrics" do
      sim = start(market).run(4)
      expect(sim.metrics[:price]).to eq([10, 11, 12, 12, 12])
      expect([sim.buyers[:paid].to_a, sim.env[:dearest]]).to eq([[0, 21, 42], 2])
    end

    it "can be assigned from Ruby" do
      sim = start(market)
      sim.env[:price] = 101
      expect(sim.run(5)).to have_attributes(steps: 1, stopped?: true)
      expect { sim.env[:price] = 0.5 }.to raise_error(MasCUDA::DataError, /price/)
    end

    it "loses a ref to an agent that is deleted" do
      sim = start(market).step
      expect { sim.buyers.delete([2]) }.to change { sim.env[:dearest] }.from(2).to(nil)
    end
  end

  describe "when each thread sums its own adds" do
    tills = MasCUDA.model do
      param price: 1
      environment { field takings: :int, balance: :long, served: :int }

      agents :buyers, count: 300 do
        field paid: :int

        rule :pay do
          env.add(takings: price) if id.odd?
          3.times { env.add(balance: (id * step) - 200) }
          env.add(balance: id < 100 ? -2_000_000_000 : 7, takings: 1)
        end
        rule(:queue, rounds: 3) { claim(buyers[id % 7]) { env.add(served: (id % 5) + env.served) } }
      end
    end

    def totals(sim) = %i[takings balance served].map { sim.env[_1] }

    on_backends(COMPILED_BACKENDS) do
      it "gives Ruby's totals, after each round too" do
        actual = [0, 1].map { |fused| with_knobs("private_adds=1 persistent=#{fused}") { totals(start(tills).run(2)) } }
        expect(actual).to all(eq(totals(start(tills, backend: :ruby).run(2))))
      end

      it "raises if a total does not fit" do
        with_knobs("private_adds=1") do
          expect { start(tills, price: 2**30).step }.to raise_error(MasCUDA::RuleError, /does not fit `@takings`/)
        end
      end
    end
  end
end
