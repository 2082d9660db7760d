# frozen_string_literal: true

require "csv"
require "zlib"

RSpec.describe "Files as people save them", :unsanitized do
  include_context "with simulations"
  include_context "with data files"

  let(:backend) { :ruby }

  clean = "vel_x,vel_y,age,fed,mood,friend\n1234.5,-2,3,true,very_angry,\n0.25,1e-3,1000,false,müde,0\n"
  semicolons = clean.tr(",.", ";,")
  {
    "a byte order mark" => "\uFEFF#{clean}",
    "UTF-16" => "\uFEFF#{clean.tr(",", "\t").gsub("\n", "\r\n")}".encode("UTF-16LE"),
    "UTF-16 without a mark" => clean.encode("UTF-16BE"),
    "Windows-1252" => clean.encode("Windows-1252"),
    "old Macintosh lines" => clean.tr("\n", "\r"),
    "no last line end" => clean.chomp,
    "decimal commas" => "sep=;\n#{semicolons}",
    "thousands" => semicolons.sub("1234", "1.234").sub("1000", "1\u00A0000"),
    "quoted decimal commas" => clean.gsub(/(\d+)\.(\d+)/, '"\1,\2"'),
    "quotes everywhere" => CSV.generate(force_quotes: true) { |csv| CSV.parse(clean).each { csv << _1 } },
    "a title and blank rows" => "Age\n\"Ants, 5\" long; 2024\n,,,\n#{clean.gsub("\n", "\n\n , ,,\n")}",
    "other spellings" => clean.upcase.tr("_", " ").gsub(",", " , "),
    "numbers for booleans" => clean.sub("true", "1").sub("false", "0.0"),
    "fractions for integers" => clean.sub(",3,", ",3.0,").sub("1000", "1e+03").sub(",0\n", ",0.0\n"),
    "full-width digits" => clean.sub("1234.5,-2", "１２３４．５,－２"),
    "NA for nil" => clean.sub(",\n", ",NA\n"),
    "separators at the ends" => clean.gsub("\n", ",\n"),
    "gzip in two streams" => Zlib.gzip(clean[0, 40]) + Zlib.gzip(clean[40..])
  }.each do |habit, text|
    it "reads #{habit}" do
      expect { sim.ants.import(file(text)) }.not_to output.to_stderr
      expect(rows(sim.ants, :vel, :age, :fed, :mood, :friend))
        .to eq([[[1234.5, -2], 3, true, :very_angry, nil],
                [[0.25, [1e-3].pack("e").unpack1("e")], 1000, false, :müde, 0]])
    end
  end

  it "names extra columns in a warning" do
    expect { sim.ants.import(file(",age,Notes\n0,5,\"a\nb\"\n")) }
      .to output(/in\.csv: ignored .*: one without a name, "Notes"/).to_stderr
    expect(sim.ants[:age]).to eq([5])
  end

  it "reads what R's write.csv2 wrote" do
    text = %("";"id";"mood";"energy";"fed";"friend"\n"1";1;"calm";-1,125;TRUE;NA\n"2";1e+05;"müde";Inf;FALSE;1e+05\n)
    expect { sim.ants.import(file(text)) }.to output(/one without a name/).to_stderr
    expect(rows(sim.ants, :id, :mood, :energy, :fed, :friend))
      .to eq([[1, :calm, -1.125, true, nil], [100_000, :müde, Float::INFINITY, false, 100_000]])
  end

  it "reads nested and sparse JSON" do
    lines = %({"Vel":[1,NaN],"marks":[1,2.0]}\n\n{"Vel":{"x":"-Infinity","y":2},"marks":[3,4],"friend":0})
    sim.ants.import(file(lines, "in.jsonl"))
    expect(rows(sim.ants, :vel, :marks, :friend).inspect)
      .to eq("[[[1.0, NaN], [1, 2], nil], [[-Infinity, 2.0], [3, 4], 0]]")
  end

  it "takes the decimal mark as an option" do
    source = file("energy\t age\n1.125\t2.000\n".tr(".", ","))
    sim.ants.import(source, decimal: ",")
    sim.ants.import(source, decimal: ".")
    expect(rows(sim.ants, :energy, :age)).to eq([[1.125, 2], [1125, 2000]])
    expect { sim.ants.import(source, decimals: ",") }.to raise_error(MasCUDA::DataError, /did you mean :decimal/)
  end

  {
    "age,energy\n1,2\n3.5,4" => [/in\.csv:3: column age: "3.5" is not a whole number/, 3, "age"],
    "age,Energy\n1,x\ny,2" => [/"x" is not a number/, 2, "Energy"],
    "age,energy\n1," => [/missing/, 2, "energy"],
    "age\n2147483648" => [/whole number in/, 2, "age"],
    "tag\n1.23457E+11" => [/all its digits/, 2, "tag"],
    "energy\n1e39" => [/single precision/, 2, "energy"],
    "energy\n0x10" => [/not a number/, 2, "energy"],
    "energy\n1_0" => [/not a number/, 2, "energy"],
    "fed\n2" => [/true, false/, 2, "fed"],
    "mood\nsad" => [/one of calm, very_angry/, 2, "mood"],
    "friend\n-1" => [/not an id/, 2, "friend"],
    "pos_x,pos_y\n1,NaN" => [/finite/, 2, "pos_y"],
    "id\n3\n1\n3" => [/also in line 2/, 4, "id"],
    "id\n-3" => [/an id is in/, 2, "id"],
    "age,energy\n1,\"1,234\"" => [/ambiguous/, 2, "energy"],
    "age;energy\n1.000;2,5" => [/ambiguous/, 2, "age"],
    "age\tenergy\n1,200\t2.5" => [/"1,200" is not .*if "," marks thousands, import with decimal: "\."/, 2, "age"],
    "friend\n1.200" => [/if "\." marks thousands, import with decimal: ","/, 2, "friend"],
    "age\n1.25" => [/all its digits\z/, 2, "age"],
    "energy\nNA" => [/missing; give a number.*or NaN/, 2, "energy"],
    "\"age\"\t\"fed\"\n\"1\"\t3\tTRUE" => [/row\.names = FALSE/, 2, "3"],
    "age,energy\n1,2,5" => [/this row has 3/, 2, "3"],
    "age,n,energy\n1,\"a\nb\",2\n1,c" => [/this row has 2/, 4, "energy"],
    "age,n\n1,\"a\n2,b\n" => [/never closes/, 2, nil],
    "age,n\n1,\"a\"b" => [/closing quote/, 2, "2"],
    "title\nage,AGE\n1,2" => [/both mean age/, 2, "AGE"],
    "vel_x\n1" => [/vel_x needs it/, 1, "vel_y"],
    "1,2\n3,4" => [/no header/, 1, nil],
    "" => [/empty/, 1, nil],
    "age\n1\n\0" => [/not text/, 3, nil]
  }.each do |text, (message, line, column)|
    it("refuses #{text.inspect}") { expect_refusal(sim.ants, file(text), message, line:, column:) }
  end

  { %({"age":1}\n{"age") => /valid JSON/, %({"age":1}\n[1]) => /an Array/, %({"age":1}\n{}) => /missing/,
    %({"energy":1}\n{"energy":1e999}) => /not a number/, %({"age":1}\n{"age":[1]}) => /whole number/,
    "\n#{"[" * 200}" => /valid JSON/ }.each do |text, message|
    it("refuses the JSON #{text[0, 40].inspect}") { expect_refusal(sim.ants, file(text, "in.jsonl"), message, line: 2) }
  end

  it "refuses what is no file, cut short or too large" do
    expect_refusal(sim.ants, path("none.csv"), /No such file/)
    expect_refusal(sim.ants, path("d.csv").tap { Dir.mkdir(_1) }, /regular file/)
    [-1, -8, -12].each { expect_refusal(sim.ants, file(Zlib.gzip("age\n1\n")[0..._1]), /gzip is damaged/) }
    expect_refusal(sim.ants, file(Zlib.gzip("1\n" * 2**20) * 100), /200 times its size/)
    expect_refusal(sim.ants, file("age\n#{"1" * (2**23 + 1)}"), /longer than 8 MiB/, line: 2)
    expect_refusal(sim.ants, file("age\n").tap { File.truncate(_1, 2**34 + 1) }, /16 GiB/)
  end

  describe "at random" do
    let(:random) { Random.new(Integer(ENV.fetch("MASCUDA_FILES_SEED", 1))) }
    let(:rounds) { Integer(ENV.fetch("MASCUDA_FILES_COUNT", 150)) }
    let(:files) { MasCUDA.const_get(:Files) }

    def word(letters) = Array.new(random.rand(4)) { letters.sample(random:) }.join

    # Small blocks put their edges inside quotes and line ends.
    it "cuts cells as the csv library does" do
      request = files::Request.new(path("in.csv"), nil, %w[a b c].map { files::Slot.new(_1, :int) }, {})
      rounds.times do
        stub_const("#{files}::TextFile::BLOCK_BYTES", random.rand(16..60))
        letters = ["x", "é", "1", *[",", ";", "\t", '"', "\n", " "].sample(random.rand(4), random:)]
        style = { col_sep: [",", ";", "\t"].sample(random:), row_sep: ["\n", "\r\n"].sample(random:) }
        text = CSV.generate(**style, force_quotes: random.rand < 0.3) do |csv|
          [%w[a b c], *Array.new(20) { Array.new(3) { word(letters) } }].each { csv << _1 }
        end
        found = []
        file(text)
        files::Delimited.new(",").read(request) { found.concat(_1.columns.map(&:data).transpose) }
        expect(found).to eq(CSV.parse(text, **style).drop(1).reject { _1.join.strip.empty? }.map { _1.map(&:b) })
      end
    end

    it "meets damage with a DataError or a table, and nothing else" do
      sim.ants.import(file(clean))
      samples = %w[a.csv a.jsonl a.tsv.gz].to_h { [_1, File.binread(sim.ants.export(path(_1)) && path(_1))] }
      samples["b.csv"] = "\uFEFF#{semicolons}".encode("UTF-16LE").b
      noise = ["", '"', "\n", "\r", "\xFF", "\0", "\\ud800", "9" * 30] + %w[, ; e999 - . \[ { null é]
      allow(Warning).to receive(:warn)
      refused = Array.new(rounds * 4) do
        name, text = samples.to_a.sample(random:).map(&:dup)
        random.rand(1..3).times { text[random.rand(text.size), random.rand(3)] = noise.sample(random:).b }
        start(model).ants.import(file(text, name)).nil?
      rescue MasCUDA::DataError => e
        e.message.valid_encoding? or raise
      end
      expect(refused.uniq).to contain_exactly(true, false)
    end
  end
end
