# frozen_string_literal: true

require "tmpdir"
require_relative "variables"

# Compares models whose fields are stored as bits or bytes with the :ruby backend. Small models have such fields only
# under the setting `narrow_fields=1`.
module NarrowStorage
  include Variables

  FORCED = "narrow_fields=1 specialised=1"

  def buffers_of(model, knobs = FORCED, **settings)
    plan = with_knobs(knobs) { MasCUDA.const_get(:Handle).of(model).emit(:plan, settings:) }
    plan[/\Abuffers.*?\n\n/m]
  end

  # What the block returns before each step and the digest after it, and then the metrics; or else the error.
  def history(model, backend, knobs, steps: 4)
    sim = with_knobs(knobs) { model.new(backend:, seed: 5, record_every: 1) }
    [Array.new(steps) { |step| [(yield(sim, step) if block_given?), sim.run(1).digest] }, sim.metrics.to_h]
  rescue MasCUDA::RuleError => e
    [e.step, e.id]
  ensure
    sim&.close
  end

  def expect_as_in_ruby(model, knobs = FORCED, fails: false, **options, &block)
    expected = history(model, :ruby, nil, **options, &block)
    expect(expected.first).to be_a(fails ? Integer : Array)
    COMPILED_BACKENDS.each { expect(history(model, _1, knobs, **options, &block)).to eq(expected) }
    expected
  end

  # The fields of one member of the first population, as a picture is probed for them.
  def cell_of(sim, id) = MasCUDA.const_get(:Handle).of(sim).use { _1.member(0, id) }

  # A checksum of a picture, and the digest of a step after a checkpoint is resumed.
  def picture_and_checkpoint(model, sim)
    Dir.mktmpdir do |folder|
      sim.picture("#{folder}/now.png", width: 200)
      sim.save("#{folder}/now.mck")
      resumed = with_knobs(FORCED) { model.load("#{folder}/now.mck", backend: sim.backend) }
      [File.binread("#{folder}/now.png").sum(64), resumed.run(1).digest]
    ensure
      resumed&.close
    end
  end
end
