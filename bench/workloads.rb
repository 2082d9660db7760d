# frozen_string_literal: true

require "mascuda/native"
require_relative "workload"

Dir[File.expand_path("../examples/*.rb", __dir__), File.expand_path("variants/*.rb", __dir__)].each { require _1 }

# What the benchmark can time. Models that grow keep the densities of their examples.
module Workloads
  flock = ->(count) { { count:, width: Math.sqrt(2 * count) } }
  road = ->(count) { { count:, length: 5 * count } }
  soup = ->(side) { { side:, density: 0.4 } }
  counted = ->(count) { { count: } }
  recorded = ->(count) { { count:, record_every: 1 } }

  # Those that have baselines.
  COMPARED = [
    Workload.new("boids", Flock, steps: 100, cpu: [1_000_000, 100], ruby: [1000, 1], metric: :order,
                                 gpu: [1000, 80_000, 1_000_000, 16_000_000], &flock),
    Workload.new("circles", Circles, steps: 200, cpu: [64_000, 200], ruby: [512, 1], metric: :drift,
                                     gpu: [1_000_000], &recorded),
    Workload.new("traffic", Traffic, steps: 1000, cpu: [4_000_000, 200], ruby: [1000, 3], metric: :flow,
                                     gpu: [1000, 16_000_000], &road),
    Workload.new("life", Life, steps: 200, cpu: [8192, 200], ruby: [48, 1], metric: :population, axes: 2,
                               gpu: [4096, 16_384], &soup),
    Workload.new("nbody", NBody, steps: 10, cpu: [32_768, 10], ruby: [128, 1], metric: :kinetic, all_pairs: true,
                                 gpu: [131_072], &counted),
    Workload.new("nbody", NBody, steps: 10, cpu: nil, math: :fast, all_pairs: true, gpu: [131_072], &counted)
  ].freeze

  # The compared ones that declare single precision, in the default precision. They have no baselines.
  DOUBLED = [
    Workload.new("boids", Flock, precision: :double, steps: 100, gpu: [1_000_000], cpu: [1_000_000, 100], &flock),
    Workload.new("circles", Circles, precision: :double, steps: 200, gpu: [1_000_000], cpu: [64_000, 200], &recorded),
    Workload.new("nbody", NBody, precision: :double, steps: 10, gpu: [131_072], cpu: [32_768, 10], all_pairs: true,
                 &counted)
  ].freeze

  SCALED = [
    Workload.new("schelling", Schelling, steps: 20, gpu: [500], cpu: [500, 20], axes: 2,
                                         rewind: %i[households cell]) { |side| { side:, count: side * side * 4 / 5 } },
    Workload.new("wolf_sheep", WolfSheep, precision: :single, steps: 100, gpu: [4096], cpu: [512, 100],
                                          axes: 2) do |side|
      { side:, initial_sheep: side * side * 100 / 51**2, initial_wolves: side * side * 50 / 51**2 }
    end,
    Workload.new("city", City, precision: :single, steps: 100, gpu: [1_000_000], cpu: [40_000, 100]) do |cars|
      { blocks: [Math.sqrt(cars / 16.0).round, 1].max }
    end,
    Workload.new("epidemic", Epidemic, precision: :single, steps: 50, gpu: [10_000_000], cpu: [200_000, 50]) do |count|
      { count:, first_cases: count / 300 }
    end,
    # Every step fills the whole table again, so that the one after the warm-up costs what the first does.
    Workload.new("alignment", Alignment, steps: 1, gpu: [20_000], cpu: [4000, 1], axes: 2) do |side|
      random = Random.new(Workload::SEED)
      %i[query subject].to_h { [_1, Array.new(side) { random.rand(4) }] }
    end
  ].freeze

  # Relatives of the compared ones, which show whether a gain is general.
  VARIANTS = [
    Workload.new("boids_3d", Shoal, steps: 50, gpu: [1_000_000], cpu: [100_000, 10]) do |count|
      { count:, width: Math.cbrt(4 * count) }
    end,
    Workload.new("boids_hawks", HuntedFlock, steps: 50, gpu: [1_000_000], cpu: [100_000, 10]) do |count|
      { **flock.call(count), hawk_count: count / 100 + 1 }
    end,
    Workload.new("circles_wide", Circles, steps: 50, gpu: [1_000_000], cpu: [27_000, 10]) do |count|
      { **recorded.call(count), radius: 2.7 }
    end,
    Workload.new("circles_discs", Discs, steps: 50, gpu: [1_000_000], cpu: [50_000, 10], &recorded),
    Workload.new("traffic_mixed", MixedTraffic, steps: 200, gpu: [8_000_000], cpu: [1_000_000, 20], &road),
    Workload.new("traffic_lights", LitTraffic, steps: 200, gpu: [8_000_000], cpu: [1_000_000, 20], &road),
    Workload.new("life_3d", SolidLife, steps: 100, gpu: [256], cpu: [128, 10], axes: 3) { |side| { side: } },
    Workload.new("life_brain", Brain, steps: 100, gpu: [10_000], cpu: [2051, 20], axes: 2) { |side| { side: } },
    Workload.new("life_heat", Heat, steps: 100, gpu: [4099], cpu: [2051, 20], axes: 2) { |side| { side: } },
    Workload.new("nbody_dust", DustyCluster, steps: 5, gpu: [65_536], cpu: [4096, 3], &counted),
    Workload.new("nbody_charges", Charges, steps: 3, gpu: [65_536], cpu: [4096, 3], &counted),
    Workload.new("schelling_wide", WideTown, steps: 10, gpu: [4096], cpu: [1024, 10], axes: 2) do |side|
      { side:, record_every: 1 }
    end,
    Workload.new("schelling_duplex", Duplexes, steps: 10, gpu: [2896], cpu: [724, 10], axes: 2) do |side|
      { side:, record_every: 1 }
    end,
    Workload.new("food_chain", FoodChain, steps: 100, gpu: [4096], cpu: [1024, 20], axes: 2) { |side| { side: } }
  ].freeze

  ALL = [*COMPARED, *DOUBLED, *SCALED, *VARIANTS].to_h { [_1.name, _1] }.freeze

  # A workload, with the size and steps that were asked for, if any.
  Choice = Struct.new(:workload, :given_size, :given_steps) do
    # The interpreter is too slow for more than its usual size and steps.
    def runs(backend)
      usual = workload.runs(backend)
      return usual.map { |run| run.zip([given_size, given_steps]).map { _1.compact.min } } if backend == :ruby

      given_size ? [[given_size, given_steps || workload.steps]] : usual
    end
  end

  # Choices for words such as "traffic", "boids:1000000" and "life:512:20". No words choose the `usual` workloads.
  def self.choose(words, usual, known = ALL)
    return usual.map { Choice.new(_1) } if words.empty?

    words.map do |word|
      name, *numbers = word.split(":", -1)
      unless known.key?(name) && numbers.size <= 2 && numbers.all?(/\A[1-9]\d*(_\d+)*\z/)
        raise OptionParser::InvalidArgument,
              "#{word} (give NAME[:SIZE[:STEPS]]; the names are #{known.keys.join(", ")})"
      end

      Choice.new(known.fetch(name), *numbers.map { Integer(_1) })
    end
  end
end
