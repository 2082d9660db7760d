# frozen_string_literal: true

# A pass runs only the agents whose inputs have changed. A reader that it missed would keep a stale value.
RSpec.describe "The frontier of a rule under until_stable:" do
  include Variables

  def model_of(source)
    file = File.join(folder, "model_#{source.hash.abs}.rb")
    File.write(file, "Model = MasCUDA.model do\n#{source}\nend\n")
    Module.new.tap { load(file, _1) }::Model
  end

  def has_frontier?(model)
    with_knobs("frontier=1") { MasCUDA.const_get(:Handle).of(model).emit(:plan) }.include?("spread_commit")
  end

  # Each step starts from other sources, and from what the last has left in the queue.
  def self.grid(options, rule, repeats: "until_stable: 9000")
    <<~RUBY
      grid :cells, #{options} do
        field far: :int, label: :int, heat: :float, route: array(:int, 2)
        rule(:reset) { @far, @label, @heat = id == (step * 1777 + 5) % cells.count ? [0, id, 1.0] : [9999, -1, 0.0] }
        def via(cell) = cell ? cell.far + 1 + id % 3 : 9999
        rule(:spread, #{repeats}) { #{rule} }
      end
    RUBY
  end

  def self.network(options, rule, space: false)
    <<~RUBY
      space :ground, size: [50, 50]
      network(:roads, among: :towns, #{options}) { field length: :float; setup { @length = 1 + rand } }
      agents :towns, count: 4000#{", in: :ground" if space} do
        field far: :float, back: ref(:towns), crowd: :int
        setup { link(:roads, towns[7]) if id.between?(2000, 3100) && #{!space} }
        #{"rule(:move) { @crowd = neighbors(1).count; @pos = random_position }" if space}
        rule(:reset) { @far = id == 1000 * step + 20 ? 0.0 : Float::INFINITY }
        rule(:spread, until_stable: 4000) { #{rule} }
      end
    RUBY
  end

  relax = "[@far, *neighbors(1, :von_neumann).map { via(_1) }.first(6)].min"
  roads = "if _1.to.far + _1.length < @far then @far, @back = _1.to.far + _1.length, _1.to end"
  ring = "start: small_world(degree: 4, rewire: 0.002)"
  local = {
    "a window, through the nearest cell" =>
      grid("size: [64, 70]", "n = neighbors.min_by(&:far); (@far, @label = via(n), n.label) if via(n) < @far"),
    "offsets to one side, across wrapped edges" =>
      grid("size: [67, 64], wrap: true", "@far = [@far, via(neighbor(3, 0)), via(neighbor(-1, 1))].min"),
    "coordinates that the rule wraps itself" =>
      grid("size: [61, 75]", "@far = [@far, via(cells[(x - 1) % 61, y]), via(cells[x, (y + 2) % 75])].min"),
    "three axes" => grid("size: [16, 17, 40]", "@far = #{relax}"),
    "hexagons" => grid("size: [70, 64], shape: :hex", "neighbors.each { @far = via(_1) if via(_1) < @far }"),
    "changes within the tolerance" =>
      grid("size: [5000]", "@heat = [@heat, neighbors.sum(&:heat) / 2].max",
           repeats: "until_stable: 9000, tolerance: 0.001"),
    "a field that only its own cell reads" =>
      grid("size: [5000]", "@route[0] += 1 if @route[0] < 9 * step && @far < 30; @far = [@far, via(neighbor(1))].min"),
    "links, one agent having very many" => network(ring, "links(:roads).each { #{roads} }"),
    "directed links among moving agents" =>
      network("directed: true, #{ring}", "links(:roads, :in).each { #{roads} }", space: true)
  }
  remote = {
    "a fixed cell" => grid("size: [9, 9]", "@far = [@far, via(cells[0, y])].min"),
    "a mirror image" => grid("size: [99, 99]", "@far = [@far, via(cells[98 - x, y])].min"),
    "a walk" => grid("size: [99, 99]", "c = self; @label.times { c = c.neighbor(1, 0) || c }; @far = via(c)"),
    "a draw" => grid("size: [9, 9]", "@far -= 1 if chance(0.1)"),
    "a reduction" => grid("size: [9, 9]", "@far = cells.map(&:far).min"),
    "a ref" => network(ring, "@far = @back.far if @back"),
    "the links of another" => network(ring, "@far = linked(:roads).sum { |t| t.linked(:roads).sum(&:far) }")
  }

  let(:folder) { Dir.mktmpdir("mascuda") }

  after { FileUtils.remove_entry(folder) }

  remote.each do |title, source|
    it("is not used with #{title}") { expect(has_frontier?(model_of(source))).to be(false) }
  end

  on_backends(COMPILED_BACKENDS) do
    local.each do |title, source|
      it "gives the bits of whole passes with #{title}" do
        model = model_of(source)
        expect(has_frontier?(model)).to be(true)
        whole, listed = [0, 1].map { |knob| with_knobs("frontier=#{knob}") { start(model) } }
        expect(Array.new(3) { listed.step.digest }).to eq(Array.new(3) { whole.step.digest })
      end
    end

    it "finds the distances across an open grid" do
      model = model_of(self.class.grid("size: [90, 80]", "@far = [@far, neighbors.map(&:far).min + 1].min"))
      sim = with_knobs("frontier=1") { start(model) }
      expect(sim.step.cells[:far].to_a).to eq(Array.new(7200) { [(_1 % 90 - 5).abs, _1 / 90].max })
    end

    it "leaves alone a setup whose field is stored as bits" do
      source = <<~RUBY
        grid :cells, size: [128, 128] do
          field wet: :bool
          setup(until_stable: 200) { @wet ||= id == 0 || neighbors.any?(&:wet) }
          rule(:dry) { @wet &&= neighbors.count(&:wet) == 8 }
        end
      RUBY
      sim = with_knobs("frontier=1 narrow_fields=1") { start(model_of(source)) }
      expect(sim.step.cells[:wet].count(true)).to eq(126 * 126)
    end

    it "names the lowest agent that fails, in a late pass" do
      rule = "@far = [@far, neighbors.map(&:far).min + 1].min; @label = 1 / (@far - 40)"
      sim = with_knobs("frontier=1") { start(model_of(self.class.grid("size: [90, 80]", rule))) }
      expect { sim.step }.to raise_error(MasCUDA::RuleError) { expect(_1.id).to eq(45) }
    end
  end
end
