# frozen_string_literal: true

RSpec.describe "Grids" do
  # A number that stands for a list of ids, order and all.
  def fingerprint(ids) = ids.reduce(0) { |sum, id| (sum * 31 + id + 1) % 1_000_003 }

  def coordinates(cell, size) = size.each_index.map { cell / size.take(_1).reduce(1, :*) % size[_1] }

  # Every cell with its offset from the centre, x varying fastest. Halfway round a wrapped axis counts as ahead.
  def offsets(centre, size, wrap)
    found = Array.new(size.reduce(:*)) do |cell|
      offset = coordinates(cell, size).zip(coordinates(centre, size), size, wrap).map do |to, from, length, wraps|
        wraps ? [(to - from) % length, (to - from) % length - length].min_by(&:abs) : to - from
      end
      [cell, offset]
    end
    found.sort_by { |_, offset| offset.reverse }
  end

  def window(*place) = offsets(*place).select { |_, offset| yield offset.map(&:abs) }.map(&:first)

  survey = lambda do |size, wrap|
    MasCUDA.model do
      param reach: 1.0

      grid :cells, size: size, wrap: wrap do
        field square: :int, diamond: :int, circle: :int, residents: :int, visitors: :int

        def fingerprint(found) = found.reduce(0) { |sum, one| (sum * 31 + one.id + 1) % 1_000_003 }

        rule :look do
          @square = fingerprint(neighbors(reach))
          @diamond = fingerprint(neighbors(reach, :von_neumann))
          @circle = fingerprint(neighbors(reach, :circle))
          @residents = fingerprint(ants)
          @visitors = fingerprint(env.ants.within(reach))
        end
      end

      agents :ants, count: 25, in: :cells do
        field met: :int, ground: :int, heard: :int, ahead: :int

        rule :look do
          @met = @cell.fingerprint(neighbors(reach))
          @ground = @cell.fingerprint(cells.within(reach))
          @heard = @cell.fingerprint(ants.within(reach, :circle))
          @ahead = @cell.fingerprint(cells.within(reach, :von_neumann, of: cells.first))
        end

        rule(:jump) { @cell = cells.sample }
      end
    end
  end

  on_backends do
    { [9] => [true], [2, 2] => [true, true], [7, 6] => [false, true],
      [4, 1, 5] => [true, true, false] }.each do |size, wrap|
      it "has the windows of brute force, in their order, on #{size.join(" x ")} wrapped #{wrap}" do
        sim = start(survey.call(size, wrap))
        [1.0, 0.0, 2.9, Math.sqrt(13), -1.0, 1e30].each do |reach|
          homes = sim.ants[:cell].to_a
          ants_in = ->(cells) { cells.flat_map { |cell| homes.each_index.select { homes[_1] == cell } } }
          squares = Array.new(sim.cells.count) { |cell| window(cell, size, wrap) { _1.max <= reach } }
          diamonds = squares.each_index.map { |cell| window(cell, size, wrap) { _1.sum <= reach } }
          circles = squares.each_index.map { |cell| window(cell, size, wrap) { Math.sqrt(_1.sum(&:abs2)) <= reach } }
          cells = squares.each_with_index.map do |square, cell|
            [square - [cell], diamonds[cell] - [cell], circles[cell] - [cell], ants_in[[cell]], ants_in[square]]
          end
          ants = homes.each_with_index.map do |cell, id|
            [ants_in[squares[cell]] - [id], squares[cell], ants_in[circles[cell]] - [id], diamonds[0]]
          end
          sim.params[:reach] = reach
          sim.step
          found = rows(sim.cells, :square, :diamond, :circle, :residents, :visitors) +
                  rows(sim.ants, :met, :ground, :heard, :ahead)
          expect(found).to eq((cells + ants).map { |lists| lists.map { fingerprint(_1) } }), "with reach #{reach}"
        end
      end
    end

    it "takes a circle's radius as a constant or an Integer too" do
      sim = simulate do
        grid :cells, size: [15, 15], wrap: true do
          field counts: array(:int, 4)

          def disc(radius) = neighbors(radius, :circle).count + 1

          setup { @counts = [disc(1.5), disc(7), disc(id % 7), disc(-1 - id)] }
        end
      end
      expect(sim.cells[:counts].first(7)).to eq([1, 5, 13, 29, 49, 81, 113].map { [9, 149, _1, 1] })
    end

    it "refuses a shape in a space" do
      expect do
        simulate do
          space :room, size: [5, 5]
          agents(:ants, count: 1, in: :room) { rule(:look) { ants.within(1, :moore).count } }
        end
      end.to raise_error(MasCUDA::CompileError, /in a space, `within` takes only a radius/)
    end

    it "gives each cell of a wrapped 2 x 2 three neighbours" do
      sim = simulate do
        grid :cells, size: [2, 2], wrap: true do
          field around: :int, sides: :int
          rule(:moore) { @around = neighbors.count }
          rule(:von_neumann) { @sides = neighbors(1, :von_neumann).count }
        end
      end
      expect(rows(sim.step.cells, :around, :sides)).to eq([[3, 2]] * 4)
    end

    it "numbers cells with x fastest, wraps where told to, and has nil beyond other edges" do
      sim = simulate do
        grid :cells, size: [3, 2, 2], wrap: [true, false, false] do
          field place: array(:int, 3), west: ref(:cells), above: ref(:cells), far: ref(:cells)

          setup do
            @place = [x, y, z]
            @west = neighbor(-1, 0, 0)
            @above = neighbor(0, 0, 1)
            @far = cells[x + 301, y - 1, z]
          end
        end
      end
      expect(columns(sim.cells, :place, :west, :above, :far)).to eq(
        [[0, 1].product([0, 1], [0, 1, 2]).map(&:reverse), [2, 0, 1, 5, 3, 4, 8, 6, 7, 11, 9, 10],
         [*6..11, *[nil] * 6], [nil, nil, nil, 1, 2, 0, nil, nil, nil, 7, 8, 6]]
      )
    end

    it "takes a cell to be one unit wide, for `at` and for distances" do
      sim = simulate do
        grid :cells, size: [10, 4], wrap: [true, false]

        agents :probes, in: :cells do
          field point: :vec2, found: ref(:cells), offset: :vec2

          rule :look do
            @found = cells.at(@point)
            @offset = offset_to(@found) if @found
          end
        end
      end
      sim.probes.insert(cell: [0] * 4, point: [[2.9, 1.1], [-0.5, 3.99], [3, 4], [3, -0.01]])
      expect(rows(sim.step.probes, :found, :offset)).to eq([[12, [2, 1]], [39, [-1, 3]], [nil, [0, 0]], [nil, [0, 0]]])
    end

    describe "with distinct cells" do
      town = MasCUDA.model do
        param count: 35
        grid(:lots, size: [7, 5]) { def vacant? = people.empty? }

        agents :people, count: :count, in: :lots, start: :distinct_cells do
          field choice: ref(:lots)
          rule(:look) { @choice = lots.select(&:vacant?).sample }
        end
      end

      it "fills the grid, and then samples no vacant cell" do
        cells, choices = columns(start(town).step.people, :cell, :choice)
        expect(cells).to match_array(0...35).and(satisfy { _1 != _1.sort })
        expect(choices).to all(be_nil)
      end

      it "samples every vacant cell, and no other" do
        cells, choices = columns(start(town, count: 32).step.people, :cell, :choice)
        expect(choices.uniq).to match_array([*0...35] - cells)
      end

      it "refuses more agents than cells" do
        expect { start(town, count: 36) }.to raise_error(MasCUDA::ModelError, /36.*35|35.*36/m)
      end
    end
  end

  on_backends(COMPILED_BACKENDS) do
    it "samples a square window as Ruby does, at edges, in small grids and for any radius" do
      [[[7], false], [[5, 2], true], [[6, 4], [true, false]], [[3, 1, 4], [false, true, true]]].each do |size, wrap|
        model = MasCUDA.model do
          grid :lots, size:, wrap: do
            field near: ref(:lots), far: ref(:lots), other: ref(:lots)

            rule :look do
              @near = neighbors.sample
              @far = neighbors((id % 5) - 1).sample
              @other = lots.within(1, of: lots.first).sample
            end
          end
          agents :ants, count: 30, in: :lots do
            rule(:walk) { @cell = lots.within(id % 3).sample }
          end
        end
        states = [start(model), start(model, backend: :ruby)].map do |sim|
          [columns(sim.run(3).lots, :near, :far, :other), columns(sim.ants, :cell)]
        end

        expect(states.first).to eq(states.last), "in a grid of #{size}"
      end
    end
  end
end
