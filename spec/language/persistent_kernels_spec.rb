# frozen_string_literal: true

require "spec_helper"

RSpec.describe "Persistent kernels, which fuse a tiny model's launches" do
  include_context "with simulations"
  include_context "with tuning"

  let(:ring) do
    MasCUDA.model do
      param goal: 1_000_000, fails_at: -1
      space :track, size: [50, 4], wrap: true

      agents :runners, count: 37, in: :track do
        field laps: :int, rival: ref(:runners)

        setup { @rival = runners.sample }

        rule :run do
          raise "fell" if step == fails_at && id > 20

          @laps = (@rival ? @rival.laps : 0) + rand(3)
          @pos += vec(@laps % 3, 1)
        end

        rule(:rest, every: 3) { @laps -= 1 }
      end

      metric(:crowded) { runners.count { _1.neighbors(2).any? } }
      stop_when { runners.sum(&:laps) > goal }
    end
  end

  # What the block gives with the knob at that value must be what it gives in Ruby.
  def expect_rubys(model, persistent, kernel, **settings)
    ENV["MASCUDA_KNOBS"] = "persistent=#{persistent}"
    expect(MasCUDA.const_get(:Handle).of(model).emit(:ir, settings:)).to include("kernel #{kernel}")
    compiled, ruby = [backend, :ruby].map do |on|
      sim = start(model, **settings, backend: on)
      [yield(sim), sim.steps, sim.metrics.to_h]
    end
    expect(compiled).to eq(ruby)
  end

  def progress(sim, *runs) = runs.map { [sim.run(_1).steps, sim.runners[:laps].to_a] }

  on_backends(COMPILED_BACKENDS) do
    { 1 => "fused_launches", 2 => "persistent_steps" }.each do |persistent, kernel|
      context "into #{kernel}" do
        [1, 3, nil].each do |record_every|
          it "keeps fields and rows through runs of any length, with record_every: #{record_every.inspect}" do
            expect_rubys(ring, persistent, kernel, record_every:, precision: :double) { progress(_1, 1, 1, 7, 2, 40) }
          end
        end

        it "stops, and goes on" do
          expect_rubys(ring, persistent, kernel, goal: 400, precision: :double) do |sim|
            progress(sim, 100, 100).tap { expect(sim.steps).to be < 100 }
          end
        end

        it "names the step and the lowest id of a failure" do
          expect_rubys(ring, persistent, kernel, fails_at: 9, precision: :double) do |sim|
            expect { sim.run(50) }.to raise_at("fell", step: 9, id: 21)
          end
        end

        it "gives way to plain launches while the population is large" do
          expect_rubys(ring, persistent, kernel, record_every: nil, precision: :double) do |sim|
            added = sim.run(3).runners.insert(laps: [5] * 1100)
            progress(sim, 3).tap { sim.runners.delete(added) } + progress(sim, 3)
          end
        end
      end
    end

    describe "that are replicated on a GPU" do
      let(:school) do
        MasCUDA.model do
          param count: 300, goal: 1_000_000, fails_at: -1, breeds: 0.0
          space :pond, size: [30, 20], wrap: true

          agents :fish, count: :count, in: :pond do
            field seen: :int, pull: :float, shy: :bool

            rule :swim do
              raise "stranded" if step == fails_at && id % 50 == 21

              drift = vec(0.3, 0)
              neighbors(2.5).each { |other| drift += offset_to(other) * 0.02 }
              @shy = drift.y > 0
              @pos += drift
            end

            rule(:feel) { @pull = neighbors(1).sum(1.0) { _1.pull * 0.1 } }
            rule(:look, every: 3) { @seen += neighbors(1.5).count(&:shy) }
            rule(:breed) { hatch(seen: 0) if chance(breeds) }
          end

          agents :herons, count: 3 do
            field fed: :int

            rule(:watch) { @fed += fish.count { _1.seen * (id + 2) % 7 < 3 } }
          end

          metric(:middle) { fish.mean(&:pos) }
          stop_when { herons.sum(&:fed) > goal }
        end
      end

      # What the block gives must be what it gives with ordinary launches on the CPU.
      def expect_plain(**settings)
        expect(MasCUDA.const_get(:Handle).of(school).emit(:ir, settings:)).to include("kernel replicated_steps")
        replicated, plain = [[backend, 1], [:cpu, 0]].map do |on, persistent|
          ENV["MASCUDA_KNOBS"] = "persistent=#{persistent}"
          sim = start(school, **settings, backend: on)
          [yield(sim), sim.steps, sim.metrics.to_h]
        end
        expect(replicated).to eq(plain)
      end

      [[1, 1], [300, 3], [1024, 1]].each do |count, record_every|
        it "keep the state and rows of #{count} agents, with record_every: #{record_every}" do
          expect_plain(count:, record_every:) { |sim| [1, 7, 2, 40].map { sim.run(_1).digest } }
        end
      end

      it "stop, and pause for births" do
        expect_plain(goal: 20_000, breeds: 0.01) { |sim| sim.run(200).digest.tap { expect(sim.steps).to be < 200 } }
      end

      it "name the step and the lowest id of a failure" do
        expect_plain(fails_at: 27) { |sim| expect { sim.run(50) }.to raise_at("stranded", step: 27, id: 21) }
      end
    end

    it "pauses for births in the middle of a launch" do
      model = MasCUDA.model do
        agents :runners, count: 3 do
          field laps: :int

          rule(:breed) { hatch(laps: @laps + 1) if chance(0.6) }
          rule(:retire) { die if chance(0.1) }
        end
        metric(:count) { runners.count }
      end
      expect_rubys(model, 1, "persistent_steps") do |sim|
        progress(sim, 1, 11, 9).tap { expect(sim.runners.count).to be > 1024 }
      end
    end
  end
end
