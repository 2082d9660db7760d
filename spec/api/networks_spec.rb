# frozen_string_literal: true

RSpec.describe "networks from Ruby" do
  let(:model) do
    MasCUDA.model do
      param count: 5
      agents :people, count: :count do
        field total: :float
        rule(:weigh) { @total = links(:contacts).sum(&:weight) }
      end
      network(:contacts, among: :people) { field weight: :float, kind: %i[home work] }
      network :follows, among: :people, directed: true
    end
  end

  def pairs(network) = network[:from].zip(network[:to])

  on_backends do
    let(:sim) { model.new(backend:, seed: 1) }
    let(:contacts) { sim.contacts.insert(from: [3, 0, 2], to: [1, 4, 0], weight: [1, 2, 4]) }

    it "lists links by their ends, the lower first unless they are directed" do
      sim.follows.insert(from: [3, 1, 0], to: [1, 3, 4])

      expect([contacts.count, pairs(contacts)]).to eq [3, [[0, 2], [0, 4], [1, 3]]]
      expect([contacts[:weight].to_a, contacts[:kind].to_a]).to eq [[4.0, 2.0, 1.0], [:home] * 3]
      expect(pairs(sim.follows)).to eq [[0, 4], [1, 3], [3, 1]]
    end

    it "gives rules the fields that were written" do
      contacts[:weight] = [8, 16, 32]

      expect(sim.step.people[:total].to_a).to eq [24, 32, 8, 32, 16]
    end

    it "drops the links of a deleted agent" do
      contacts
      sim.people.delete(0)

      expect([pairs(contacts), contacts[:weight].to_a]).to eq [[[1, 3]], [1.0]]
    end

    it "refuses a link that cannot be, and changes nothing" do
      before = contacts.then { sim.digest }
      [{ from: [1] }, { from: [1], to: [1] }, { from: [1], to: [5] }, { from: [1], to: [nil] },
       { from: [1, 2], to: [2, 1] }, { from: [1, 4], to: [2, 0] }, { from: [1], to: [2, 3] },
       { from: [1], to: [2], kind: [:shop] }].each do |columns|
        expect { contacts.insert(columns) }.to raise_error(MasCUDA::DataError)
      end

      expect(sim.digest).to eq before
    end

    it "has no ids, and keeps the ends as they are" do
      expect { contacts[:id] }.to raise_error(MasCUDA::DataError, /has no field :id/)
      expect { contacts[:to] = [1, 2, 4] }.to raise_error(MasCUDA::DataError, /cannot be set/)
      expect { contacts.delete([0]) }.to raise_error(MasCUDA::DataError, /unlink/)
    end

    it "makes a graph among the living, and leaves existing links alone" do
      contacts
      sim.people.delete(1)
      contacts.insert_random(degree: 3, kind: :work, weight: ->(from, to) { 10 * from + to })

      expect(pairs(contacts)).to eq [0, 2, 3, 4].combination(2).to_a
      expect(contacts[:weight].to_a).to eq [4, 3, 2, 23, 24, 34]
      expect(contacts[:kind].to_a).to eq %i[home work home work work work]
    end

    it "takes a graph's seed from the simulation, unless it is given one" do
      graph = lambda do |seed, **own|
        pairs(model.new(backend:, seed:, count: 40).contacts.insert_random(degree: 4, **own))
      end

      expect([graph[1], graph[1, seed: 9]]).to eq [graph[1], graph[2, seed: 9]]
      expect([graph[1], graph[2], graph[1, seed: 9], graph[1, seed: 2**35 + 9]].uniq.size).to eq 4
    end

    it "makes the same graphs as the first backend" do
      digests = [BACKENDS.first, backend].map do |name|
        run = model.new(backend: name, seed: 3, count: 60)
        run.contacts.insert_small_world(degree: 4, rewire: 0.3, weight: 0.5).insert_random(degree: 2.5)
        run.follows.insert_scale_free(links: 2)
        run.step.digest
      end

      expect(digests.uniq.size).to eq 1
    end

    {
      [:insert_random, {}] => "degree: is missing",
      [:insert_random, { degree: 4.5 }] => "from 0 to 4, as there are 5 agents",
      [:insert_random, { degree: Float::NAN }] => "cannot be NaN",
      [:insert_random, { degree: 1, seed: "1" }] => "seed: cannot be",
      [:insert_random, { degree: 1, wieght: 1 }] => "did you mean :weight?",
      [:insert_random, { degree: 0, weight: :heavy }] => "cannot take :heavy",
      [:insert_random, { degree: 4, weight: -> { 1 } }] => "takes two ids",
      [:insert_random, { degree: 1, from: 1 }] => "is chosen by the graph",
      [:insert_small_world, { degree: 3, rewire: 0 }] => "an even Integer from 0 to 4",
      [:insert_small_world, { degree: 2, rewire: 1.5 }] => "a chance from 0 to 1",
      [:insert_scale_free, { links: 5 }] => "below the number of agents",
      [:insert_scale_free, { links: 0 }] => "a positive Integer"
    }.each do |(call, arguments), expected|
      it "refuses #{call} with #{arguments.keys}: #{expected}" do
        expect { sim.contacts.public_send(call, **arguments) }.to raise_error(MasCUDA::DataError, include(expected))
        expect(sim.contacts).to be_empty
      end
    end
  end
end
