# frozen_string_literal: true

require "tmpdir"

RSpec.describe "A checkpoint" do
  let(:folder) { Dir.mktmpdir }
  let(:path) { File.join(folder, "run.mck") }

  after { FileUtils.remove_entry(folder) }

  def ending(sim, rows) = [sim.steps, sim.digest, sim.metrics.to_h.values.map { _1.first(rows) }].tap { sim.close }

  Dir.glob("*.rb", base: BundledExamples::FOLDER).map { File.basename(_1, ".rb") }.each do |name|
    pairs = name == "traffic" ? BACKENDS.product(BACKENDS) : COMPILED_BACKENDS.zip(COMPILED_BACKENDS.reverse)
    pairs.each do |first, second|
      it "of #{name} from :#{first} ends on :#{second} as the unbroken run does" do
        model = BundledExamples[name]
        sim = model.new(seed: 7, backend: first).run(5).save(path)
        # :ruby computes metrics in doubles, so only the saved rows equal those of a compiled backend.
        rows = [first, second].one?(:ruby) ? 6 : 12
        expect(ending(model.load(path, backend: second).run(6), rows)).to eq(ending(sim.run(6), rows))
      end
    end
  end

  it "is refused when cut short or altered" do
    model = BundledExamples["traffic"]
    model.new(backend: :ruby).save(path)
    bytes = File.binread(path)
    { bytes[0..-9] => /cut short/, bytes.sub("cars", "bars") => /checksum/ }.each do |damaged, message|
      File.binwrite(path, damaged)
      expect { model.load(path) }.to raise_error(MasCUDA::DataError, message)
    end
  end
end
