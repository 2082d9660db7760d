# frozen_string_literal: true

require_relative "../spec_helper"

RSpec.describe "Populations that vary, and repeats", :toolchain do
  include HandmadeRuntime

  %i[cpu cuda].each do |backend|
    context "when on #{backend}" do
      define_method(:outcome) { |code| evaluate(code, backend:) }

      it "agrees with plain Ruby through births, deaths, passes, stops and edits" do
        expect(outcome(<<~RUBY)).to eq([])
          random = Random.new(3)
          [1, 2, 7].product([0, 40]).reject do |record_every, bugs|
            colony = Colony.new(bugs:, record_every:, births: 3, passes: 9, strays: 30)
            40.times.all? do
              births = colony.ages.size < 300 ? random.rand(3) : 0
              steps = births.zero? ? [1, 3, 40].sample(random:) : random.rand(1..2)
              first, made = colony.sim.steps, random.rand(1..steps * 2)
              colony.set(births:, lifespan: random.rand(1..6), passes: [1, 4, 5, 37].sample(random:),
                         strays: [0, 0, 1, 9].sample(random:), stop_at: first + made)
              colony.insert(random.rand(50)) if random.rand(4).zero?
              colony.delete(colony.ages.keys.sample(9, random:)) if random.rand(4).zero?
              colony.run(steps).agrees? && colony.sim.steps == first + [steps, made].min &&
                colony.sim.stopped? == (made <= steps)
            end
          end
        RUBY
      end

      it "loses no birth when one agent doubles, or hatches a crowd in setup" do
        expect(outcome(<<~RUBY)).to eq([(1..18).map { 2**_1 }, true, 100_001])
          sim = Colony.open(bugs: 1, births: 1).tap { _1.run(17) }
          [sim.recorded(0, 0), longs(sim.ids(BUGS)) == [*0...2**18], Colony.open(bugs: 1, births: 100_000).count(BUGS)]
        RUBY
      end

      it "gives memory back when a population dies out, and runs on" do
        expect(outcome(<<~RUBY)).to match([be > 4_000_000, be < 2_000_000, 0, 50])
          require "objspace"
          sim = Colony.open(bugs: 200_000, lifespan: 4)
          bytes = -> { ObjectSpace.memsize_of(sim.instance_variable_get(:@sim)) }
          [bytes.call, sim.run(50) || bytes.call, sim.count(BUGS), sim.steps]
        RUBY
      end

      it "makes as many passes as a repeat allows" do
        expect(outcome("Colony.new(passes: 10_000).run(3).agrees?")).to be(true)
      end

      it "ends an interrupted run between whole steps, though they pause" do
        expect(outcome(<<~RUBY)).to be(true)
          Array.new(10) do |round|
            sim = Colony.open(passes: 50, strays: 20)
            raised { Timeout.timeout(0.001 + round * 0.0005) { sim.run(10**9) } }
            sim.run(1)
            sim.recorded(0, 0) == (1..sim.steps + 1).map { _1 * 1000 } &&
              ints(sim.read(CELLS, 0)) == [100 * (sim.steps + 1)] * 3
          end.all?
        RUBY
      end

      it "abandons a step that pauses without end" do
        expect(outcome(<<~RUBY)).to match(["RuntimeError: second", /RuleError: .*middle of a step/, 1])
          colony = Colony.new.run(1).tap { _1.set(passes: 2**40) }
          when_running(colony.sim) { %w[first second].each { |word| sleep(0.1).then { Thread.main.raise(word) } } }
          [raised { colony.sim.run(10) }, raised { colony.sim.run(1) }, colony.sim.steps]
        RUBY
      end

      it "names the failing agent's id, and can be read whatever the failure left" do
        expect(outcome(<<~RUBY)).to match([/too late\nin rule :breed, at step 5, for id 16 of bugs/, 64, [-1], [-1]])
          sim = Colony.open(strays: 3, lifespan: 2, fail_at: 5)
          failure = raised { sim.run(100) }
          ends = longs(sim.read(TIES, FROM)).uniq
          raised { sim.insert(TIES, 1, [[16].pack("q<"), [17].pack("q<"), nil]) }
          raised { sim.delete(BUGS, [16]) }
          [failure, sim.digest.size, ends, longs(sim.read(BUGS, CELL)).uniq]
        RUBY
      end
    end
  end

  it "seldom waits for the GPU in steady steps, however many passes they need" do
    expect(evaluate("Colony.new(passes: 40, strays: 1, lifespan: 3).run(3000).agrees?")).to be(true)
    expect(tally).to include(waits: be < 600, graphs: be < 40, launches: be < 20_000)
  end

  it "stops launching passes that are no longer needed, and records no huge step" do
    expect(evaluate(<<~RUBY)).to be(true)
      colony = Colony.new
      colony.set(passes: 9000)
      colony.run(3).set(passes: 1)
      colony.run(2000).agrees?
    RUBY
    expect(tally).to include(nodes: be < 50_000, launches: be < 1_000_000)
  end

  it "keeps the contents of large buffers that share an allocation, as they grow" do
    digest = "Colony.open(bugs: 140_000, births: 1).tap { _1.run(2) }.digest.unpack1('H*')"
    expect(evaluate(digest, backend: :cuda)).to eq(evaluate(digest, backend: :cpu))
  end

  it "grows to just what is wanted when memory is tight" do
    expect(evaluate("Colony.open(bugs: 1, births: 1).tap { _1.run(16) }.count(BUGS)", bytes: 7 * 2**20)).to eq(2**17)
  end

  it "says which population outgrew the memory, and poisons only that simulation" do
    message = /DeviceError: not enough GPU memory: .*; (bugs|ties) needed room for \d+ \w+ at step 1\d/
    expect(evaluate(<<~RUBY, bytes: 2**22)).to match([message, message, 64, true])
      sim = Colony.open(bugs: 1, births: 1)
      answers = [raised { sim.run(40) }, raised { sim.run(1) }, sim.digest.size]
      sim.close
      [*answers, Colony.new(bugs: 1, births: 1).run(8).agrees?]
    RUBY
  end
end
