# frozen_string_literal: true

RSpec.describe "Adding to another's field" do
  on_backends do
    it "conserves what it moves, and gives each agent what plain Ruby does" do
      sim = simulate(count: scaled(20_000, ruby: 200)) do
        param count: 0

        agents :traders, count: :count do
          field wealth: :long, partner: ref(:traders), gift: :long
          setup { @wealth = 2**40 }

          rule :give do
            @partner = chance(0.3) ? traders[0] : traders.sample
            @gift = rand(-(2**35)..(2**35))
            @wealth -= @gift
            @partner.add(wealth: @gift)
          end
        end

        metric(:total) { traders.sum(&:wealth) }
      end
      wealth = sim.traders[:wealth].to_a
      sim.run(5, every: 1) do
        rows(sim.traders, :id, :partner, :gift).each do |id, partner, gift|
          wealth[id] -= gift
          wealth[partner] += gift
        end
      end
      expect(sim.traders[:wealth].to_a).to eq(wealth)
      expect(sim.metrics[:total]).to eq([wealth.size * 2**40] * 6)
    end

    it "applies after the target's own writes, is unseen until then, and is dropped for the dead" do
      sim = simulate do
        agents :jars, count: 3 do
          field coins: :int, seen: :int

          rule :fill do
            jars.each { _1.add(coins: 10) }
            add(coins: 100)
            die if id == 1
            @seen = @coins + jars.sum(&:coins)
            @coins = id
          end
        end
      end
      expect(rows(sim.step.jars, :id, :coins, :seen)).to eq([[0, 130, 0], [2, 132, 0]])
    end

    describe "of floats and vectors" do
      pool = MasCUDA.model do
        space :ring, size: [10, 10], wrap: true
        environment { field total: :float, pull: :vec2 }
        agents :buoys, in: :ring

        agents :donors do
          field amount: :float

          rule :give do
            env.add(total: @amount, pull: vec(@amount, 1))
            buoys[0]&.add(pos: vec(3, -1))
          end
        end
      end

      { single: 2e-7, double: 1e-14 }.each do |precision, tolerance|
        it "loses nothing to the order of many small terms in #{precision} precision" do
          random = Random.new(2)
          amounts = [2.0**24] + Array.new(scaled(50_000, ruby: 500)) { random.rand }
          totals = [amounts, amounts.shuffle(random:)].map do |list|
            sim = start(pool, precision:)
            sim.donors.insert(amount: list)
            exact = sim.donors[:amount].sum(&:to_r).to_f
            expect(sim.step.env[:total]).to be_within(exact * tolerance).of(exact)
            expect(sim.env[:pull].to_a).to eq([sim.env[:total], amounts.size])
            sim.env[:total]
          end
          expect(totals.uniq.size).to eq(1)
        end
      end

      it "keeps tiny totals, and passes on infinities and NaN" do
        totals = [[2.0**-100] * 4, [1.0, Float::INFINITY], [Float::INFINITY, -Float::INFINITY]].map do |amount|
          start(pool).tap { _1.donors.insert(amount:) }.step.env[:total]
        end
        expect(totals).to match([2.0**-98, Float::INFINITY, be_nan])
      end

      it "wraps a position after the adds" do
        sim = start(pool)
        sim.buoys.insert(pos: [[5, 1]])
        sim.donors.insert(amount: [0, 0])
        expect(sim.step.buoys[:pos].to_a).to eq([[1, 9]])
      end
    end

    describe "to a narrow field" do
      bins = MasCUDA.model do
        agents(:bins, count: 3) { field level: :byte }

        agents :tippers do
          field bin: ref(:bins), load: :long
          rule(:tip) { @bin.add(level: @load) }
        end
      end

      it "checks only the total" do
        sim = start(bins)
        sim.tippers.insert(bin: [1] * 5, load: [2**62, 2**62, 255, -(2**62), -(2**62)])
        expect(sim.step.bins[:level].to_a).to eq([0, 255, 0])
      end

      { "is too large" => [200, 56], "is negative" => [-1],
        "would wrap round 64 bits" => [2**62] * 4 }.each do |how, load|
        it "raises with the target's id when the total #{how}" do
          sim = start(bins)
          sim.tippers.insert(bin: [2] * load.size, load:)
          expect { sim.step }.to raise_at("@bin.add", id: 2)
        end
      end
    end
  end

  on_backends(COMPILED_BACKENDS) do
    describe "of floats to targets that get few amounts or many" do
      include Variables

      # `looped` needs a counting pass, which must leave the other two alone. The marks move and are sorted.
      trail = MasCUDA.model do
        space :ground, size: [10, 10]
        agents(:spots, count: 3000) { field once: :float, twice: :vec2, looped: :float }

        agents :marks, in: :ground do
          field spot: ref(:spots), amount: :float, near: :bool, got: :float

          rule :leave do
            @near = neighbors(0.1).any?
            @pos = vec(rand * 10, rand * 10)
            next if (id + step) % 3 == 0

            marks[id + 1]&.add(got: id)
            @spot.add(once: @amount, twice: vec(@amount, 1))
            @spot.add(twice: vec(0.5, -@amount)) if id.even?
            (step + 1).times { @spot.add(looped: @amount) }
          end
        end
      end

      # Each amount is cut off 95 bits below the leading bit of the largest, and the exact sum is rounded once.
      def total_of(amounts)
        return amounts.reject(&:finite?).sum unless amounts.all?(&:finite?)

        unit = 2r**([*amounts.reject(&:zero?).map { Math.frexp(_1).last }, Float::MIN_EXP].max - 96)
        Float(amounts.sum { (_1.to_r / unit).truncate }.to_s) * unit
      end

      def amounts_for(marks, step)
        active = marks.reject { |id, _| (id + step) % 3 == 0 }
        again = active.select { |id, _| id.even? }.map(&:last)
        amounts = active.map(&:last)
        [amounts, amounts + again.map { 0.5 }, amounts.map { 1.0 } + again.map(&:-@), amounts * (step + 1)]
      end

      ["worklist=0 cached_heads=0", "worklist=512 cached_heads=1"].each do |knobs|
        it "gives the fixed-point sum with #{knobs}" do
          random = Random.new(5)
          # The first 2,048 spots get more amounts than their bucket holds, and the others do not.
          spot = Array.new(750) { [4 * _1] * (_1 % 50 == 0 ? (750 - _1) / 3 : random.rand(4)**2) }
          spot = spot.flatten.shuffle(random:)
          rare = [Float::NAN, Float::INFINITY, -Float::INFINITY, 0.0, -0.0, 2.0**60, -(2.0**60)]
          amount = spot.map { rare[random.rand(200)] || (random.rand - 0.5) * 2.0**random.rand(-70..40) }
          sim = with_knobs(knobs) { start(trail) }
          sim.marks.insert(spot:, amount:, pos: spot.map { [random.rand(10.0), 0] })
          marks = amount.each_with_index.map { |number, id| [id, number] }.group_by { |id, _| spot[id] }
          sums = Array.new(3000) { [0.0] * 4 }
          3.times do |step|
            marks.each { |at, own| sums[at] = sums[at].zip(amounts_for(own, step)).map { _1 + total_of(_2) } }
          end
          found = rows(sim.run(3).spots, :once, :twice, :looped).map { |once, twice, looped| [once, *twice, looped] }
          expect(found.map(&:inspect)).to eq(sums.map(&:inspect))
          expect(sim.marks[:got].to_a).to eq(spot.each_index.map { 2 * [_1 - 1, 0].max })
        end
      end
    end
  end
end
