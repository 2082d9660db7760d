# frozen_string_literal: true

RSpec.describe "grids and the environment from Ruby" do
  let(:model) do
    MasCUDA.model do
      param count: 2, tries: 2
      grid :cells, size: [4, 3, 2], wrap: [true, false, false] do
        field code: :int
        setup { @code = x + 10 * y + 100 * z }
      end
      environment { field price: :float, wind: :vec2, mood: %i[calm angry], best: ref(:ants), past: array(:int, 2) }
      agents :ants, count: :count, in: :cells do
        field seen: :int, nest: ref(:cells)
        rule(:look) { @seen = @cell.code + env.price.to_i }
        rule(:wait, rounds: :tries) { claim(nil) {} }
      end
    end
  end

  on_backends do
    let(:sim) { model.new(backend:, seed: 1) }

    it "reads cells with x fastest" do
      expect(sim.cells[:code].to_a).to eq([0, 100].product([0, 10, 20], [0, 1, 2, 3]).map(&:sum))
      expect([sim.cells.count, sim.cells[:id].to_a]).to eq [24, (0...24).to_a]
    end

    it "gives rules what was written to cells and to the environment" do
      sim.cells[:code] = 50...74
      sim.ants[:cell] = [0, 23]
      sim.env[:price] = 1000

      expect(sim.step.ants[:seen].to_a).to eq [1050, 1073]
    end

    it "neither inserts nor deletes cells, and needs a value for each" do
      expect { sim.cells.insert(code: [1]) }.to raise_error(MasCUDA::DataError, /cells are fixed/)
      expect { sim.cells.delete([0]) }.to raise_error(MasCUDA::DataError, /cells are fixed/)
      expect { sim.cells[:code] = [1] }.to raise_error(MasCUDA::DataError, /24 values, one for each cell/)
    end

    it "takes a cell as coordinates, which wrap where the grid does" do
      sim.ants[:cell] = [[1, 2, 1], [-1, 0, 0]]
      sim.ants.insert(cell: [[2, 1, 0]], nest: [[0, 0, 1]])

      expect([sim.ants[:cell].to_a, sim.ants[:nest].to_a]).to eq [[21, 3, 6], [nil, nil, 12]]
      expect(sim.step.ants[:seen].to_a).to eq [121, 3, 12]
    end

    it "refuses what is no cell, and changes nothing" do
      before = sim.digest
      [nil, 24, -1, 1.0, [0, 3, 0], [0, 0], [0, 0, 0.0]].each do |cell|
        expect { sim.ants[:cell] = [0, cell] }.to raise_error(MasCUDA::DataError, /index 1.*grid of 4 by 3 by 2/)
        expect { sim.ants.insert(cell: [cell]) }.to raise_error(MasCUDA::DataError, /index 0/)
      end

      expect(sim.digest).to eq before
    end

    it "puts an inserted agent where setup would have" do
      sim.ants.insert(seen: [0] * 198)

      expect(sim.ants[:cell]).to eq model.new(backend:, seed: 1, count: 200).ants[:cell]
      expect(sim.ants[:cell].uniq.size).to eq 24
    end

    it "reads and writes the environment's values" do
      values = { price: 2.5, wind: [1.0, -2.0], mood: :angry, best: 1, past: [3, 4] }
      values.each { |field, value| sim.env[field] = value }

      expect(sim.env.to_h).to eql values
      sim.ants.delete(1)
      expect(sim[:env][:best]).to be_nil
    end

    it "refuses a value or field that the environment cannot have" do
      expect { sim.env[:price] = "2" }.to raise_error(MasCUDA::DataError, /env\[:price\] cannot take "2": it needs/)
      expect { sim.env[:prize] }.to raise_error(MasCUDA::DataError, /did you mean :price\?/)
      expect { MasCUDA.model { agents :things }.new(backend:).env }
        .to raise_error(MasCUDA::DataError, /has no environment/)
    end

    it "fixes a param that gives a number of rounds" do
      expect { sim.params[:tries] = 3 }.to raise_error(MasCUDA::ModelError, /cannot change/)
    end

    it "follows births and deaths" do
      splitting = MasCUDA.model do
        agents :germs, count: 2 do
          field age: :int
          rule(:split) { hatch; hatch; die }
        end
      end
      run = splitting.new(backend:)
      germs = run.germs
      expect(germs.count).to eq 2
      run.step

      expect([germs.count, germs[:id].to_a, germs.insert(age: [1])]).to eq [4, [2, 3, 4, 5], [6]]
      expect { germs.delete(0) }.to raise_error(MasCUDA::DataError, /no agent with the id 0/)
    end
  end
end
