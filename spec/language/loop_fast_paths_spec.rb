# frozen_string_literal: true

require "spec_helper"

# Other specs compare the plain loop with brute force and with Ruby. These compare each fast path with the plain loop.
RSpec.describe "The fast paths of a loop over agents" do
  include_context "with simulations"
  include_context "with tuning"

  plain = { simd_width: 1, warp_per_agent: 0, prefilter: 0, unroll: 1, speculate: 0, tile: 0, persistent: 0 }.freeze
  awkward = { single: [1e-44, 1e-30, 1e-13, 3e12, 1e30, 7e4], double: [1e-320, 1e-200, 1e-97, 3e96, 1e200, 2e9] }
            .transform_values { [0.0, -0.0, Float::INFINITY, Float::NAN, -7.0, *_1] }.freeze

  # Runs the block under each setting, and expects what the plain code gives, after checking that the knobs applied.
  define_method(:expect_no_change) do |model, settings, **params, &outcome|
    first, *others = [{}, *settings].map do |setting|
      ENV["MASCUDA_KNOBS"] = plain.merge(setting).map { _1.join("=") }.join(" ")
      sim = start(model, precision: :single, **params)
      expect(code_of(sim).knobs.map { [_1.name.to_sym, _1.value] }).to include(*setting.to_a) if setting.any?
      outcome.call(sim)
    end
    expect(settings.zip(others)).to eq(settings.product([first]))
    first
  end

  def failure_of(sim)
    sim.step
  rescue MasCUDA::RuleError => e
    [e.id, e.line, e.reason]
  end

  crowd = lambda do |size, wrap|
    MasCUDA.model do
      param reach: 1.5
      space(:room, size:, wrap:)

      agents :people, count: 700, in: :room do
        field range: :float, pull: :float, seen: :int, closest: ref(:people), spot: size.size == 2 ? :vec2 : :vec3

        setup do
          @pos *= 0.02 if id % 3 == 0
          @range = [0.0, -1.0, 0.4, 2.0, 5.0, 1e9, Float::NAN][id % 7]
          @spot = (random_position - random_position) * 3
        end

        rule :look do
          neighbors(reach).each do |other|
            @pull += other.pull * 0.01 + offset_to(other).x
            @pull -= 0.5 if distance_to(other) < 0.3
            @seen = (@seen * 3 + 1) & 0xFFFF
          end
          @closest = people.within(@range, of: @spot).min_by { _1.seen % 11 }
          @pos += random_direction * 0.3
        end
      end
    end
  end

  on_backends(COMPILED_BACKENDS) do
    { [12, 9] => [true, true], [40, 3, 4] => [true, false, true], [3e5, 2] => [false, false] }.each do |size, wrap|
      it "visit the same neighbours in the same order in a space of #{size}, whatever the radius" do
        expect_no_change(crowd.call(size, wrap), [{ unroll: 4 }, { prefilter: 1 }, { warp_per_agent: 1 }]) do |sim|
          [1.5, 0.1, 30.0].map { |reach| sim.tap { _1.params[:reach] = reach }.step.digest }
        end
      end
    end

    it "round roots, quotients and sines alike, also where one operand in many is unusual" do
      model = MasCUDA.model do
        param scale: 3.0
        space :line, size: [300, 1], wrap: true

        agents :cells, count: 300, in: :line do
          field top: :float, bottom: :float, near: :float, far: :float, signs: :int

          rule :divide do
            @near = @far = 0.0
            neighbors(3).each do |other|
              part = other.top / @bottom
              @signs = (@signs * 2 + (Math.atan2(part, -1) < 0 ? 1 : 0)) & 0xFFFF
              @near += Math.sin(other.top) + Math.sqrt(other.bottom.abs) / scale + part
            end
            others.each do |other|
              pull = other.top / (@bottom * Math.sqrt(@bottom.abs))
              @far = pull if pull > @far
            end
          end
        end
      end
      random = Random.new(1)
      usual = Array.new(600) { (random.rand - 0.5) * 2**random.rand(-12..12) }
      paths = [{ speculate: 1, tile: 32 }, { speculate: 1, prefilter: 1, tile: 128 }, { warp_per_agent: 1 }]
      awkward.each do |precision, odd_numbers|
        expect_no_change(model, paths, precision:) do |sim|
          [1.0, *odd_numbers].map do |odd|
            tops, bottoms = usual.each_with_index.map { |x, i| i % 97 == 5 ? odd : x }.each_slice(300).to_a
            sim.cells[:top] = tops
            sim.cells[:bottom] = bottoms
            [3.0, odd].map { |scale| sim.tap { _1.params[:scale] = scale.finite? ? scale : 1.0 }.step.digest }
          end
        end
      end
    end

    it "raise the first failure of the lowest id, and none for a member that is left out" do
      model = MasCUDA.model do
        param margin: 0.5, late: 0
        space :line, size: [200, 1]

        agents :stars, count: 100 do
          field place: :vec2, total: :float

          setup { @place = vec(id < 70 ? 2 * id : id + 70, 0) }
          rule(:survey) { @total = others.sum { Math.sqrt((_1.place - @place).length_squared + margin) } }
        end

        agents :posts, count: 200, in: :line do
          field height: :float, total: :float

          setup do
            @pos = vec(id, 0)
            @height = id < 150 ? 1 + id : 1000 - id
          end

          rule :survey do
            neighbors(2).each do |other|
              @total += Math.sqrt(other.height - @height + late)
              raise "too steep" if other.height > @height + 100
            end
          end
        end
      end
      paths = [{ speculate: 1, tile: 32, unroll: 4 }, { speculate: 1, prefilter: 1 }, { warp_per_agent: 1 }]
      failures = [{}, { late: 2 }, { late: 2, margin: -0.5 }, { margin: -1.5 }].map do |params|
        expect_no_change(model, paths, **params) { failure_of(_1) }
      end
      expect(failures.map(&:first)).to eq([1, 148, 148, 70])
    end

    it "read a short table only for the members that it has a number for" do
      model = MasCUDA.model do
        param weights: [2.0, 3.0, 5.0]
        grid(:plots, size: [100_000]) { field crop: :float }

        agents :farms, count: 64 do
          field total: :float

          rule(:tally) { @total = plots.sum { _1.crop + (weights[_1.id] || 0.0) * id } }
        end
      end
      totals = expect_no_change(model, [{ tile: 128 }, { warp_per_agent: 1 }]) { _1.step.farms[:total].to_a }
      expect(totals).to eq(Array.new(64) { 10.0 * _1 })
    end

    %i[single double].each do |precision|
      it "add long sums alike in #{precision} precision" do
        model = MasCUDA.model do
          space :room, size: [4, 4], wrap: true

          agents :people, count: 1300, in: :room do
            field wage: :float, all: :float, near: :float, pull: :vec2

            setup { @wage = 100 + rand }

            rule :add do
              @all = others.sum(&:wage)
              @near = neighbors(id.even? ? 3 : 0.5).sum(&:wage)
              @pull = others.mean { offset_to(_1) }
            end
          end
        end
        paths = [{ tile: 128, unroll: 4 }, { warp_per_agent: 1 }, *([{ simd_width: 8 }] if backend == :cpu)]
        expect_no_change(model, paths, precision:) { _1.step.digest }
      end
    end

    it "perform an effect once when a whole warp runs one agent" do
      model = MasCUDA.model do
        space :pond, size: [6, 6], wrap: true
        environment { field met: :int }

        agents :frogs, count: 40, in: :pond do
          field age: :int

          rule :live do
            met = neighbors(1.2).count { _1.age <= @age && chance(0.9) }
            env.add(met:)
            die if met > 6
            hatch(age: 0, pos: random_position) if met < 3
            @age += 1
          end
        end
      end
      counts = expect_no_change(model, [{ warp_per_agent: 1 }]) do |sim|
        Array.new(6) { [sim.step.digest, sim.frogs.count] }
      end
      expect(counts.map(&:last).uniq.size).to be > 2
    end
  end
end
