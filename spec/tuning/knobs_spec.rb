# frozen_string_literal: true

require "set"

# Every value of every knob that any example lists is tried once, several at a time. MASCUDA_KNOBS_EXAMPLES=all, or a
# list of examples, also tries each value by itself in each of those, at a small size and a large one.
RSpec.describe "Knobs", :unsanitized do
  include_context "with tuning"

  letters = ->(count) { Array.new(count) { _1 * _1 % 7 % 4 } }
  sizes = {
    "boids" => [{ count: 301, width: 25.0 }, { count: 100_001, width: 450.0 }],
    "life" => [{ side: 67, density: 0.4 }, { side: 1024, density: 0.4 }],
    "snowflake" => [{ side: 41, beta: 0.8 }, { side: 1024, beta: 0.8 }],
    "traffic" => [{ count: 301, length: 1500 }, { count: 1_000_003, length: 5_000_000 }],
    "nbody" => [{ count: 67 }, { count: 5003 }], "circles" => [{ count: 343 }, { count: 100_001 }],
    "edges" => [{ width: 31, height: 20 }, { width: 1024, height: 777 }],
    "evacuation" => [{}, { count: 3000, width: 90, depth: 60, door: 6 }],
    "wolf_sheep" => [{}, { side: 400, initial_sheep: 30_000, initial_wolves: 5000 }],
    "epidemic" => [{ count: 300 }, { count: 100_000 }], "city" => [{}, { blocks: 30 }],
    "schelling" => [{ wanted: 0.5 }, { side: 400, count: 144_000, wanted: 0.5 }],
    "highway" => [{}, { count: 100_000, length: 400_000 }],
    "alignment" => [{}, { query: letters.call(700), subject: letters.call(333).reverse }]
  }
  examples = Dir.glob("*.rb", base: BundledExamples::FOLDER).map { File.basename(_1, ".rb") }
  sizes = examples.to_h { [_1, sizes.fetch(_1, [{}])] }
  named = ENV.fetch("MASCUDA_KNOBS_EXAMPLES", "").split(/[\s,]+/)
  chosen = named == ["all"] ? sizes : named.to_h { [_1, sizes.fetch(_1)] }

  # Every other value of every knob, set in all kernels at once. A knob that comes with another's value is tried under
  # the first such value. The block takes the settings, and gives the program's knobs.
  def each_setting(base, knobs, known = [], &attempt)
    fresh = knobs.group_by(&:name).except(*known)
    known.concat(fresh.keys)
    fresh.each do |name, group|
      group.flat_map(&:others).uniq.each do |value|
        setting = "#{base} #{name}=#{value}".strip
        each_setting(setting, attempt.call(setting), known, &attempt)
      end
    end
  end

  # Likewise until `tried` has each pair of a name and a value that is on offer, with one value of many knobs at a time.
  # One value may take another's knob away, which then has its turn later.
  def cover(knobs, tried)
    offers = {}
    settings = [{}]
    loop do
      tried.merge(knobs.map { [_1.name, _1.value] })
      knobs.each { |knob| knob.others.each { offers[[knob.name, _1]] ||= settings.last } }
      break if offers.delete_if { |pair, _| tried.include?(pair) }.empty?

      settings << next_setting(offers, settings)
      knobs = yield settings.last.map { _1.join("=") }.join(" ")
    end
  end

  # `offers` has the setting under which each pair was first listed.
  def next_setting(offers, earlier)
    first, base = offers.first
    batch = offers.keys.select { offers[_1] == base }.uniq(&:first)
    ([batch, [first]].map { base.merge(_1.to_h) } - earlier).first or raise "#{first.join("=")} is listed, and ignored"
  end

  def ending(sim) = [sim.digest, sim.steps, sim.metrics.to_h.inspect]

  def endings_with(sim, codes)
    codes.map do |code|
      engine_of(sim).timer.measure(code.program, 3, timed: false)
      ending(sim)
    end
  end

  # Gives the usual knobs, and a lambda that checks a setting against the usual program on the CPU.
  def trial_of(name, params)
    ENV.update("MASCUDA_CACHE_DIR" => "off", "MASCUDA_KNOBS" => nil)
    usual = code_of(start(BundledExamples[name], **params))
    plain = start(BundledExamples[name], backend: :cpu, **params)
    expected = Array.new(3) { ending(plain.run(3)) }
    attempt = lambda do |setting|
      ENV["MASCUDA_KNOBS"] = setting
      sim = start(BundledExamples[name], **params)
      code = code_of(sim)
      expect([name, setting] => endings_with(sim, [code, usual, code])).to eq([name, setting] => expected)
      sim.close
      code.knobs
    end
    [usual.knobs, attempt]
  end

  on_backends(COMPILED_BACKENDS) do
    it "change nothing with any value that an example lists, from the start or between steps" do
      tried = Set.new
      kinds = Set.new
      sizes.each do |name, list|
        knobs, attempt = trial_of(name, list.first)
        # A kernel with a new set of knobs may have yet others, which come only with a value that is not its usual one.
        unseen = knobs.group_by(&:kernel).values.select { kinds.add?(_1.map(&:name)) }.flatten
        cover(knobs, tried.subtract(unseen.map { [_1.name, _1.others.first] }), &attempt)
      end
      expect(tried.group_by(&:first).values.map(&:size)).to all(be > 1).and have_attributes(size: be > 10)
    end

    chosen.flat_map { |name, list| [name].product(list) }.each do |name, params|
      it "change nothing in #{name} with #{params.to_s[0, 60]}, from the start or between steps" do
        knobs, attempt = trial_of(name, params)
        tried = []
        each_setting("", knobs) { |setting| attempt.call(setting).tap { tried << _1.map(&:value) } }
        expect(tried - [knobs.map(&:value)]).not_to be_empty if knobs.any?
      end
    end
  end
end
