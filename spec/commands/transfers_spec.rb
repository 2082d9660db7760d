# frozen_string_literal: true

RSpec.describe "The files of mascuda run", :unsanitized do
  include_context "with a command line"

  before do
    write("m.rb", <<~RUBY)
      MasCUDA.model do
        agents(:ants, count: 0) { field age: :int; rule(:grow) { @age += 1 } }
        metric(:total) { ants.sum(&:age) }
      end
    RUBY
  end

  it "imports, runs and exports" do
    write("in.csv", "id,age\n4,10\n")
    result = mascuda(*%w[run m.rb --steps 2 --import ants=in.csv --export ants=out.tsv --metrics m.csv])
    expect([result.status, read("out.tsv"), read("m.csv")])
      .to eq([0, "id\tage\n4\t12\n", "step,total\n0,10\n1,11\n2,12\n"])
  end

  it "refuses a bad output before the run" do
    expect(mascuda(*%w[run m.rb --steps 100000000000 --metrics no/m.csv])).to fail_with_status(3, /cannot write/)
  end
end
